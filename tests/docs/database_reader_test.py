"""A reader that knows only the format's pages reads the golden databases of both versions."""

import collections
import shutil
import time

import pages
from database_reader import Database
from programs import ProgramTest, flip_bits
from table_reader import NEVER, Damaged, xxh3

GOLDEN = pages.ROOT / "tests/golden/data"
DATABASES = "closed", "crashed", "layered"
YEAR_MS = 31_556_952_000
WRITTEN_MS = 1_577_836_800_000  # by the clock that version 2 was given


def by_name(database):
    return {family.name: family for family in database.families.values()}


def all_contents(database, now_ms):
    return {name: database.contents(family, now_ms) for name, family in by_name(database).items()}


class GoldenDatabasesTest(ProgramTest):
    def copy(self, name):
        shutil.rmtree(self.home / "db", ignore_errors=True)
        return shutil.copytree(GOLDEN / name, self.home / "db")

    def assert_agrees_with_kvtool(self, database):
        for name, rows in all_contents(database, time.time() * 1000).items():
            if b"\0" not in name:  # which no argument can hold
                self.assertEqual(rows, self.contents("db", "--family", name), name)
                self.assertTrue(rows, name)

    def test_it_finds_what_kvtool_scans_before_and_after_a_writer(self):
        for name in *DATABASES, *(f"v2/{name}" for name in (*DATABASES, "sets", "values", "full")):
            with self.subTest(name):
                path = self.copy(name)
                self.assertEqual(Database(path).version, 2 if name.startswith("v2") else 1)
                self.assert_agrees_with_kvtool(Database(path))
                self.kvtool("put", "db", "new", "value")
                self.assertEqual(Database(path).version, 2)
                self.assert_agrees_with_kvtool(Database(path))

    def test_the_same_writes_gave_the_same_in_both_versions(self):
        for name in DATABASES:
            old, new = Database(GOLDEN / name), Database(GOLDEN / "v2" / name)
            for now_ms in WRITTEN_MS, WRITTEN_MS + 75 * YEAR_MS:
                self.assertEqual(all_contents(old, now_ms), all_contents(new, now_ms), name)
            for family in old.families.values():
                self.assertEqual(family.settings, by_name(new)[family.name].settings)

    def test_only_version_2_lets_ingested_keys_expire(self):
        deadline_ms = WRITTEN_MS + 100 * YEAR_MS
        new, old = Database(GOLDEN / "v2/layered"), Database(GOLDEN / "layered")
        self.assertIn(b"row/010", all_contents(new, deadline_ms - 1)[b"timed"])
        self.assertEqual(all_contents(new, deadline_ms)[b"timed"], {})
        self.assertIn(b"row/010", all_contents(old, NEVER - 1)[b"timed"])

    def test_version_2_shows_all_that_is_new_in_it(self):
        self.assertEqual(Database(GOLDEN / "v2/closed").appended_edits, 0)
        database = Database(GOLDEN / "v2/layered")
        families = by_name(database)
        self.assertGreater(database.appended_edits, 10)
        events = [(event.kind, event.name, event.sequence_count) for event in database.events]
        self.assertEqual(events[-3:], [(3, b"dropped", 1), (2, b"late", 1), (1, b"late", 2)])

        trimmed = [
            listed.first_key
            for listed in families[b"overlap"].tables.values()
            if listed.first_key > database.table(listed).properties["smallest_key"]
        ]
        self.assertEqual(trimmed, [b"row/020"])
        tables = families[b"timed"].tables.values()
        runs = collections.Counter(table.epoch for table in tables if table.level == 0)
        self.assertEqual(max(runs.values()), 2)
        roles = {database.table(table).properties["role"] for table in tables if table.deadline_ms}
        self.assertEqual(roles, {1, 2})

    def test_the_sets_have_blocks_in_columns_and_two_tables_of_range_deletions(self):
        database = Database(GOLDEN / "v2/sets")
        listed = by_name(database)[b"default"].tables.values()
        self.assertEqual(sum(table.level == 255 for table in listed), 2)
        codecs = set()
        for table in map(database.table, listed):
            table.rows(len(table.blocks) - 1)
            codecs |= table.codecs
        self.assertLessEqual({5, 6}, codecs)

    def test_the_tables_account_for_the_value_files(self):
        database = Database(GOLDEN / "v2/values")
        family = by_name(database)[b"default"]
        self.assertEqual(family.large_value_size, 64)
        files = database.value_files(family)
        self.assertGreater(max(len(file.extents) for file in files), 1)
        referenced = collections.Counter()
        for table in map(database.table, family.tables.values()):
            referenced.update(table.references)
        stored = collections.Counter()
        for file in files:
            for key, reference in file.keys:
                self.assertEqual(len(file.read(key, reference)), reference.size)
                stored[reference.origin] += reference.stored_size
        self.assertEqual(referenced, stored)

    def test_the_full_disk_has_an_unlogged_event_a_fuse_filter_and_an_expiring_reference(self):
        database = Database(GOLDEN / "v2/full")
        family = by_name(database)[b"default"]
        self.assertGreater(database.last_event_sequence, database.last_logged_event)
        tables = map(database.table, family.tables.values())
        self.assertIn(6, {table.properties["filter_kind"] for table in tables})
        self.assertEqual([entry.kind for _, entry in family.logged], [7])
        self.assertGreater(database.removed_value_files, 0)

    def test_the_statistics_describe_the_rows(self):
        database = Database(GOLDEN / "v2/closed")
        sample_count = 0
        for family in database.families.values():
            for table in map(database.table, family.tables.values()):
                blocks = [table.rows(number) for number in range(len(table.blocks))]
                entries = [entry for rows in blocks for row in rows.values() for entry in row]
                operands = sum(entry.kind in (2, 6) for entry in entries)
                self.assertEqual(table.statistics["operands"], operands)
                if table.properties["role"] != 2:
                    first = min(entry.deadline_ms or NEVER for entry in entries)
                    self.assertEqual(table.statistics["first_deadline"], first)
                for sample in table.statistics["samples"]:
                    rows = blocks[sample.block]
                    (key,) = (key for key in rows if xxh3(key) == sample.hash)
                    self.assertGreater(sample.weight, len(key) + len(rows[key][0].value))
                    sample_count += 1
        self.assertGreater(sample_count, 20)

    def test_it_tells_damage_from_a_torn_tail_as_kvtool_does(self):
        (edits,) = self.copy("v2/layered").glob("*.edits")
        written = edits.read_bytes().rstrip(b"\0")
        edits.write_bytes(written[:-3])
        self.assert_agrees_with_kvtool(Database(edits.parent))
        flip_bits(edits, len(written) // 2)
        with self.assertRaisesRegex(Damaged, "synced"):
            Database(edits.parent)
        refusal = self.run_program("KVTOOL", "scan", "db", status=tuple(range(1, 10)))
        self.assertIn(b".edits", refusal.stderr)
