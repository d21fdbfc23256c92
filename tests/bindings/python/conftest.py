"""These tests run against the installed package; tools/test_python.sh sets that up."""

import signal
import subprocess
import sys
import textwrap

import pytest
import siftdb

# A shell starts a background job with Ctrl-C ignored, which the tests' children would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def db(tmp_path):
    with siftdb.open(tmp_path / "db") as opened:
        yield opened


@pytest.fixture
def run_python(tmp_path):
    """Runs a program in an interpreter of its own, which must end cleanly, and gives its output."""

    def run(program):
        command = [sys.executable, "-W", "ignore", "-c", textwrap.dedent(program)]
        ended = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False
        )
        assert (ended.returncode, ended.stderr) == (0, "")
        return ended.stdout

    return run
