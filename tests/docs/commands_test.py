"""Runs the `sh` and `console` blocks of the docs, and compares the output that they show.

A page's commands run in order, at a terminal, in a directory that looks like a built checkout.
"""

import contextlib
import os
import pathlib
import pty
import re
import shlex
import shutil
import subprocess
import tempfile
import tty
import unittest

import pages
import pages_test

BUILD = pathlib.Path(os.environ["BUILD_DIR"])

# Any other command must be listed below, so that a new one cannot install or build by surprise.
RUN_AS_SHOWN = ("kvtool ", "printf ", "ldb ")

# What a page takes the reader to have already.
GIVEN = {"kvtool.md": "ldb --db=rocks put apple red --create_if_missing"}

# These take minutes as shown, so they get further arguments. Of two equal flags the last counts.
SCALED_DOWN = {
    "bench/import_speed.py": "--rows 1000 --runs 1",
    "bench/load.py": "--rows 1000",
    "build/bench/feature_benchmark": "--keys=10000",
    "build/bench/filter_benchmark": "--keys=10000 --benchmark_min_time=0.001",
    "build/bench/library/filter_rates": "--keys=10000",
    "build/bench/library/filter_speed": "--keys=10000",
    "build/tests/db/durability/durability_test": "--gtest_filter='*HoleInTheUnsyncedTail*'",
}

# These have no small form. Each has a check in its place, in which {} is the command.
NOT_RUN_TO_THE_END = {
    # They install packages and build.
    "tools/demo.sh": "{} --help",
    "bench/compare.sh": "{} --help",
    # It is what runs this test.
    "tools/test.sh": "test -x {0} && bash -n {0}",
    # It needs a build for fuzzing. The refusals show that the stage and the operands are right.
    ".ci/run fuzz && tests/fuzz/run.sh build/ci/asan 600": (
        "(.ci/run --help || true) |& grep -w fuzz &&"
        "(tests/fuzz/run.sh build/ci/asan 600 || true) |& grep 'there is no build/ci/asan/'"
    ),
    # One seed alone takes several seconds. 124 means that it was still going.
    "build/tests/soak/siftdb_soak 20m": "timeout 0.5 {}; test $? = 124",
    "build/tests/cliffs/siftdb_cliffs 20m": "timeout 0.5 {}; test $? = 124",
}


def commands_in(path):
    """Yields each command without its comment, and the output shown for it or None."""
    for language, _, text in pages.blocks(path):
        if pages_test.runner_of(path, language) != "docs/commands_test.py":
            continue
        if language == "sh":
            steps = [(line, None) for line in text.splitlines()]
        else:
            steps = [step.split("\n", 1) for step in re.split(r"(?m)^\$ ", text) if step]
        for line, output in steps:
            if command := re.sub(r"(^|\s+)# .*", "", line):
                yield command, output


def program_of(command):
    return next(word for word in shlex.split(command) if "=" not in word)


def runnable_form(command):
    if command in NOT_RUN_TO_THE_END:
        return NOT_RUN_TO_THE_END[command].format(command)
    if program_of(command) in SCALED_DOWN:
        return f"{command} {SCALED_DOWN[program_of(command)]}"
    if command.startswith(RUN_AS_SHOWN):
        return command
    raise AssertionError(f"this test does not say how to run `{command}`")


@contextlib.contextmanager
def built_checkout():
    # On a disk, most of the time would go to waiting for syncs.
    roomy = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2**30
    with tempfile.TemporaryDirectory(dir="/dev/shm" if roomy else None) as scratch:
        home = pathlib.Path(scratch)
        (home / "build").mkdir()
        (home / ".ci").symlink_to(pages.ROOT / ".ci")
        for folder in "bench", "tests", "tools":
            (home / folder).symlink_to(pages.ROOT / folder)
            (home / "build" / folder).symlink_to(BUILD / folder)
        yield home


def run_at_terminal(command, home):
    """Returns the exit status, and all that appeared."""
    screen, terminal = pty.openpty()
    tty.setraw(terminal)
    search_path = f"{BUILD / 'tools'}:{os.environ['PATH']}"
    # A dumb terminal gets columns, but no colour and no progress bar.
    environment = {**os.environ, "PATH": search_path, "TERM": "dumb", "TMPDIR": str(home)}
    streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
    shell = ["bash", "-o", "pipefail", "-c", command]
    with subprocess.Popen(shell, cwd=home, env=environment, **streams) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux marks the end
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return process.returncode, shown.decode(errors="replace")


class CommandsTest(unittest.TestCase):
    def assert_works(self, command, expected, home):
        status, output = run_at_terminal(command, home)
        self.assertEqual(status, 0, output)
        if expected is not None:
            self.assertEqual(output, expected)

    def test_each_page(self):
        for path in pages.paths():
            with built_checkout() as home:
                if path.name in GIVEN:
                    self.assert_works(GIVEN[path.name], None, home)
                for command, expected in commands_in(path):
                    with self.subTest(page=path.name, command=command):
                        self.assert_works(runnable_form(command), expected, home)

    def test_the_lists_name_only_commands_that_are_shown(self):
        shown = {command for path in pages.paths() for command, _ in commands_in(path)}
        self.assertEqual(NOT_RUN_TO_THE_END.keys() - shown, set())
        self.assertEqual(SCALED_DOWN.keys() - set(map(program_of, shown)), set())
