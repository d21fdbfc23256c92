"""The oldest libraries that docs/installing.md names."""

import pathlib
import re
import unittest

import pages
from user_project import BUILD_DIR, CACHE, UserProjectTest

# The headers of an older glibc spell these differently, or do without them.
CHOSEN_BY_HEADERS = {"fstat", "fstatat", "stat", "pthread_cond_clockwait", "__libc_single_threaded"}


class RequirementsTest(UserProjectTest):
    def compile_with_xxhash(self, minor_version):
        header = pathlib.Path(CACHE["SIFTDB_XXHASH_INCLUDE_DIR"], "xxhash.h").read_text()
        header = re.sub(r"(define XXH_VERSION_MINOR) +\d+", rf"\1 {minor_version}", header)
        (self.home / "xxhash.h").write_text(header)
        source = pages.ROOT / "util/base/hash.h"
        self.call(CACHE["CMAKE_CXX_COMPILER"], "-std=c++20", "-fsyntax-only", "-I.", "-xc++", source)

    def test_an_old_xxhash_fails_the_build(self):
        self.compile_with_xxhash(8)
        with self.assertRaisesRegex(AssertionError, "siftdb needs xxHash 0.8 or later"):
            self.compile_with_xxhash(7)

    def imports(self):
        library = "libsiftdb.so" if CACHE.get("BUILD_SHARED_LIBS") == "ON" else "libsiftdb.a"
        return set(re.findall(r" U (\w+)", self.call("nm", "-u", BUILD_DIR / library)))

    def test_it_needs_no_random_device(self):
        self.assertIn("getrandom", self.imports())
        self.assertEqual([name for name in self.imports() if "random_device" in name], [])

    def test_it_calls_nothing_that_the_oldest_glibc_lacks(self):
        oldest = int(re.search(r"glibc 2\.(\d+)", (pages.ROOT / "docs/installing.md").read_text())[1])
        since = {}
        for library in ("libc.so.6", "libm.so.6"):
            path = self.call(CACHE["CMAKE_CXX_COMPILER"], f"-print-file-name={library}").strip()
            for name, minor in re.findall(r"(\w+)@+GLIBC_2\.(\d+)", self.call("nm", "-D", path)):
                since[name] = min(int(minor), since.get(name, int(minor)))
        if not since:
            raise unittest.SkipTest("needs glibc")
        called = (self.imports() & since.keys()) - CHOSEN_BY_HEADERS
        # Newer headers redirect some old calls to names of this kind.
        called = {name for name in called if not name.startswith("__isoc23_")}
        self.assertLessEqual(max(since[name] for name in called), oldest, sorted(called))
