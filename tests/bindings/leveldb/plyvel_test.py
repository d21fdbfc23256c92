"""Debian's python3-plyvel, as it is, on LevelDB and with the drop-in preloaded."""

import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import unittest

DROP_IN = os.environ["DROP_IN"]

FILL = """
    db = plyvel.DB("db", create_if_missing=True, compression=None)
    for i in range(5000):
        db.put(b"%05d" % i, b"v" * 100)
    db.compact_range()
    db.close()
"""
COUNT = 'db = plyvel.DB("db"); print(sum(db.get(b"%05d" % i) is not None for i in range(5000)))'


class PlyvelTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = pathlib.Path(scratch.name)
        self.db = self.home / "db"

    def python(self, script, preload=DROP_IN, status=0, **variables):
        """Its output, or the last line of its errors if it is to fail."""
        command = [sys.executable, "-c", "import os, plyvel\n" + textwrap.dedent(script)]
        environment = {**os.environ, "LD_PRELOAD": preload, **variables}
        done = subprocess.run(
            command, cwd=self.home, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr.splitlines()[-1] if status == 1 else done.stdout

    def files(self):
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.db.iterdir()}

    def damage_a_table(self):
        table = max(self.db.glob("*.sst"), key=lambda path: path.stat().st_size)
        with table.open("r+b") as file:
            file.seek(200_000)
            file.write(b"damage")

    def test_it_answers_as_on_leveldb(self):
        script = """
            db = plyvel.DB("db", create_if_missing=True, bloom_filter_bits=10, lru_cache_size=2**20)
            with db.write_batch(sync=True) as batch:
                for key in b"", b"a/1", b"a/2", b"a/3", b"b\\0", b"\\xff":
                    batch.put(key, key * 2)
                print(batch.approximate_size())
            before = db.snapshot()
            db.delete(b"a/2")
            db.prefixed_db(b"a/").put(b"4", b"x" * 5000)
            db.compact_range(start=b"a", stop=b"b")
            for source in db, before, db.prefixed_db(b"a/"):
                print(source.get(b"a/2"), source.get(b"4", b"none"), list(source))
                print(list(source.iterator(reverse=True, start=b"1", stop=b"b")))
                print(list(source.iterator(prefix=b"a/", include_value=False)))
            raw = db.raw_iterator()
            raw.seek(b"a/2")
            raw.prev()
            print(raw.item(), db.approximate_size(b"", b"z") > 0, db.get_property(b"unknown"))
            for options in {}, {"error_if_exists": True}:
                try:
                    plyvel.DB("db", **options)
                except plyvel.Error as error:
                    print(type(error))
                db.close()
            print(sorted(os.listdir("db"))[-1][:9])
            plyvel.repair_db("db")
            print(list(plyvel.DB("db").iterator(include_value=False)))
        """
        expected = self.python(script, preload="").replace("MANIFEST-", "MANIFEST")
        shutil.rmtree(self.db)
        self.assertEqual(self.python(script), expected)
        self.assertEqual(self.python('plyvel.destroy_db("db"); print(os.listdir())'), "[]\n")

    def test_writes_survive_an_exit_without_closing_and_a_kill(self):
        start = 'db = plyvel.DB("db", create_if_missing=True)\n'
        self.python(start + 'db.put(b"00001", b""); import ctypes; ctypes.CDLL(None).exit(0)')
        self.python(start + 'db.put(b"00002", b""); os.kill(os.getpid(), 9)', status=-9)
        self.assertEqual(self.python(COUNT), "2\n")

    def test_a_comparator_is_refused(self):
        script = 'plyvel.DB("db", create_if_missing=True, comparator=max, comparator_name=b"mine")'
        self.assertRegex(self.python(script, status=1), "Not implemented: .*bytewise.*mine")

    def test_a_directory_of_leveldb_is_untouched_and_the_advice_works(self):
        self.python(FILL, preload="")
        before = self.files()
        for call in "destroy_db('db')", "repair_db('db')", "DB('db', create_if_missing=True)":
            refusal = self.python(f"plyvel.{call}", status=1)
            self.assertIn("Not implemented: db was written by LevelDB", refusal)
            self.assertEqual(self.files(), before)

        [advice] = re.findall("`kvtool (import .*)`", refusal)
        subprocess.check_output([os.environ["KVTOOL"], *advice.split()], cwd=self.home)
        self.db.rename(self.home / "old")
        (self.home / "db.siftdb").rename(self.db)
        self.assertEqual(self.python(COUNT), "5000\n")

    def test_a_run_without_the_drop_in_loses_nothing_and_is_noticed(self):
        self.python(FILL)
        self.python('plyvel.DB("db", create_if_missing=True).put(b"stray", b"")', preload="")
        self.assertIn("holds a siftdb database", self.python(COUNT, status=1))
        for path in self.db.iterdir():
            if re.fullmatch(r"CURRENT|MANIFEST-\d+|\d+\.(log|ldb)", path.name):
                path.unlink()
        self.assertEqual(self.python(COUNT), "5000\n")

    def test_repair_saves_the_rest_of_a_damaged_table_and_keeps_the_old_files(self):
        self.python(FILL)
        (self.db / "notes").write_text("mine")
        for lost in "lost", "lost-2":
            self.damage_a_table()
            self.assertIn("CorruptionError", self.python(COUNT, status=1))
            self.python('plyvel.repair_db("db")')
            self.assertIn(int(self.python(COUNT)), range(4800, 5000))
            self.assertIn("first", (self.db / lost / "repair.txt").read_text())
            self.assertTrue(list((self.db / lost).glob("*.sst")))
            self.python(FILL)
        self.assertEqual((self.db / "notes").read_text(), "mine")
        self.assertEqual(os.listdir(self.home), ["db"])

    def test_repair_finds_damage_that_no_read_meets_and_keeps_the_owner(self):
        self.python(FILL.replace("* 100", "* 4000").replace("5000", "200"))
        values = next(self.db.glob("*.blob"))
        damaged = bytearray(values.read_bytes())
        damaged[-300] ^= 1
        values.write_bytes(damaged)
        self.assertEqual(self.python(COUNT), "200\n")
        (self.db / "2024-01.csv").write_text("mine")
        owner = os.getuid() or 4321
        os.chown(self.db, owner, -1)
        self.python('plyvel.repair_db("db")')
        self.assertTrue((self.db / "lost" / values.name).exists())
        self.assertEqual((self.db / "2024-01.csv").read_text(), "mine")
        self.assertEqual({path.stat().st_uid for path in (self.db, self.db / "MANIFEST")}, {owner})
        self.assertEqual(self.python(COUNT), "200\n")

    def test_repair_replaces_a_lost_manifest(self):
        self.python(FILL)
        (self.db / "MANIFEST").unlink()
        self.assertIn("CorruptionError", self.python(COUNT, status=1))
        self.python(
            'import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN); plyvel.repair_db("db")'
        )
        self.assertEqual(self.python(COUNT), "5000\n")

    def test_repair_keeps_writers_out_of_a_database_that_does_not_open(self):
        self.python(FILL)
        (self.db / "MANIFEST").unlink()
        alone = self.home / "a/b/c"
        alone.mkdir(parents=True)
        stand_in = alone / "kvtool"
        stand_in.write_text("#!/bin/sh\nflock --nonblock db/LOCK true; printf 'flock gave %s' $?")
        stand_in.chmod(0o755)
        library, path = shutil.copy(DROP_IN, alone), f"{alone}:{os.environ['PATH']}"
        refusal = self.python('plyvel.repair_db("db")', library, status=1, PATH=path)
        self.assertIn("flock gave 1", refusal)

    def test_repair_says_that_it_needs_kvtool(self):
        self.python(FILL)
        self.damage_a_table()
        alone = self.home / "a/b/c"
        alone.mkdir(parents=True)
        library = shutil.copy(DROP_IN, alone)
        refusal = self.python('plyvel.repair_db("db")', library, status=1, PATH=str(alone))
        self.assertIn("needs kvtool", refusal)
        self.assertEqual(sorted(os.listdir(self.home)), ["a", "db"])
