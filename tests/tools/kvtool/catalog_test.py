"""What verify, repair and inspect make of the manifest of each format version."""

import os
import pathlib
import shutil
import signal
import subprocess
import time

from programs import ProgramTest, flip_bits, json_lines

GOLDEN = pathlib.Path(__file__).resolve().parents[2] / "golden/data"


class CatalogTest(ProgramTest):
    def repair(self, status=0):
        shutil.rmtree(self.home / "saved", ignore_errors=True)
        facts = self.report("repair", "db", "--out", "saved", status=status)
        self.kvtool("verify", "saved")
        return facts

    def tables(self, *options):
        return self.report("inspect", "db", *options)["tables"]

    def path(self, table):
        return self.home / "db" / table["file"]

    def families(self, database):
        return [row["name"] for row in self.report("family", "list", database)["families"]]

    def dump(self, database, *options):
        return json_lines(self.kvtool("dump", database, *options))

    def warnings(self, facts):
        return "\n".join(row["warning"] for row in facts["warnings"])


class Version1Test(CatalogTest):
    def test_it_is_verified_and_repaired_whole_and_never_changed(self):
        for name in ("closed", "crashed"):
            shutil.rmtree(self.home / "db", ignore_errors=True)
            shutil.copytree(GOLDEN / name, self.home / "db")
            self.kvtool("verify", "db")
            self.assertEqual(self.repair()["lost"], [])
            self.assertEqual(self.families("saved"), self.families("db"))
            self.assertGreater(len(self.families("db")), 2)
            # A name with a NUL cannot be an argument.
            for family in (name for name in self.families("db") if "\0" not in name):
                old, new = (self.contents(db, "--family", family) for db in ("db", "saved"))
                self.assertEqual(new, old, family)
            original, present = (
                {path.name: path.read_bytes() for path in folder.iterdir()}
                for folder in (GOLDEN / name, self.home / "db")
            )
            self.assertEqual(present, original)

    def test_a_lost_table_is_named(self):
        shutil.copytree(GOLDEN / "closed", self.home / "db")
        table = self.tables()[0]
        self.assertEqual(self.report("inspect", self.path(table))["table"]["format_version"], 1)
        self.path(table).unlink()
        (damage,) = self.report("verify", "db", status=1)["damage"]
        (loss,) = self.repair(1)["lost"]
        self.assertEqual({damage["file"], loss["file"]}, {"db/" + table["file"]})
        self.assertTrue(loss["older_values_may_return"])


class CreationTest(CatalogTest):
    def test_a_kill_before_a_first_log_has_its_header_is_no_damage(self):
        empty_logs = 0
        for count in range(2, 5):
            database = f"db{count}"
            strace = ["strace", "-o", "trace", "-e", f"inject=pwritev:signal=KILL:when={count}"]
            put = [os.environ["KVTOOL"], "put", database, "k", "v"]
            subprocess.run(strace + put, cwd=self.home, capture_output=True, check=False)
            empty_logs += sum(log.stat().st_size == 0 for log in self.home.glob(database + "/*.wal"))
            self.kvtool("verify", database)
        self.assertGreater(empty_logs, 0)


