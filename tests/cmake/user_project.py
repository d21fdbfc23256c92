"""A user's project, away from the checkout, that follows docs/installing.md to the letter."""

import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import unittest

import pages

HERE = pathlib.Path(__file__).resolve().parent
BUILD_DIR = pathlib.Path(os.environ["BUILD_DIR"])
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD_DIR / "CMakeCache.txt").read_text(), re.M))
# The user has the compiler and the libraries that siftdb was built with.
SAME_TOOLS = [
    f"-D{name}={CACHE[name]}"
    for name in ("CMAKE_CXX_COMPILER", "CMAKE_CXX_FLAGS", "absl_DIR", "Snappy_DIR", "zstd_DIR")
]
WITHOUT_CODEC_FILES = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Snappy", "zstd")]

exhaustive = unittest.skipUnless(os.environ.get("SIFTDB_EXHAUSTIVE"), "compiles all of siftdb")


def sample(words, page="installing.md"):
    """The one block of the page that has `words`."""
    [found] = [text for _, _, text in pages.blocks(pages.ROOT / "docs" / page) if words in text]
    return found


class UserProjectTest(unittest.TestCase):
    """Each test has a directory, `self.home`, which holds outside/main.cc."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = pathlib.Path(scratch.name)
        shutil.copy(HERE / "outside/main.cc", self.home)
        self.environment = {**os.environ, "HOME": scratch.name, "DESTDIR": ""}
        self.environment["CMAKE_GENERATOR"] = CACHE["CMAKE_GENERATOR"]

    def call(self, *command, cwd="."):
        result = subprocess.run(
            command, cwd=self.home / cwd, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def shell(self, script, cwd="."):
        return self.call("sh", "-ec", script, cwd=cwd)

    def configure(self, lines, *options, language="CXX"):
        """The project names no language level and no other package: siftdb's target has both."""
        source = "main.cc"
        if language == "C":
            source = "main.c"
            (self.home / source).write_text(sample("#include", "c.md"))
        start = f"project(app LANGUAGES {language})\nadd_executable(app {source})"
        text = f"cmake_minimum_required(VERSION 3.21)\n{start}\n{lines}"
        (self.home / "CMakeLists.txt").write_text(text)
        self.call("cmake", "-S", ".", "-B", "out", *SAME_TOOLS, *options)

    def build_and_run(self):
        self.call("cmake", "--build", "out", "--parallel", "2")
        self.call("out/app", "db")

    def copy_source(self):
        """Into siftdb/, with only what a build without the tests needs."""
        copy = self.home / "siftdb"
        for folder in ("bindings", "cmake", "db", "include", "memtable", "table", "tools", "util"):
            shutil.copytree(pages.ROOT / folder, copy / folder)
        for name in ("CMakeLists.txt", "LICENSE"):
            shutil.copy(pages.ROOT / name, copy)
