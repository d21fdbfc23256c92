"""The `kvtool` command, which hands over to the program that the wheel carries."""

import os
import pathlib
import signal
import sys
from typing import NoReturn

from siftdb import _core


def main() -> NoReturn:
    # Python ignores these two, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(pathlib.Path(_core.__file__).parent / "bin/kvtool", ["kvtool", *sys.argv[1:]])
