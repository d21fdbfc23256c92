"""The reader in docs/filter-formats.md, which shares no code with siftdb, reads the golden files."""

import ctypes
import ctypes.util
import io
import itertools
import math
import pathlib
import re
import struct
import unittest

HERE = pathlib.Path(__file__).resolve().parent
XXHASH = ctypes.util.find_library("xxhash")


def documented_reader():
    hash_bytes = ctypes.CDLL(XXHASH).XXH3_64bits
    hash_bytes.argtypes = (ctypes.c_char_p, ctypes.c_size_t)
    hash_bytes.restype = ctypes.c_uint64
    names = {module.__name__: module for module in (io, itertools, math, struct)}
    names["xxh3"] = lambda data: hash_bytes(data, len(data))
    page = (HERE.parents[2] / "docs/filter-formats.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    return names["load"]


@unittest.skipUnless(XXHASH, "needs the shared library of xxHash")
class FormatsTest(unittest.TestCase):
    def test_the_documented_reader_tells_stored_keys_from_others(self):
        load = documented_reader()
        for kind in ("bloom", "counting", "cuckoo", "ribbon", "scalable"):
            may_contain = load((HERE / f"data/{kind}.filter").read_bytes())
            answers = [may_contain(b"%d" % number) for number in range(3000)]
            self.assertTrue(all(answers[:1000]), kind)
            self.assertLess(sum(answers[1000:]), 20, kind)  # made for 0.3%
