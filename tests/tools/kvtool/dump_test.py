"""That kvtool's dump and load carry deadlines and families, or stop."""

import json

from programs import ProgramTest, flip_bits, json_lines

FAR = 2**63 - 2


class DumpTest(ProgramTest):
    def load(self, database, rows, *options):
        lines = "".join(json.dumps(row) + "\n" for row in rows).encode()
        return self.run_program(
            "KVTOOL", "load", database, "-", *options, input=lines, status=(0, 2)
        )

    def test_families_and_deadlines_come_back(self):
        self.make("layers")
        self.kvtool("family", "drop", "db", "own")
        self.kvtool("family", "create", "db", b"empty \xff", "--ttl", "1s")
        self.kvtool("family", "set", "db", "default", "--ttl", "9h")
        self.kvtool("put", "db", "stays", "", "--family", "cache", "--ttl", "forever")
        for copy, options in [("plain", []), ("hex", ["--hex"])]:
            dumped = self.kvtool("dump", "db", "--all-families", *options)
            for _ in ("new", "existing"):
                self.kvtool("load", copy, "-", "--memory", "4MiB", *options, input=dumped)
                self.assertTrue(self.kvtool("dump", copy, "--all-families", *options) == dumped)
        rows = json_lines(self.kvtool("dump", "plain", "--all-families"))
        self.assertIn({"family": "cache", "time_to_live_ms": 3_600_000_000}, rows)
        self.assertIn({"family": "cache", "key": "stays", "value": "", "expires_at_ms": None}, rows)
        self.assertIn({"family": "lists", "key": "list", "value": "a,b"}, rows)
        self.assertGreater(
            next(row for row in rows if row.get("key") == "fresh")["expires_at_ms"], 10**12
        )

    def test_what_never_expired_takes_on_no_time_to_live(self):
        self.kvtool("put", "db", "k", "v")
        self.kvtool("put", "copy", "k", "old")
        self.kvtool("family", "set", "copy", "default", "--ttl", "1h")
        self.kvtool("load", "copy", "-", input=self.kvtool("dump", "db", "--all-families"))
        rows = json_lines(self.kvtool("dump", "copy"))
        self.assertEqual(rows, [{"key": "k", "value": "v", "expires_at_ms": None}])

    def test_a_deadline_in_seconds_deletes_nothing(self):
        self.kvtool("put", "db", "k", "v")
        rows = [{"key": "k", "value": "new", "expires_at_ms": 1_900_000_000}]
        self.assertRegex(self.load("db", rows).stderr, b"line 1: .*like seconds")
        self.assertEqual(self.contents(), {b"k": b"v"})
        self.load("db", rows, "--exact")
        self.assertEqual(self.contents(), {})

    def test_other_families_stop_it(self):
        self.kvtool("family", "create", "db", "f")
        self.kvtool("put", "db", "k", "v")
        for name in ("jsonl", "csv", "tsv", "ldb"):
            self.assert_fails(["dump", "db", "--format", name], 2, '"f".*--family.*--all-families')
        self.assert_fails(["dump", "db", "--format=csv", "--all-families"], 2, "is for jsonl")
        self.assertEqual(
            self.kvtool("dump", "db", "--family", "default"), b'{"key":"k","value":"v"}\n'
        )

    def test_a_deadline_stops_the_other_formats_before_any_output(self):
        self.kvtool("put", "db", "a", "1")
        self.kvtool("put", "db", "b", "2", "--ttl", "1h")
        for name in ("csv", "tsv", "ldb"):
            self.assert_fails(
                ["dump", "db", "--format", name], 2, 'deadline.*"b".*--drop-deadlines'
            )
            self.kvtool("dump", "db", "--format", name, "--to", "b")
        for name in ("jsonl", "csv", "tsv", "ldb"):
            dumped = self.kvtool("dump", "db", "--format", name, "--drop-deadlines")
            self.kvtool("load", name, "-", "--format", name, input=dumped)
            self.assertEqual(json_lines(self.kvtool("dump", name))[1], {"key": "b", "value": "2"})

    def test_a_merged_value_is_carried_only_if_it_expires_at_once(self):
        self.make("expiring-operands", "whole", 0)
        (row,) = json_lines(self.kvtool("dump", "whole"))
        self.assertEqual((row["value"], row["expires_at_ms"] > 10**12), ("a,b", True))
        self.make("expiring-operands", "parts", 1)
        self.assert_fails(["dump", "parts"], 2, '"parts".*different times.*--drop-deadlines')
        self.assertEqual(len(json_lines(self.kvtool("dump", "parts", "--drop-deadlines"))), 2)

    def test_the_last_row_wins_and_one_that_has_expired_deletes(self):
        self.kvtool("put", "db", "gone", "old")
        rows = [
            {"key": "far", "value": "first"},
            {"key": "far", "value": "last", "expires_at_ms": FAR},
            {"key": "gone", "value": "late", "expires_at_ms": 1},
            {"key": "kept", "value": "first", "expires_at_ms": 1},
            {"key": "kept", "value": "last"},
        ]
        self.assertEqual(json.loads(self.load("db", rows, "--json").stdout)["keys"], 3)
        self.assertEqual(json_lines(self.kvtool("dump", "db")), [rows[1], rows[4]])

    def test_a_bad_line_stores_nothing(self):
        self.kvtool("family", "create", "db", "users")
        good = [{"family": "new", "time_to_live_ms": None}, {"key": "k", "value": "v"}]
        for extra, complaint in [
            ({"family": "user"}, 'did you mean "users"'),
            ({"family": ""}, "line 3: the family is"),
            ({"family": None}, "line 3: the family is"),
            *(({"expires_at_ms": bad}, "line 3: expires_at_ms") for bad in (-1, 1.5, "5", 2**63)),
        ]:
            for database in ("db", "fresh"):
                self.assertEqual(
                    self.load(database, [*good, {"key": "a", "value": "b", **extra}]).returncode, 2
                )
            self.assertRegex(
                self.load("db", [*good, {**good[1], **extra}]).stderr.decode(), complaint
            )
        self.assertIn(b"leave out --family", self.load("db", good, "--family", "users").stderr)
        self.assertEqual(
            [row["family"] for row in json_lines(self.kvtool("dump", "db", "--all-families"))],
            ["default", "users"],
        )
        self.assertFalse((self.home / "fresh").exists())

    def test_named_members_leave_the_others_as_data(self):
        row = {"id": "k", "family": "Smith", "expires_at_ms": 1}
        self.load("db", [row], "--key", "id")
        self.assertEqual(json.loads(self.contents()[b"k"]), row)

    def test_a_dump_that_damage_ends_does_not_load(self):
        table = self.make_database()
        flip_bits(table, self.report("inspect", table, "--blocks")["blocks"][9]["offset"])
        part = self.run_program("KVTOOL", "dump", "db", status=1).stdout
        self.assertIn(b"row0000", part)
        self.assert_fails(["load", "new", "-"], 2, "not JSON", input=part)
