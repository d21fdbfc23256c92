#!/usr/bin/env python3
"""Usage: dedup.py LIBRARY DATABASE < LINES

Prints each line that neither this run nor an earlier one has seen, and skips empty ones.
LIBRARY is the path of libsiftdb.so.
"""

import codecs
import contextlib
import ctypes
import os
import sys
from ctypes import POINTER, byref, c_bool, c_char_p, c_size_t


class Opaque(ctypes.Structure):
    """What a handle of <siftdb/c.h> points to."""


HANDLE = POINTER(Opaque)
BYTES = (c_char_p, c_size_t)


class SiftdbError(Exception):
    pass


def load(path):
    """The library, with the types of the calls used here. One that fails raises SiftdbError."""
    library = ctypes.CDLL(path)
    library.siftdb_error_message.argtypes = library.siftdb_error_free.argtypes = [HANDLE]
    library.siftdb_error_message.restype = c_char_p
    library.siftdb_error_free.restype = None

    def raise_error(error, *_):
        if error:
            message = os.fsdecode(library.siftdb_error_message(error))
            library.siftdb_error_free(error)
            raise SiftdbError(message)

    for call, arguments in (
        (library.siftdb_open, [c_char_p, HANDLE, POINTER(HANDLE)]),
        (library.siftdb_put_if_absent, [HANDLE, HANDLE, *BYTES, *BYTES, POINTER(c_bool)]),
        (library.siftdb_close, [HANDLE]),
    ):
        call.argtypes, call.restype, call.errcheck = arguments, HANDLE, raise_error
    return library


class Database:
    def __init__(self, library, path):
        self.library, self.handle = library, HANDLE()
        library.siftdb_open(os.fsencode(path), None, byref(self.handle))

    def put_if_absent(self, key, value):
        wrote = c_bool()
        self.library.siftdb_put_if_absent(
            self.handle, None, key, len(key), value, len(value), byref(wrote)
        )
        return wrote.value

    def close(self):
        handle, self.handle = self.handle, None
        self.library.siftdb_close(handle)


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__.strip())
    try:
        with contextlib.closing(Database(load(sys.argv[1]), sys.argv[2])) as seen:
            for line in sys.stdin.buffer:
                key = line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\n").removesuffix(b"\r")
                if key and seen.put_if_absent(key, b""):
                    sys.stdout.buffer.write(key + b"\n")
    except (OSError, SiftdbError) as error:
        sys.exit(f"siftdb: {error}")


if __name__ == "__main__":
    main()
