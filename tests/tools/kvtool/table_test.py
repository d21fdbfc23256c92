"""kvtool's inspect, dump and verify, on a table or a log away from its database."""

import os
import shutil

from programs import ProgramTest, as_bytes, flip_bits, json_lines

COMMANDS = ("inspect", "dump", "verify")


class TableTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.table = self.make_database().rename(self.home / "lone.sst")
        shutil.rmtree(self.home / "db")
        self.facts = self.report("inspect", self.table, "--blocks")

    def test_the_layout_covers_the_file(self):
        parts = [part["part"] for part in self.facts["layout"]]
        self.assertEqual(parts, ["data blocks", "filter", "index", "properties", "footer"])
        self.assertAlmostEqual(sum(part["share"] for part in self.facts["layout"]), 1, places=4)
        end = 0
        for part in self.facts["blocks"] + self.facts["layout"][1:]:
            self.assertEqual(part["offset"], end)
            end += part["bytes"]
        self.assertEqual(end, self.table.stat().st_size)

    def test_inspect_shows_the_keys_and_the_filter(self):
        contents, bloom = self.facts["contents"], self.facts["filter"]
        self.assertEqual(as_bytes(contents["smallest_key"]), b"\0")
        self.assertEqual(as_bytes(contents["largest_key"]), b"\xff")
        counts = [contents[name] for name in ("keys", "entries", "tombstones", "compression")]
        self.assertEqual(counts, [5258, 5259, 1, "snappy"])
        self.assertEqual(sum(block["keys"] for block in self.facts["blocks"]), 5258)
        self.assertAlmostEqual(bloom["bits_per_key"], 10, delta=0.1)
        self.assertAlmostEqual(bloom["fill"], 0.5, delta=0.05)
        self.assertAlmostEqual(bloom["expected_rate"], 0.0084, delta=0.0015)

    def test_the_measured_rate_is_near_the_expected(self):
        measured = self.report("inspect", self.table, "--measure")["measured"]
        self.assertAlmostEqual(measured["rate"] / self.facts["filter"]["expected_rate"], 1, delta=0.1)

    def test_a_table_may_have_no_filter(self):
        table = self.make_database(filter_bits_per_key=0)
        facts = self.report("inspect", table, "--measure")
        self.assertEqual((facts["filter"]["kind"], facts["measured"]["rate"]), ("none", 1))
        self.kvtool("verify", table)

    def test_dump_shows_every_entry_newest_first(self):
        entries = json_lines(self.kvtool("dump", self.table, "--json"))
        self.assertEqual(len(entries), 5259)
        self.assertEqual(entries, sorted(entries, key=lambda entry: as_bytes(entry["key"])))
        self.assertIn(b"\ngone\t2\tdelete\t\t\ngone\t1\tput\told\t\n", self.kvtool("dump", self.table))

    def test_verify_finds_a_flipped_bit_in_any_part(self):
        self.assertEqual(self.report("verify", self.table)["keys_in_tables"], 5258)
        for part in self.facts["layout"]:
            middle = part["offset"] + part["bytes"] // 2
            flip_bits(self.table, middle)
            (damage,) = self.report("verify", "lone.sst", status=1)["damage"]
            self.assertEqual(damage["file"], "lone.sst")
            self.assertTrue(part["offset"] <= damage["offset"] <= middle, part)
            flip_bits(self.table, middle)

    def test_verify_and_dump_go_on_after_a_damaged_block(self):
        blocks = [self.facts["blocks"][index] for index in (0, 9, -1)]
        flip_bits(self.table, *(block["offset"] for block in blocks))
        found = self.report("verify", self.table, status=1)["damage"]
        self.assertEqual([one["offset"] for one in found], [one["offset"] for one in blocks])
        for damage, block in zip(found, blocks):
            self.assertLessEqual(as_bytes(damage["after_key"] or damage["first_key"]), as_bytes(block["first_key"]))
            self.assertGreaterEqual(as_bytes(damage["last_key"]), as_bytes(block["last_key"]))
        self.assertEqual(found[1]["after_key"][:5], self.facts["blocks"][8]["last_key"][:5])

        result = self.run_program("KVTOOL", "dump", self.table, "--json", status=1)
        keys = {as_bytes(entry["key"]) for entry in json_lines(result.stdout)}
        self.assertEqual(len(keys), 5258 - sum(block["keys"] for block in blocks))
        self.assertEqual(result.stderr.count(b"lone.sst, offset"), 3)

    def test_a_file_cut_short_is_damage(self):
        for size in (self.table.stat().st_size - 1, 10, 0):
            os.truncate(self.table, size)
            for command in COMMANDS:
                result = self.run_program("KVTOOL", command, self.table, status=1)
                self.assertIn(b"cut short", result.stdout + result.stderr)

    def test_a_wrong_path_is_not_damage(self):
        os.mkfifo(self.home / "pipe")
        for command in COMMANDS:
            self.assert_fails([command, "typo.sst"], 2, "typo.sst: No such file")
            self.assert_fails([command, "pipe"], 2, "not a table")
            self.assert_fails([command, self.write("notes", b"mine")], 2, "not a table")


class LogTest(ProgramTest):
    def test_dump_shows_every_kind_of_change(self):
        self.make("layers")
        changes = {
            (change["key"], change["kind"], change["value"], change["family_id"]): change
            for log in self.home.glob("db/*.wal")
            for change in json_lines(self.kvtool("dump", log, "--json"))
        }
        self.assertIn(("row0001", "delete", "", 0), changes)
        self.assertIn(("row0010", "delete-range", "row0020", 0), changes)
        self.assertIsNone(changes["sum", "merge", "1", 2]["expires_at_ms"])
        self.assertGreater(changes["row0002", "put", "brief", 0]["expires_at_ms"], 10**12)
