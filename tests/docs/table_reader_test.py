"""A reader that knows only the format's pages agrees with kvtool about every table."""

import random

import pages
from programs import ProgramTest, as_bytes, json_lines
from table_reader import Damaged, Entry, Table

GOLDEN = pages.ROOT / "tests/golden/data"
NONE, SNAPPY, ZSTANDARD = range(3)
KINDS = {0: "delete", 1: "put", 2: "merge", 3: "put", 4: "delete-range", 6: "merge"}


def every_row(table):
    return {key: row for i in range(len(table.blocks)) for key, row in table.rows(i).items()}


def prefix_of(key, table):
    """None if the key has no prefix."""
    if table.prefix_delimiter:
        head, delimiter, _ = key.partition(table.prefix_delimiter)
        return head + delimiter if delimiter else None
    return key[: table.prefix_length] if len(key) >= table.prefix_length else None


class GoldenTablesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        paths = [*GOLDEN.glob("**/table.sst"), *GOLDEN.glob("**/closed/*.sst")]
        self.tables = {path: Table(path.read_bytes()) for path in paths}

    def test_it_finds_every_entry_that_kvtool_dumps(self):
        for path, table in self.tables.items():
            dumped = {}
            for line in json_lines(self.kvtool("dump", path, "--json")):
                value = as_bytes(line["value"])
                entry = line["sequence"], line["kind"], value, line["expires_at_ms"]
                dumped.setdefault(as_bytes(line["key"]), []).append(Entry(*entry))
            self.assertEqual(list(every_row(table)), list(dumped), path)
            for key, entries in dumped.items():
                found = [entry._replace(kind=KINDS[entry.kind]) for entry in table.find(key)]
                self.assertEqual(found, entries, path)
        codecs = set().union(*(table.codecs for table in self.tables.values()))
        self.assertEqual(codecs, {NONE, SNAPPY, ZSTANDARD})

    def test_the_properties_describe_the_rows(self):
        for path, table in self.tables.items():
            rows = every_row(table)
            entries = [entry for row in rows.values() for entry in row]
            deadlines = sum(entry.deadline_ms is not None for entry in entries)
            is_ribbon = self.report("inspect", path)["filter"]["kind"] == "ribbon"
            expected = {
                "keys": len(rows),
                "entries": len(entries),
                "deletions": sum(entry.kind == 0 for entry in entries),
                "key_bytes": sum(map(len, rows)),
                "value_bytes": sum(len(entry.value) for entry in entries) + 8 * deadlines,
                "smallest_sequence": min(entry.sequence for entry in entries),
                "largest_sequence": max(entry.sequence for entry in entries),
                "smallest_key": min(rows),
                "largest_key": max(rows),
                "filter_kind": 2 if is_ribbon else 1,
            }
            self.assertEqual({name: table.properties[name] for name in expected}, expected, path)
            self.assertEqual(table.properties["stale_time"] is not None, deadlines > 0, path)

    def test_prefix_filters_hold_the_prefixes_and_little_else(self):
        tables = [table for table in self.tables.values() if table.may_contain_prefix]
        self.assertEqual({bool(table.prefix_delimiter) for table in tables}, {False, True})
        for table in tables:
            prefixes = {prefix_of(key, table) for key in every_row(table)} - {None}
            self.assertTrue(prefixes and all(map(table.may_contain_prefix, prefixes)))
            self.assertLess(sum(table.may_contain_prefix(b"%d" % i) for i in range(200)), 20)


class FreshTablesTest(ProgramTest):
    def load(self, records):
        rows = "".join(f"{key.hex()},{value.hex()}\n" for key, value in records.items())
        self.kvtool("load", "db", self.write("rows.csv", rows.encode()), "--hex")

    def table_bytes(self):
        (path,) = self.home.glob("db/*.sst")
        return path.read_bytes()

    def assert_reads(self, records, codec):
        self.load(records)
        table = Table(self.table_bytes())
        table.codecs.clear()  # only those of the data blocks count
        for key, value in records.items():
            self.assertEqual([entry.value for entry in table.find(key)], [value])
        self.assertEqual(table.codecs, {codec})
        self.assertGreater(len(table.blocks), 30)
        table.may_contain = None  # so that absent keys reach the index
        for key in b"", b"\xff" * 20, *(key + b"\0" for key in records):
            self.assertEqual(table.find(key), [])

    def test_compressed_blocks(self):
        self.assert_reads({b"key/%05d" % i: b"%d," % i * 20 for i in range(2000)}, SNAPPY)

    def test_uncompressed_blocks_with_binary_keys(self):
        noise = random.Random(1).randbytes
        self.assert_reads({noise(4 + i % 9): noise(i % 300) for i in range(2000)}, NONE)

    def false_positives(self, keys):
        listing = self.write("keys", b"\n".join(keys))
        probed = self.report("probe", "db", listing, "--format", "lines")
        return probed["with_filters"]["false_positives"]

    def test_filters_pass_exactly_the_absent_keys_that_siftdb_passes(self):
        self.compare_filters(2000, [("bloom", bits) for bits in (1, 4, 10, 16, 30)] + [("ribbon", 4.5)])

    def test_so_does_a_fuse_filter(self):
        self.compare_filters(30000, [("auto", 10), ("auto", 12.5)])
        self.assertEqual(Table(self.table_bytes()).properties["filter_kind"], 6)

    def compare_filters(self, key_count, settings):
        present = [b"%05d" % i for i in range(0, 2 * key_count + 1, 2)]
        absent = [b"%05d" % i for i in range(1, 2 * key_count + 1, 2)]
        self.load(dict.fromkeys(present, b""))
        for kind, bits in settings:
            with self.subTest(kind=kind, bits=bits):
                self.kvtool("refilter", "db", "--kind", kind, "--bits", str(bits))
                table = Table(self.table_bytes())
                self.assertTrue(all(map(table.may_contain, present)))
                passed = set(filter(table.may_contain, absent))
                # As many in all, and none among the rest: so the very same keys.
                self.assertEqual(self.false_positives(absent), len(passed))
                self.assertEqual(self.false_positives(set(absent) - passed), 0)

    def test_a_flipped_bit_in_any_byte_is_detected(self):
        self.load({b"%03d" % i: b"value " * 30 for i in range(60)})
        intact = self.table_bytes()
        self.assertEqual(len(every_row(Table(intact))), 60)
        for offset in range(len(intact)):
            damaged = bytearray(intact)
            damaged[offset] ^= 1 << offset % 8
            with self.assertRaisesRegex(Damaged, "checksum", msg=offset):
                every_row(Table(bytes(damaged)))