class EditLogTest(CatalogTest):
    def setUp(self):
        super().setUp()
        self.make("crashed")
        self.whole = self.contents()
        (self.edits,) = self.home.glob("db/*.edits")

    def test_a_sound_one_is_followed(self):
        self.kvtool("verify", "db")
        self.assertEqual(self.warnings(self.repair()), "")
        self.assertEqual(self.dump("saved", "--all-families"), self.dump("db", "--all-families"))

    def test_the_edits_before_damage_are_used(self):
        flip_bits(self.edits, self.edits.read_bytes().index(b"gone"))
        (damage,) = self.report("verify", "db", status=1)["damage"]
        self.assertEqual(damage["file"], "db/" + self.edits.name)
        self.assertIn("edit log is missing or damaged", self.warnings(self.repair(1)))
        self.assertEqual(self.contents("saved"), self.whole)
        self.assertEqual(self.families("saved"), ["default", "kept"])
        settings = self.report("inspect", "saved", "--family", "kept")["settings"]
        self.assertEqual(settings["time_to_live_ms"], 1000 * 3600_000)

    def test_without_it_the_logs_tell_which_families_there_were(self):
        self.edits.unlink()
        (damage,) = self.report("verify", "db", status=1)["damage"]
        self.assertEqual(damage["file"], "db/" + self.edits.name)
        self.assertIn('family-1 was created as "kept"', self.warnings(self.repair(1)))
        self.assertEqual(self.families("saved"), ["default", "family-1"])
        self.assertEqual(self.contents("saved"), self.whole)
        self.assertEqual(self.contents("saved", "--family", "family-1"), {b"in": b"kept"})

    def test_one_that_is_cut_anywhere_loses_no_key(self):
        for size in range(len(self.edits.read_bytes().rstrip(b"\0")) - 60, 0, -23):
            os.truncate(self.edits, size)
            self.report("verify", "db", status=1)
            kept = self.repair(1)["saved"][1]["family"]
            self.assertEqual(self.contents("saved"), self.whole, size)
            self.assertEqual(self.contents("saved", "--family", kept), {b"in": b"kept"})

    def test_events_are_checked_but_are_no_entries(self):
        log = next(log for log in self.home.glob("db/*.wal") if b"gone" in log.read_bytes())
        self.assertEqual([row["key"] for row in self.dump(log, "--json")], ["in", "in"])
        self.assertEqual(self.report("verify", log)["log_records"], 5)
        flip_bits(log, log.read_bytes().index(b"gone"))
        (damage,) = self.report("verify", "db", status=1)["damage"]
        self.assertRegex(damage["problem"], "up to 1 change")

    def test_it_and_the_reserve_are_no_data_and_are_not_overwritten(self):
        reserve = self.edits.with_name("000000" + self.edits.stem[6:] + ".reserve")
        reserve.write_bytes(b"anything")
        self.kvtool("verify", "db")
        self.assertEqual(self.warnings(self.repair()), "")
        for path in (self.edits, reserve):
            self.assert_fails(["dump", path], 2, "not a table, a log or a database")
            self.assert_fails(["inspect", "db", "--svg", path], 2, "will not overwrite")

    def test_nor_is_one_behind_a_link_or_a_file_of_a_backup(self):
        self.kvtool("backup", "db", "safe")
        links = [self.home / "manifest", self.home / "edits"]
        links[0].symlink_to("db/MANIFEST")
        links[1].symlink_to(self.edits)
        for path in *links, *self.home.glob("safe/*.backup"), *self.home.glob("safe/*.data"):
            self.assert_fails(["inspect", "db", "--svg", path], 2, "will not overwrite")


