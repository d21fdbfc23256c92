"""tools/packages.sh, on a PATH that holds only stand-ins for the system's programs."""

import os
import pathlib
import shutil
import subprocess

from programs import ProgramTest

SCRIPT = pathlib.Path(__file__).resolve().parents[2] / "tools/packages.sh"


class PackagesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.home / "env").symlink_to(shutil.which("env"))
        self.add_program("cmake", "")

    def add_program(self, name, script):
        (self.home / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.home / name).chmod(0o755)

    def require(self, *packages, **variables):
        script = 'set -euo pipefail; source "$0"; require_packages "$@"'
        command = [shutil.which("bash"), "-c", script, SCRIPT, *packages]
        environment = {"PATH": self.home, **variables}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def test_only_what_is_missing_is_installed(self):
        self.add_program("apt-get", 'echo "apt-get $*"')
        self.add_program("sudo", 'echo sudo; exec "$@"')
        self.assertEqual(self.require("cmake").stderr, "")
        result = self.require("cmake", "ninja-build")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"(?s)apt-get .*update\n.*install .* ninja-build\n")
        self.assertNotIn("cmake", result.stderr)
        self.assertEqual("sudo" in result.stderr, os.geteuid() != 0)

    def test_without_apt_the_missing_packages_are_named(self):
        result = self.require("cmake", "ninja-build", "libabsl-dev")
        self.assertEqual(result.returncode, 1)
        self.assertIn("packages: ninja-build libabsl-dev\n", result.stderr)

    def test_a_word_of_the_shell_does_not_count_as_the_program(self):
        self.assertIn("packages: time\n", self.require("time").stderr)
        self.add_program("time", "")
        self.assertEqual(self.require("time").returncode, 0)

    def test_without_apt_a_machine_that_has_everything_goes_on(self):
        self.assertEqual(self.require("cmake").returncode, 0)
        self.assertEqual(self.require("libabsl-dev", SIFTDB_SKIP_PACKAGES="1").returncode, 0)
