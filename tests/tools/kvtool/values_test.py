"""kvtool on a database with value files."""

import json
import random
import resource
import shutil

from programs import ProgramTest, as_bytes, flip_bits, json_lines


class ValueFilesTest(ProgramTest):
    """The database has a collected value file, one as it was written, and one that is unflushed."""

    def setUp(self):
        super().setUp()
        noise = random.Random(1)
        self.rows = {b"row%02d" % row: noise.randbytes(2500).hex().encode() for row in range(20)}
        self.load_and_collect(b"row03", b"row11")
        for key in b"written", b"unflushed":
            self.rows[key] = noise.randbytes(1 << 15).hex().encode()  # too long for the log
            self.kvtool("put", "db", key, self.rows[key])
        self.collected, self.written, self.unflushed = sorted(self.home.glob("db/*.blob"))

    def load_and_collect(self, *dead_keys):
        """Loads the rows, and then has their value file collected without those keys."""
        lines = (json.dumps({"key": k.decode(), "value": v.decode()}) for k, v in self.rows.items())
        self.kvtool("load", "db", self.write("rows.jsonl", "\n".join(lines).encode()))
        for key in dead_keys:
            self.kvtool("delete", "db", key)
            del self.rows[key]
        self.kvtool("compact", "db")

    def repair(self, status):
        """The keys that it names, once the rest is known to be saved."""
        shutil.rmtree(self.home / "saved", ignore_errors=True)
        losses = self.report("repair", "db", "--out", "saved", status=status)["lost"]
        lost = [as_bytes(loss["first_key"]) for loss in losses if loss["first_key"]]
        self.assertEqual(self.contents("saved"), {k: v for k, v in self.rows.items() if k not in lost})
        self.kvtool("verify", "saved")
        return lost

    def test_inspect_explain_and_verify_know_them(self):
        facts = self.report("inspect", "db")
        listed = [(file["file"], file["bytes"]) for file in facts["value_files"]]
        self.assertEqual(listed, [(f.name, f.stat().st_size) for f in (self.collected, self.written)])
        self.assertEqual(facts["totals"]["value_file_bytes"], sum(size for _, size in listed))

        step = self.report("explain", "db", "row05")["steps"][-1]
        self.assertEqual((step["source"], step["file"]), ("value file", self.collected.name))
        facts = self.report("verify", "db")
        self.assertEqual((facts["value_files"], facts["large_values"]), (2, len(self.rows)))

    def test_dump_shows_a_file_of_values_and_the_references_to_it(self):
        entries = json_lines(self.kvtool("dump", self.collected, "--json"))
        dumped = {as_bytes(entry["key"]): as_bytes(entry["value"]) for entry in entries}
        self.assertEqual(dumped, {k: v for k, v in self.rows.items() if k.startswith(b"row")})
        entry = json_lines(self.kvtool("dump", max(self.home.glob("db/*.sst")), "--json"))[0]
        self.assertEqual(entry["kind"], "put-large")
        self.assertRegex(entry["value"], f"^{len(self.rows[as_bytes(entry['key'])])} bytes")

    def test_damaged_values_are_named_by_their_keys(self):
        for file in self.collected, self.written, self.unflushed:
            flip_bits(file, 100)
        keys = [b"row00", b"unflushed", b"written"]
        damage = self.report("verify", "db", status=1)["damage"]
        self.assertEqual(sorted(as_bytes(each["first_key"]) for each in damage), keys)
        self.assertEqual(self.repair(1), keys)

        self.assertEqual(len(self.kvtool("scan", "db", "--keys-only").splitlines()), len(self.rows))
        for command in "scan", "dump":
            result = self.run_program("KVTOOL", command, "db", status=(1, 2, 3))
            self.assertNotIn(b"row00", result.stdout)
            self.assertIn(b"row00", result.stderr)

    def test_a_missing_file_loses_its_keys_alone(self):
        self.collected.unlink()
        self.report("verify", "db", status=1)
        self.assertEqual(len(self.repair(1)), 18)

    def test_an_unsynced_batch_without_its_value_hides_no_synced_one(self):
        self.make("logged-values", "torn")
        self.kvtool("repair", "torn", "--out", "whole")
        self.assertEqual(self.contents("whole"), {b"large": b"v" * 10_000, b"small": b"v"})
        next(self.home.glob("torn/*.blob")).write_bytes(b"")
        (loss,) = self.report("repair", "torn", "--out", "saved", status=1)["lost"]
        self.assertEqual(as_bytes(loss["first_key"]), b"large")
        self.assertEqual(self.contents("saved"), {b"large": b"synced", b"small": b"synced"})

    def test_a_batch_that_may_be_durable_loses_only_its_missing_value(self):
        for name, syncs in ("synced", 1), ("unlisted", 0):
            self.make("logged-values", name, syncs)
            next(self.home.glob(name + "/*.blob")).unlink()
            if not syncs:
                (self.home / name / "MANIFEST").unlink()
            self.report("repair", name, "--out", name + "-saved", status=1)
            self.assertEqual(self.contents(name + "-saved"), {b"small": b"v"})

    def test_verify_and_repair_take_more_files_than_there_are_descriptors(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

        for name in map(str, range(20)):
            self.kvtool("family", "create", "db", name)
            self.kvtool("put", "db", "key", name * 5000, "--family", name)
        self.assertGreater(len(list((self.home / "db").iterdir())), 40)
        self.kvtool("verify", "db", preexec_fn=limit)
        self.kvtool("repair", "db", "--out", "saved", preexec_fn=limit)
        for family in "default", "19":
            self.assertEqual(*(self.contents(db, "--family", family) for db in ("saved", "db")))

    def test_a_synced_value_whose_file_is_missing_is_damage_and_no_writers_doing(self):
        self.make("logged-values", "synced", 1)
        next(self.home.glob("synced/*.blob")).unlink()
        (damage,) = self.report("verify", "synced", status=1)["damage"]
        self.assertRegex(damage["problem"], "blob is missing")
        self.assert_fails(["get", "synced", "small"], 1, "blob is missing")

    def test_repair_needs_no_key_list_of_a_collected_file(self):
        noise = random.Random(2)
        for number in range(12):
            size = (1100, 40_000, 100_000)[number % 3]
            self.rows[b"%02d" % (number * 5 % 12)] = noise.randbytes(size).hex().encode()
        self.load_and_collect(b"01", b"10")
        collected = max(self.home.glob("db/*.blob"), key=lambda file: file.stat().st_size)
        collected.write_bytes(collected.read_bytes()[:-512] + bytes(512))
        self.assertEqual(self.repair(0), [])

    def test_repair_needs_neither_the_end_of_a_file_nor_the_manifest(self):
        self.collected.write_bytes(self.collected.read_bytes()[:-65])
        self.report("verify", "db", status=1)
        self.assertEqual(self.repair(0), [])
        (self.home / "db/MANIFEST").unlink()
        self.assertEqual(self.repair(1), [])