class ShapeTest(CatalogTest):
    def test_runs_of_level_0_go_by_their_epochs(self):
        self.make("runs", number=5)
        self.repair()
        self.assertEqual(self.contents("saved"), self.contents())
        self.assertEqual({int(value) for value in self.contents("saved").values()}, {5})

    def test_a_lost_table_has_its_exact_range(self):
        self.make("runs", number=2)
        for table, uncovers in zip(self.tables(), [True, True, False, False]):
            self.path(table).rename(self.home / "away")
            (damage,) = self.report("verify", "db", status=1)["damage"]
            (loss,) = self.repair(1)["lost"]
            for row in (damage, loss):
                ends = (row["first_key"], row["last_key"])
                self.assertEqual(ends, (table["smallest_key"], table["largest_key"]))
            self.assertEqual(loss["older_values_may_return"], uncovers)
            (self.home / "away").rename(self.path(table))

    def test_the_front_of_a_trimmed_table_does_not_count(self):
        self.make("trimmed")
        whole = self.contents()
        self.assertEqual((min(whole), len(whole)), (b"row0500", 1500))
        table = self.path(self.tables()[0])
        blocks = self.report("inspect", table, "--blocks")["blocks"]
        self.repair()
        self.assertEqual(self.contents("saved"), whole)

        flip_bits(table, blocks[0]["offset"])
        (damage,) = self.report("verify", "db", status=1)["damage"]
        self.assertRegex(damage["problem"], "no longer uses")
        self.repair()
        self.assertEqual(self.contents("saved"), whole)

        first = next(block for block in blocks if block["last_key"] >= "row1000")
        flip_bits(table, first["offset"])
        (loss,) = self.repair(1)["lost"]
        self.assertEqual((loss["after_key"], loss["first_key"]), (None, "row1000"))

    def test_a_trimmed_front_that_comes_back_without_the_manifest_is_owned_up_to(self):
        self.make("trimmed")
        (self.home / "db/MANIFEST").unlink()
        (loss,) = self.repair(1)["lost"]
        self.assertIn(b"row0000", self.contents("saved"))
        self.assertTrue(loss["older_values_may_return"])

    def test_a_flush_that_was_cut_short_hides_no_log_record(self):
        self.kvtool("family", "create", "db", "unflushed")
        for key in "zab":
            self.kvtool("put", "db", key, "value")
        shutil.copytree(self.home / "db", self.home / "flushed")
        self.kvtool("delete", "flushed", "z")
        self.kvtool("compact", "flushed")
        (table,) = self.home.glob("flushed/*.sst")
        shutil.copy(table, self.home / "db")
        (self.home / "db/MANIFEST").unlink()
        self.repair(1)
        self.assertEqual(list(self.contents("saved")), [b"a", b"b", b"z"])

    def test_inspect_says_what_is_owed_and_what_writers_meet(self):
        for runs, writers in [(1, "free"), (15, "free"), (16, "slowed"), (24, "stopped")]:
            self.make("runs", f"db{runs}", runs)
            facts = self.report("inspect", f"db{runs}")
            state = facts["compaction"]
            self.assertEqual((state["level0_runs"], state["writers"]), (runs, writers))
            self.assertEqual(facts["families"][0]["writers"], writers)
            self.assertEqual(state["owed_bytes"] > 0, runs > 1)
            self.assertEqual(f"level 0 has {runs} or more" in (state["reason"] or ""), runs >= 16)
        self.kvtool("compact", "db24")
        state = self.report("inspect", "db24")["compaction"]
        self.assertEqual((state["owed_bytes"], state["writers"]), (0, "free"))

    def test_compact_stops_on_a_signal_and_loses_nothing(self):
        self.make("runs")
        rows = b"".join(b"%07d,%s\n" % (row, os.urandom(50).hex().encode()) for row in range(50_000))
        self.kvtool("load", "db", "-", "--format", "csv", input=rows)
        self.kvtool("family", "set", "db", "default", "--compression", "zstd")
        whole = self.contents()
        before = set(self.home.glob("db/*.sst"))
        # Under a runner that ignores the signal, kvtool would ignore it too.
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, earlier)
        command = [os.environ["KVTOOL"], "compact", "db"]
        with subprocess.Popen(command, cwd=self.home, stderr=subprocess.PIPE) as compact:
            while compact.poll() is None and before <= set(self.home.glob("db/*.sst")):
                time.sleep(0.001)
            compact.send_signal(signal.SIGINT)
            self.assertIn(b"what is done is kept", compact.stderr.read())
        self.assertEqual(compact.returncode, -signal.SIGINT)
        self.assertTrue(before & set(self.home.glob("db/*.sst")))
        self.assertEqual(self.contents(), whole)


class IngestedDeadlineTest(CatalogTest):
    def test_it_becomes_the_deadline_of_each_value(self):
        self.make("standalone", "t.sst")
        for link in ([], ["--link"]):
            shutil.rmtree(self.home / "db", ignore_errors=True)
            self.kvtool("family", "create", "db", "f", "--ttl", "1h")
            self.kvtool("ingest", "db", "t.sst", "--family", "f", *link)
            rows = self.dump("db", "--family", "f")
            self.assertAlmostEqual(rows[0]["expires_at_ms"] / 1000, time.time() + 3600, delta=600)
            self.repair()
            self.assertEqual(self.dump("saved", "--family", "f"), rows)

            table = self.path(self.tables("--family", "f")[0])
            if not link:
                entry = self.dump(table, "--json")[0]
                self.assertEqual(entry["expires_at_ms"], rows[0]["expires_at_ms"])
                self.assertEqual(entry["value"], rows[0]["value"])
            flip_bits(table, -1)
            self.repair()
            self.assertEqual(self.dump("saved", "--family", "f"), rows)

    def test_a_load_of_any_size_gets_it(self):
        self.kvtool("family", "create", "db", "f", "--ttl", "1h")
        rows = b"".join(b"%06d,%0100d\n" % (row, row) for row in range(50_000))
        load = ["load", "db", "-", "--format", "csv", "--family", "f", "--memory", "4MiB"]
        self.kvtool(*load, input=rows)
        (deadline,) = {row["expires_at_ms"] for row in self.dump("db", "--family", "f")}
        self.assertAlmostEqual(deadline / 1000, time.time() + 3600, delta=600)
