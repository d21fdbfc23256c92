"""kvtool's verify and repair, on a damaged database."""

import operator
import os
import random
import shutil

from programs import ProgramTest, as_bytes, flip_bits


def covers(loss, key):
    bounds = {"after_key": operator.lt, "first_key": operator.le, "last_key": operator.ge, "before_key": operator.gt}
    return all(loss[name] is None or holds(as_bytes(loss[name]), key) for name, holds in bounds.items())


class RepairTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.make("layers")
        self.whole = self.contents()
        tables = self.report("inspect", "db")["tables"]
        self.upper, self.lower = (self.home / "db" / table["file"] for table in tables)
        self.log = max(self.home.glob("db/*.wal"), key=lambda log: log.read_bytes().count(b"log "))

    def repair(self, status):
        """Checks that the original is untouched, and the result sound."""
        shutil.rmtree(self.home / "saved", ignore_errors=True)
        before = self.files()
        facts = self.report("repair", "db", "--out", "saved", status=status)
        after = {path: file for path, file in self.files().items() if "saved" not in path.parts}
        self.assertEqual(after, before)
        self.kvtool("verify", "saved")
        return facts

    def changed_keys(self):
        saved = self.contents("saved")
        return {key for key in {*saved, *self.whole} if saved.get(key) != self.whole.get(key)}

    def test_a_sound_database_comes_through_whole(self):
        facts = self.repair(0)
        self.assertEqual((facts["lost"], facts["warnings"]), ([], []))
        self.assertEqual(self.changed_keys(), set())
        self.assertEqual(self.contents("saved", "--family", "lists"), {b"list": b"a,b"})
        for family in ("lists", "own", "cache"):
            old, new = (self.report("inspect", db, "--family", family) for db in ("db", "saved"))
            self.assertEqual((new["settings"], new["totals"]["keys_in_tables"]), (old["settings"], 1))
        self.kvtool("put", "saved", "row0000", "later")
        self.kvtool("compact", "saved")
        self.assertEqual(self.changed_keys(), {b"row0000"})

    def test_it_needs_no_manifest(self):
        manifest = self.home / "db/MANIFEST"
        for spoil in (lambda: flip_bits(manifest, 9), manifest.unlink):
            spoil()
            (damage,) = self.report("verify", "db", status=1)["damage"]
            self.assertEqual(damage["file"], "db/MANIFEST")
            facts = self.repair(1)
            (loss,) = facts["lost"]
            self.assertEqual((loss["file"], loss["older_values_may_return"]), ("db/MANIFEST", True))
            self.assertRegex(facts["warnings"][0]["warning"], "may have come back")
            self.assertEqual(self.changed_keys(), set())
            self.assertEqual(self.contents("saved", "--family", "family-3"), {b"fresh": b"yes"})

    def test_it_says_that_a_merged_value_may_have_lost_its_start(self):
        (table,) = self.report("inspect", "db", "--family", "lists")["tables"]
        flip_bits(self.home / "db" / table["file"], 3)
        (loss,) = self.repair(1)["lost"]
        self.assertTrue(loss["older_values_may_return"])
        self.assertRegex(loss["problem"], "a merged value there may lack")
        self.assertEqual(self.contents("saved", "--family", "lists"), {b"list": b"b"})

    def test_a_manifest_that_is_older_than_the_files(self):
        old = (self.home / "db/MANIFEST").read_bytes()
        self.kvtool("compact", "db")
        self.kvtool("put", "db", "row3500", "back")
        self.whole = self.contents()
        self.write("db/MANIFEST", old)
        self.assertRegex(self.repair(1)["warnings"][0]["warning"], "does not match")
        self.assertEqual(self.changed_keys(), set())

    def test_obsolete_files_do_not_hide_later_writes(self):
        shutil.copytree(self.home / "db", self.home / "before")
        self.kvtool("compact", "db")
        (self.home / "db/MANIFEST").unlink()
        for table in self.home.glob("before/*.sst"):
            if self.report("inspect", table)["table"]["made_by"] == "range deletions":
                shutil.copy(table, self.home / "db")
        self.repair(1)
        self.assertEqual(self.changed_keys(), set())

    def test_a_lost_block_is_named_and_so_is_what_it_uncovers(self):
        for table, uncovers in [(self.upper, True), (self.lower, False)]:
            block = self.report("inspect", table, "--blocks")["blocks"][3]
            flip_bits(table, block["offset"] + 5)
            (loss,) = self.repair(1)["lost"]
            self.assertEqual(loss["offset"], block["offset"])
            self.assertEqual(loss["older_values_may_return"], uncovers)
            changed = self.changed_keys()
            self.assertEqual(len(changed), block["keys"])
            self.assertEqual({key for key in self.whole if covers(loss, key)}, changed)
            self.assertEqual((loss["first_key"], loss["last_key"]), (None, None))
            self.assertEqual(changed <= self.contents("saved").keys(), uncovers)
            flip_bits(table, block["offset"] + 5)

    def test_damage_outside_the_data_blocks_loses_nothing(self):
        for part in self.report("inspect", self.upper)["layout"][1:]:
            flip_bits(self.upper, part["offset"] + 1)
            self.report("verify", "db", status=1)
            self.repair(0)
            self.assertEqual(self.changed_keys(), set(), part)
            flip_bits(self.upper, part["offset"] + 1)

    def test_a_table_that_is_cut_short_and_damaged_keeps_its_other_blocks(self):
        blocks = self.report("inspect", self.upper, "--blocks")["blocks"]
        os.truncate(self.upper, blocks[-1]["offset"] + 10)
        flip_bits(self.upper, blocks[2]["offset"])
        self.assertEqual(len(self.repair(1)["lost"]), 2)
        self.assertEqual(len(self.changed_keys()), blocks[2]["keys"] + blocks[-1]["keys"])

    def load_rows(self, rows, value):
        """Returns the new table."""
        before = set(self.home.glob("db/*.sst"))
        lines = b"".join(b"row%04d,%s\n" % (row, value()) for row in rows)
        self.kvtool("load", "db", "-", "--format", "csv", input=lines)
        self.whole = self.contents()
        new = set(self.home.glob("db/*.sst")) - before
        return next(one for one in new if self.report("inspect", one)["table"]["made_by"] == "ingest")

    def test_a_loaded_table_without_its_properties_keeps_its_age(self):
        table = self.load_rows(range(3500, 3510), lambda: b"loaded")
        flip_bits(table, self.report("inspect", table)["layout"][-2]["offset"])
        self.repair(0)
        self.assertEqual(self.changed_keys(), set())

        (self.home / "db/MANIFEST").unlink()
        stray = self.repair(1)["saved"][-1]
        self.assertEqual(stray["keys"], 10)
        self.assertEqual(self.changed_keys(), self.contents("saved", "--family", stray["family"]).keys())

    def test_large_blocks_are_found_past_damage_without_the_index(self):
        chance = random.Random(1)
        self.kvtool("family", "set", "db", "default", "--large-values", "1MiB")
        table = self.load_rows(range(20), lambda: chance.randbytes(10_000).hex().encode())
        facts = self.report("inspect", table, "--blocks")
        flip_bits(table, facts["layout"][-3]["offset"], facts["blocks"][0]["offset"])
        self.repair(1)
        self.assertEqual(self.changed_keys(), {b"row0000"})

    def test_a_leftover_is_not_used_because_another_table_is_missing(self):
        leftover = self.upper.read_bytes()
        self.kvtool("delete", "db", "row1000")
        self.kvtool("compact", "db")
        self.load_rows([9999], lambda: b"loaded").unlink()
        self.upper.write_bytes(leftover)
        self.repair(1)
        self.assertEqual(self.changed_keys(), {b"row9999"})

    def test_records_after_damage_to_a_log_are_saved(self):
        flip_bits(self.log, self.log.read_bytes().index(b"row3553"))
        (damage,) = self.report("verify", "db", status=1)["damage"]
        (loss,) = self.repair(1)["lost"]
        self.assertEqual((loss["file"], loss["offset"]), (damage["file"], damage["offset"]))
        self.assertRegex(loss["problem"], "up to 1 change")
        self.assertEqual(self.changed_keys(), {b"row3553"})

    def test_a_write_that_is_half_done_is_no_loss(self):
        self.log.write_bytes(self.log.read_bytes() + b"\7")
        self.kvtool("verify", "db")
        facts = self.repair(0)
        self.assertEqual((facts["lost"], self.changed_keys()), ([], set()))
        self.assertIn("unfinished write", facts["warnings"][0]["warning"])

    def test_any_damage_is_found_and_every_change_is_owned_up_to(self):
        chance = random.Random(7)
        files = sorted([*self.home.glob("db/*.sst"), *self.home.glob("db/*.wal")], key=lambda path: path.name[:6])
        for trial in range(2 * len(files)):
            victim = files[trial // 2]
            original = victim.read_bytes()
            if trial % 2 == 0:
                victim.unlink()
            else:
                flip_bits(victim, chance.randrange(len(original)))
            damaged = {one["file"] for one in self.report("verify", "db", status=1)["damage"]}
            self.assertEqual(damaged, {"db/" + victim.name})
            lost = self.repair((0, 1))["lost"]
            for key in self.changed_keys():
                self.assertTrue(any(covers(loss, key) for loss in lost), (victim, key))
            victim.write_bytes(original)

    def test_the_result_goes_nowhere_that_is_taken(self):
        before = self.files()
        for target, complaint in [("db", "never touches"), ("db/in", "never touches"), (".", "")]:
            self.assert_fails(["repair", "db", "--out", target], 2, complaint)
        self.assertEqual(self.files(), before)
