"""Runs the built programs, whose paths CTest puts in the environment, as a user would."""

import codecs
import contextlib
import os
import pathlib
import pty
import subprocess
import tempfile
import tty
import unittest


def rows(output):
    """The fields of each line of `scan` or `dump`, as the bytes that they stand for."""
    return [
        tuple(codecs.escape_decode(field)[0] for field in line.split(b"\t"))
        for line in output.split(b"\n")[:-1]
    ]


class ProgramTest(unittest.TestCase):
    """Each test has an empty working directory, `self.home`."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = pathlib.Path(scratch.name)

    def run_program(self, program, *arguments, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        command = [os.environ[program], *arguments]
        result = subprocess.run(command, cwd=self.home, stderr=subprocess.PIPE, **options)
        self.assertEqual(result.returncode, status, f"{arguments!r:.200}: {result.stderr}")
        # A sanitizer exits with 1, as kvtool may.
        self.assertNotRegex(result.stderr, rb"Sanitizer|runtime error")
        return result

    def kvtool(self, *arguments):
        """The output of a run that must succeed without a complaint."""
        result = self.run_program("KVTOOL", *arguments)
        self.assertEqual(result.stderr, b"")
        return result.stdout

    def assert_fails(self, arguments, status, complaint, **options):
        result = self.run_program("KVTOOL", *arguments, status=status, **options)
        self.assertRegex(result.stderr, b"^kvtool: .*" + complaint.encode())
        self.assertFalse(result.stdout)

    def kvtool_on_terminal(self, *arguments):
        """For output so short that the terminal holds it all."""
        screen, terminal = pty.openpty()
        tty.setraw(terminal)
        self.run_program("KVTOOL", *arguments, stdout=terminal)
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux marks the end
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        return shown

    def make_database(self, name="db", filter_bits_per_key=10):
        """Runs make_database.cc, and returns the path of the table."""
        self.run_program("MAKE_DATABASE", name, str(filter_bits_per_key))
        (table,) = (self.home / name).glob("*.sst")
        return table

    def inspect(self, table):
        """The lines of `inspect`, as {label: value}."""
        lines = self.kvtool("inspect", table).decode().splitlines()
        pairs = (line.strip().partition("  ") for line in lines)
        return {label: value.strip() for label, _, value in pairs}

    def files(self):
        """All that would show a file to have been created or changed."""
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in self.home.rglob("*")
        }
