"""kvtool's put, get, delete, scan and compact."""

import fcntl
import resource

from programs import ProgramTest, rows


class DatabaseTest(ProgramTest):
    def test_each_run_sees_the_changes_before_it(self):
        for key, value in [("pear", "green"), ("apple", "sour"), ("fig", ""), ("apple", "red")]:
            self.assertEqual(self.kvtool("put", "db", key, value), b"")
        self.kvtool("delete", "db", "pear")
        self.kvtool("delete", "db", "never stored")
        for _ in ("as written", "compacted"):
            self.assertEqual(self.kvtool("get", "db", "apple"), b"red\n")
            self.assertEqual(self.kvtool("get", "db", "fig"), b"\n")
            self.assert_fails(["get", "db", "pear"], 1, 'no key "pear"')
            self.assertEqual(self.kvtool("scan", "db"), b"apple\tred\nfig\t\n")
            self.kvtool("compact", "db")
        (table,) = self.home.glob("db/*.sst")
        self.assertEqual(self.inspect(table)["entries"], "2")

    def test_operands_are_taken_as_they_stand(self):
        plain = ["", "-", "-5", "++", "get", "[a,b]", "{}", " a ", "a=b", '"a"']
        dashed = ["-h", "--help", "--version", "-x", "--"]
        for word in plain:
            self.kvtool("put", "db", word, word)
        for word in dashed:
            self.kvtool("put", "db", "--", word, word)
        expected = [(word.encode(), word.encode()) for word in sorted(plain + dashed)]
        self.assertEqual(rows(self.kvtool("scan", "db")), expected)
        self.assertEqual(self.kvtool("get", "db", ""), b"\n")
        self.assertEqual(self.kvtool("get", "--", "db", "-h"), b"-h\n")

    def test_only_put_creates_a_database(self):
        (self.home / "empty").mkdir()
        before = self.files()
        for path in ("typo", "empty"):
            for command, *key in (["get", "k"], ["delete", "k"], ["scan"], ["compact"]):
                self.assert_fails([command, path, *key], 2, path)
        self.assertEqual(self.files(), before)

    def test_a_refused_put_creates_nothing(self):
        (self.home / "notes.txt").write_text("mine")
        before = self.files()
        self.assert_fails(["put", "db", "k" * 65537, "v"], 2, "65536")
        self.assert_fails(["put", "notes.txt", "k", "v"], 2, "notes.txt")
        self.assert_fails(["put", "", "k", "v"], 2, "")
        self.assertEqual(self.files(), before)

    def test_reading_changes_no_file(self):
        table = self.make_database()
        self.kvtool("put", "db", "only", "in the log")
        before = self.files()
        self.assertEqual(self.kvtool("get", "db", "only"), b"in the log\n")
        self.kvtool("scan", "db")
        for command in ("inspect", "dump", "verify"):
            self.kvtool(command, table)
        self.assertEqual(self.files(), before)

    def test_a_writers_lock_stops_writing_but_not_reading(self):
        self.kvtool("put", "db", "k", "v")
        with open(self.home / "db/LOCK", "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assert_fails(["put", "db", "k", "w"], 2, "locked")
            self.assertEqual(self.kvtool("get", "db", "k"), b"v\n")

    def test_writing_keeps_the_stored_filter_setting(self):
        self.make_database(filter_bits_per_key=20)
        self.kvtool("put", "db", "k", "v")
        self.kvtool("delete", "db", "row0001")
        self.kvtool("compact", "db")
        (table,) = self.home.glob("db/*.sst")
        self.assertAlmostEqual(float(self.inspect(table)["bits per key"]), 20, delta=1)

    def test_a_put_that_the_disk_refuses_fails(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

        self.kvtool("put", "db", "k", "old")
        self.assert_fails(["put", "db", "k", "v" * 20_000], 2, "large", preexec_fn=limit_file_size)
        self.assertEqual(self.kvtool("get", "db", "k"), b"old\n")

    def test_damage_is_named_rather_than_taken_for_absence(self):
        table = self.make_database()
        table.write_bytes(b"damage" + table.read_bytes()[6:])
        self.assert_fails(["get", "db", "\x01"], 1, f"{table.name}, offset 0")
        self.assert_fails(["scan", "db"], 1, f"{table.name}, offset 0")
