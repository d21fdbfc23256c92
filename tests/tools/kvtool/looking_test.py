"""kvtool's inspect, explain and probe, on a database."""

import os
import subprocess
from xml.etree import ElementTree

from programs import ProgramTest, flip_bits


class LookingTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.make("layers")

    def test_inspect_shows_the_tree_and_the_settings(self):
        facts = self.report("inspect", "db")
        self.assertEqual([one["name"] for one in facts["families"]], "default lists own cache".split())
        self.assertEqual([(one["level"], one["keys"]) for one in facts["levels"]], [(0, 2000), (6, 4000)])
        for table in facts["tables"]:
            self.assertEqual((self.home / "db" / table["file"]).stat().st_size, table["bytes"])
        self.assertEqual(facts["totals"]["range_deletions"], 2)
        self.assertAlmostEqual(facts["totals"]["filter_memory_bytes"], 7500, delta=900)
        settings = self.report("inspect", "db", "--family", "lists")["settings"]
        self.assertEqual(settings["compression"], "zstd")
        self.assertRegex(settings["merge_operator"], "append")

    def test_probe_finds_the_wasted_reads_that_inspect_expects(self):
        self.kvtool("refilter", "db", "--bits", "4")
        absent = b"".join(b"row%04d.%d\n" % (row, n) for row in range(3999) for n in range(5))
        facts = self.report("probe", "db", self.write("absent", absent))
        expected = self.report("inspect", "db")["totals"]["wasted_reads_per_miss"]
        self.assertAlmostEqual(facts["with_filters"]["blocks_read"] / 19_995, expected, delta=0.05)
        self.assertEqual(facts["with_filters"]["false_positives"], facts["with_filters"]["blocks_read"])
        self.assertGreater(facts["without_filters"]["blocks_read"], 29_000)

    def test_no_output_replaces_a_file_of_a_database(self):
        keys = self.write("keys", b"apple\n")
        before = self.files()
        for pattern in ("MANIFEST", "*.sst", "*.wal"):
            victim = next(self.home.glob("db/" + pattern))
            self.assert_fails(["inspect", "db", "--svg", victim], 2, "not overwrite")
            self.assert_fails(["filter", "build", "--out", victim, keys], 2, "not overwrite")
        self.assertEqual(self.files(), before)

    def test_probe_counts_hits_and_misses(self):
        keys = self.write("keys.txt", b"\xef\xbb\xbfrow0000\r\n\r\nrow0001\r\nrow1500\r\nnone")
        facts = self.report("probe", "db", keys)
        for way in ("with_filters", "without_filters"):
            self.assertEqual((facts[way]["hits"], facts[way]["misses"]), (2, 2))
        self.assertEqual(self.report("probe", "db", self.write("empty", b""))["keys"], 0)

    def test_explain_follows_the_lookup(self):
        for key, status, last_steps in [
            ("row1500", 0, [(0, "found", 1)]),
            ("row0500", 0, [(0, "out of range", 0), (6, "found", 1)]),
            ("row3500", 1, [(6, "deleted by a range", 1)]),
            ("row0001", 1, [(None, "deleted", 0)]),
            ("row0002", 1, [(None, "expired", 0)]),
            ("zebra", 1, [(0, "out of range", 0), (6, "out of range", 0)]),
        ]:
            facts = self.report("explain", "db", key, status=status)
            steps = [(step["level"], step["outcome"], step["blocks_read"]) for step in facts["steps"]]
            self.assertEqual(steps[-len(last_steps) :], last_steps, key)
            self.assertEqual(facts["present"], status == 0)

    def test_explain_shows_where_a_lookup_failed(self):
        table = self.report("inspect", "db")["tables"][0]["file"]
        flip_bits(self.home / "db" / table, 0)
        step = self.report("explain", "db", "row1000", status=1)["steps"][-1]
        self.assertEqual((step["file"], step["outcome"]), (table, "failed"))

    def test_the_picture_has_every_table_and_keeps_keys_as_text(self):
        self.kvtool("put", "odd", "--hex", (b"<script>&\x01\xff" + "\uffff".encode()).hex(), "")
        for database, tables in [("db", 3), ("odd", 0), ("odd", 1)]:
            self.kvtool("inspect", database, "--svg", "tree.svg")
            picture = ElementTree.parse(self.home / "tree.svg")
            tips = [tip.text for tip in picture.iterfind(".//{*}title") if ".sst" in tip.text]
            self.assertEqual(len(tips), tables)
            self.kvtool("compact", database)
        self.assertIn(r"<script>&\x01\xff", tips[0])

    def labels(self, *arguments):
        picture = ElementTree.fromstring(self.kvtool("inspect", *arguments, "--svg", "-"))
        return [text.text for text in picture.iterfind(".//{*}text")]

    def test_the_picture_has_every_family_unless_one_is_named(self):
        for options, names in [([], "default lists own cache"), (["--family", "own"], "own")]:
            titles = [label for label in self.labels("db", *options) if label.startswith("db, ")]
            self.assertEqual(titles, ["db, family " + name for name in names.split()])

    def test_the_picture_shows_where_long_keys_differ(self):
        for number, (before, after) in enumerate([(0, 99), (99, 0), (99, 99)]):
            for word in ("ant", "bee"):
                self.kvtool("put", f"long{number}", "é" * before + word + "é" * after, "")
            self.kvtool("compact", f"long{number}")
            labels = [label for label in self.labels(f"long{number}") if "…" in label]
            self.assertEqual([label.strip("…é") for label in labels], ["ant", "bee"])


class BesideAWriterTest(ProgramTest):
    def test_reading_commands_succeed_while_it_flushes_and_compacts(self):
        command = [os.environ["MAKE_DATABASE"], "churn", "db", "3000"]
        with subprocess.Popen(command, cwd=self.home, stdout=subprocess.PIPE) as writer:
            try:
                self.assertEqual(writer.stdout.readline(), b"ready\n")
                for attempt in range(8):
                    self.assertEqual(self.report("verify", "db")["result"], "ok")
                    self.assertEqual(self.kvtool("scan", "db", "--count"), b"3000\n")
                    self.kvtool("inspect", "db")
                    self.kvtool("explain", "db", "row2999")
                    self.kvtool("checkpoint", "db", f"copy{attempt}")
                    saved = self.report("repair", "db", "--out", f"saved{attempt}")["saved"]
                    self.assertEqual(saved[0]["keys"], 3000)
                self.assertIsNone(writer.poll())
            finally:
                writer.kill()
