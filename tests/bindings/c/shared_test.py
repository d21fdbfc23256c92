"""The shared library: what it exports, and the example that calls it from Python."""

import os
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[3]
HEADERS = ROOT / "include/siftdb"
LIBRARY = os.environ["LIBRARY"]


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def defined_symbols(*options):
    listing = output_of("nm", "--demangle", "--defined-only", *options, LIBRARY)
    return [line.split(maxsplit=2)[1:] for line in listing.splitlines()]


class SharedLibraryTest(unittest.TestCase):
    def setUp(self):
        self.exported = {name for _, name in defined_symbols("--dynamic")}
        text = "".join(path.read_text() for path in HEADERS.rglob("*.h"))
        self.code = re.sub(r"//.*", "", text)

    def test_it_has_a_soname(self):
        self.assertRegex(output_of("objdump", "-p", LIBRARY), r"SONAME +libsiftdb\.so\.\d+\n")

    def test_it_exports_every_c_call_and_no_other(self):
        declared = set(re.findall(r"\b(siftdb_\w+)\(", self.code))
        self.assertIn("siftdb_open", declared)
        self.assertEqual({name for name in self.exported if "::" not in name}, declared)

    def test_it_exports_only_what_the_headers_name(self):
        public = set(re.findall(r"\w+", self.code)) - {"internal"}
        for symbol in self.exported:
            name = re.sub(r"^(vtable|typeinfo|typeinfo name) for |\[abi:\w+\]|\(.*", "", symbol)
            self.assertRegex(name, r"^siftdb(::|_)")
            self.assertLessEqual(set(re.findall(r"\w+", name)), public, symbol)

    def test_it_hides_no_function_of_a_public_class(self):
        names = re.findall(r"(?m)^class (?:SIFTDB_EXPORT )?(\w+) .*\{$", self.code)
        classes = "|".join(names)
        whole_function = re.compile(rf"siftdb::({classes})::[\w:]+\([^{{\[]*")
        # Inline ones, which a program compiles for itself, are there too in a build for debugging.
        found = {name for _, name in defined_symbols() if whole_function.fullmatch(name)}
        self.assertIn("siftdb::DB::Close()", found)
        for name in found - self.exported:
            short = re.search(r"(\w+)\(", name)[1]
            self.assertRegex(self.code, rf"\b{short}\([^;{{]*(\{{|= default)", name)

    def test_the_python_example(self):
        with tempfile.TemporaryDirectory() as home:
            command = (sys.executable, ROOT / "examples/dedup.py", LIBRARY, "seen")
            self.assertEqual(output_of(*command, cwd=home, input="a\nb\na\n"), "a\nb\n")
            self.assertEqual(output_of(*command, cwd=home, input="c\r\nb\r\nd"), "c\nd\n")
            pathlib.Path(home, "file").touch()
            failed = subprocess.run([*command[:-1], "file"], cwd=home, input="", text=True,
                                    capture_output=True, check=False)  # fmt: skip
            self.assertEqual(failed.returncode, 1)
            self.assertRegex(failed.stderr, r"^siftdb: .*file.*\n$")
