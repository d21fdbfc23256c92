"""kvtool's family commands, and times to live."""

import time

from programs import ProgramTest, json_lines

HOUR_MS = 3_600_000


class FamilyTest(ProgramTest):
    def families(self):
        rows = self.report("family", "list", "db")["families"]
        return {row["name"]: (row["compression"], row["time_to_live_ms"]) for row in rows}

    def test_create_set_and_drop(self):
        self.kvtool("family", "create", "db", "cache", "--ttl", "1h30m", "--compression", "zstd")
        self.assertEqual(
            self.families(), {"default": ("snappy", None), "cache": ("zstd", 1.5 * HOUR_MS)}
        )
        self.kvtool("family", "set", "db", "cache", "--compression", "none")
        self.kvtool("family", "set", "db", "default", "--ttl", "7d")
        self.kvtool("put", "db", "k", "v", "--family", "cache")
        self.assertEqual(
            self.families(),
            {"default": ("snappy", 168 * HOUR_MS), "cache": ("none", 1.5 * HOUR_MS)},
        )
        self.kvtool("family", "set", "db", "default", "--ttl", "forever")
        self.kvtool("family", "drop", "db", "cache")
        self.assertEqual(self.families(), {"default": ("snappy", None)})

    def test_set_keeps_what_it_does_not_name(self):
        self.make("layers")
        self.kvtool("refilter", "db", "--family", "own", "--kind", "ribbon")
        for family in ("lists", "own"):
            before = self.report("inspect", "db", "--family", family)["settings"]
            self.kvtool("family", "set", "db", family, "--ttl", "2s")
            after = self.report("inspect", "db", "--family", family)["settings"]
            self.assertEqual(after, {**before, "time_to_live_ms": 2000})

    def test_refilter_keeps_what_it_does_not_name_and_takes_a_default_that_it_does(self):
        self.kvtool("put", "db", "k", "v")
        for options, expected in [
            ("--kind ribbon --fpr 0.001", ("ribbon", None, 0.001)),
            ("", ("ribbon", None, 0.001)),
            ("--kind bloom", ("bloom", None, 0.001)),
            ("--bits 10", ("bloom", 10, None)),
            ("--kind auto", ("auto", 10, None)),
        ]:
            self.kvtool("refilter", "db", *options.split())
            settings = self.report("inspect", "db")["settings"]
            names = ("filter_kind", "filter_bits_per_key", "filter_rate")
            self.assertEqual(tuple(settings[name] for name in names), expected)

    def test_a_mistyped_name_makes_nothing_and_the_nearest_is_suggested(self):
        for name in ("users", "sessions"):
            self.kvtool("family", "create", "db", name)
        self.write("a.csv", b"a,b\n")
        for line in (
            "put {} k v --family",
            "load {} a.csv --family",
            "family drop {}",
            "family set {} --ttl 1s",
        ):
            self.assert_fails([*line.format("db").split(), "Sesions"], 2, 'did you mean "sessions"')
            self.assert_fails([*line.format("new").split(), "users"], 2, "no database")
        self.assertEqual(list(self.families()), ["default", "users", "sessions"])
        self.assertFalse((self.home / "new").exists())

    def test_mistakes_change_nothing(self):
        self.kvtool("family", "create", "db", "f")
        for line, complaint in [
            ("create db f --ttl 1s", "already a family"),
            ("create new default", "already a family"),
            ("create new " + "f" * 256, "1 to 255 bytes"),
            ("create new f --compression lz4", "one of none, snappy, zstd"),
            ("set db f", "--compression, --ttl"),
            ("drop db default", "default"),
            *(
                (f"set db f --ttl={life}", "--ttl takes")
                for life in ("60", "0s", "-1s", "1us", "d", "1h1d", "")
            ),
        ]:
            self.assert_fails(["family", *line.split()], 2, complaint)
        self.assertEqual(self.families(), {"default": ("snappy", None), "f": ("snappy", None)})
        self.assertFalse((self.home / "new").exists())

    def test_a_family_whose_table_is_lost_stops_no_other_and_can_be_dropped(self):
        self.kvtool("family", "create", "db", "f")
        self.kvtool("load", "db", self.write("a.csv", b"a,b"), "--family", "f")
        (table,) = self.home.glob("db/*.sst")
        table.unlink()
        self.kvtool("put", "db", "k", "v")
        for line in ("get db a --family f", "dump db --all-families", "checkpoint db copy"):
            self.assert_fails(line.split(), 1, f'{table.name}.*family "f" is unreadable')
        self.kvtool("family", "drop", "db", "f")
        self.kvtool("verify", "db")
        self.assertEqual(self.contents(), {b"k": b"v"})

    def test_a_put_may_have_its_own_time_to_live(self):
        self.kvtool("family", "create", "db", "f", "--ttl", "1h")
        start = int(time.time() * 1000)
        for key, options in [("a", []), ("b", ["--ttl", "2h"]), ("c", ["--ttl", "forever"])]:
            self.kvtool("put", "db", key, "", "--family", "f", *options)
        a, b, c = (
            row["expires_at_ms"] for row in json_lines(self.kvtool("dump", "db", "--family", "f"))
        )
        self.assertEqual(((a - start) // HOUR_MS, (b - start) // HOUR_MS, c), (1, 2, None))
