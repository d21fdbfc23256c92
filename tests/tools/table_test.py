"""kvtool's inspect, dump and verify, on a table that has been taken out of its database."""

import os
import re
import shutil

from programs import ProgramTest, rows

COMMANDS = ("inspect", "dump", "verify")


class TableTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.table = self.make_database().rename(self.home / "lone.sst")
        shutil.rmtree(self.home / "db")

    def layout(self):
        """{part: (offset, size)}, in file order."""
        pattern = r"^  (\D+?)(?: \(\d+\))? +(\d+) +(\d+) +[\d.]+%$"
        parts = re.findall(pattern, self.kvtool("inspect", self.table).decode(), re.MULTILINE)
        return {name: (int(offset), int(size)) for name, offset, size in parts}

    def flip_bits(self, *offsets):
        contents = bytearray(self.table.read_bytes())
        for offset in offsets:
            contents[offset] ^= 1
        self.table.write_bytes(contents)

    def test_the_layout_covers_the_file(self):
        layout = self.layout()
        self.assertEqual(
            list(layout), ["data blocks", "filter block", "index block", "properties", "footer"]
        )
        end = 0
        for offset, size in layout.values():
            self.assertEqual(offset, end)
            end += size
        self.assertEqual(end, self.table.stat().st_size)

    def test_inspect_shows_the_keys_and_the_filter(self):
        report = self.inspect(self.table)
        self.assertEqual(report["smallest key"], r'"\x00"')
        self.assertEqual(report["largest key"], r'"\xff"')
        counts = [report[label] for label in ("keys", "entries", "deletions")]
        self.assertEqual(counts, ["5258", "5259", "1"])
        self.assertAlmostEqual(int(report["bytes"]), 5258 * 10 / 8, delta=64)
        rate = float(report["expected false-positive rate"].rstrip("%"))
        self.assertAlmostEqual(rate, 0.84, delta=0.15)

    def test_a_table_may_have_no_filter(self):
        table = self.make_database(filter_bits_per_key=0)
        report = self.inspect(table)
        self.assertEqual(report["kind"], "none")
        self.assertNotIn("filter block", report)
        self.kvtool("verify", table)

    def test_dump_shows_every_entry_newest_first(self):
        entries = rows(self.kvtool("dump", self.table))
        self.assertEqual(len(entries), 5259)
        self.assertEqual(entries, sorted(entries, key=lambda entry: entry[0]))
        gone = [(kind, value) for key, _, kind, value in entries if key == b"gone"]
        self.assertEqual(gone, [(b"delete", b""), (b"put", b"old")])
        self.assertEqual(entries[0], (b"\0", b"4", b"put", b"\0\0"))

    def test_verify_finds_a_flipped_bit_in_any_part(self):
        self.assertRegex(self.kvtool("verify", "lone.sst"), rb"^lone.sst: ok \(keys: 5258,")
        for offset, size in self.layout().values():
            self.flip_bits(offset + size // 2)
            self.assert_fails(["verify", "lone.sst"], 1, r"lone.sst, offset \d+")
            self.flip_bits(offset + size // 2)

    def test_verify_goes_on_after_a_damaged_block(self):
        self.flip_bits(0, self.layout()["data blocks"][1] - 1)
        complaints = self.run_program("KVTOOL", "verify", self.table, status=1).stderr
        self.assertEqual(complaints.count(b", offset "), 2)

    def test_dump_fails_on_reaching_damage(self):
        whole = self.kvtool("dump", self.table)
        self.flip_bits(self.layout()["data blocks"][1] // 2)
        result = self.run_program("KVTOOL", "dump", self.table, status=1)
        self.assertTrue(result.stdout and whole.startswith(result.stdout))
        self.assertIn(b"lone.sst, offset", result.stderr)

    def test_a_file_cut_short_is_damage(self):
        for size in (self.table.stat().st_size - 1, 10, 0):
            os.truncate(self.table, size)
            for command in COMMANDS:
                self.assert_fails([command, self.table], 1, "cut short")

    def test_a_wrong_path_is_not_damage(self):
        os.mkfifo(self.home / "pipe")
        for command in COMMANDS:
            self.assert_fails([command, "typo.sst"], 2, "typo.sst: No such file")
            self.assert_fails([command, "."], 2, "not a table")
            self.assert_fails([command, "pipe"], 2, "not a table")
