"""One random program on LevelDB and on the drop-in, and the symbols that each exports."""

import os
import pathlib
import re
import subprocess
import tempfile
import unittest

DROP_IN = os.environ["DROP_IN"]
# On a disk, most of the time would go to waiting for syncs.
IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
SEEDS = 100 if os.environ.get("SIFTDB_EXHAUSTIVE") else 2


def output_of(*command, preload=""):
    environment = {**os.environ, "LD_PRELOAD": preload}
    return subprocess.check_output(command, env=environment, text=True, timeout=120)


def exported_by(library):
    listing = output_of("nm", "--dynamic", "--demangle", "--defined-only", library)
    return [line.split(maxsplit=2)[1:] for line in listing.splitlines()]


class SameAnswersTest(unittest.TestCase):
    def answers(self, program, seed, *, preload="", is_siftdb):
        with tempfile.TemporaryDirectory(dir=IN_MEMORY) as home:
            text = output_of(os.environ[program], home, str(seed), "10000", preload=preload)
            self.assertEqual(pathlib.Path(home, "MANIFEST").exists(), is_siftdb)
            return text.splitlines()

    def test_a_random_program_gets_the_same_answers_linked_or_preloaded(self):
        for seed in range(SEEDS):
            expected = self.answers("RANDOM_REAL", seed, is_siftdb=False)
            self.assertGreater(len(expected), 10000)
            for program, preload in ("RANDOM_LINKED", ""), ("RANDOM_REAL", DROP_IN):
                found = self.answers(program, seed, preload=preload, is_siftdb=True)
                for line, pair in enumerate(zip(expected, found, strict=True)):
                    self.assertEqual(*pair, f"{program}, seed {seed}, line {line + 1}")

    def test_the_contract_holds_when_preloaded(self):
        self.assertIn("[  PASSED  ]", output_of(os.environ["CONTRACT"], preload=DROP_IN))

    def test_it_has_all_of_leveldb_but_its_file_formats(self):
        theirs = {name for kind, name in exported_by(os.environ["LEVELDB"]) if kind in "TV"}
        declared = re.compile(r"leveldb_\w+$|([a-z ]+ for )?leveldb::(?!Table|DumpFile)")
        wanted = set(filter(declared.match, theirs))
        self.assertIn("leveldb_open", wanted)
        self.assertEqual(wanted - {name for _, name in exported_by(DROP_IN)}, set())

    def test_it_exports_nothing_else_and_needs_no_leveldb(self):
        for _, name in exported_by(DROP_IN):
            self.assertRegex(name, r"^([a-z ]+ for )?leveldb(_|::)")
        self.assertNotIn("libleveldb", output_of("ldd", os.environ["RANDOM_LINKED"]))
