"""Runs the built programs, whose paths CTest puts in the environment, as a user would."""

import base64
import contextlib
import json
import os
import pathlib
import pty
import subprocess
import tempfile
import tty
import unittest

# Those that need a database, without that operand.
DATABASE_COMMANDS = (
    "get k", "delete k", "scan", "compact", "refilter", "dump", "inspect", "explain k", "probe -",
    "verify", "repair --out saved", "checkpoint copy", "ingest t.sst",
)  # fmt: skip


def as_bytes(spelled):
    """A key or a value in kvtool's JSON."""
    return spelled.encode() if isinstance(spelled, str) else base64.b64decode(spelled["base64"])


def json_lines(output):
    return [json.loads(line) for line in output.splitlines()]


def flip_bits(path, *offsets):
    contents = bytearray(path.read_bytes())
    for offset in offsets:
        contents[offset] ^= 1
    path.write_bytes(contents)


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
        allowed = status if isinstance(status, tuple) else (status,)
        self.assertIn(result.returncode, allowed, f"{arguments!r:.200}: {result.stderr}")
        # A sanitizer exits with 1, as kvtool may.
        self.assertNotRegex(result.stderr, rb"Sanitizer|runtime error")
        return result

    def kvtool(self, *arguments, **options):
        """The output of a run that must succeed without a complaint."""
        result = self.run_program("KVTOOL", *arguments, **options)
        self.assertEqual(result.stderr, b"")
        return result.stdout

    def assert_fails(self, arguments, status, complaint, **options):
        result = self.run_program("KVTOOL", *arguments, status=status, **options)
        self.assertRegex(result.stderr, b"^kvtool: .*" + complaint.encode())
        self.assertFalse(result.stdout)

    def report(self, *arguments, status=0):
        """What a command prints with --json."""
        return json.loads(self.run_program("KVTOOL", *arguments, "--json", status=status).stdout)

    def contents(self, database="db", *options):
        """{key: value}, in the order of a scan."""
        rows = json_lines(self.kvtool("scan", database, "--json", *options))
        return {as_bytes(row["key"]): as_bytes(row["value"]) for row in rows}

    def kvtool_on_terminal(self, *arguments, status=0, **environment):
        """For output so short that the terminal holds it all."""
        screen, terminal = pty.openpty()
        tty.setraw(terminal)
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", **environment}
        self.run_program("KVTOOL", *arguments, status=status, stdout=terminal, env=environment)
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux marks the end
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        return shown

    def make(self, scene, path="db", number=0):
        """Runs make_database.cc."""
        self.run_program("MAKE_DATABASE", scene, path, str(number))

    def make_database(self, name="db", filter_bits_per_key=10):
        """Returns the path of its one table."""
        self.make("one-table", name, filter_bits_per_key)
        (table,) = (self.home / name).glob("*.sst")
        return table

    def write(self, name, contents):
        (self.home / name).write_bytes(contents)
        return name

    def files(self):
        """All that would show a file to have been created or changed."""
        return {
            path: path.is_file() and (path.stat().st_mtime_ns, path.read_bytes())
            for path in self.home.rglob("*")
        }
