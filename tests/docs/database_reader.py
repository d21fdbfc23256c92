"""Reads a whole database knowing only docs/formats.md: its manifest, edit log, logs and tables.

Keep it apart from siftdb's source: when the format changes, change the page and follow that.
"""

import collections
import dataclasses
import pathlib
import struct
from collections.abc import Iterator
from typing import NamedTuple

from table_reader import Entry, Fields, Table, as_ingested, open_envelope, require, xxh3
from value_file_reader import Reference, ValueFile, read_record

LOG_HEADER_BYTES = 28
EVENT, BATCH, SYNC_MARK, LINK = range(4)
DELETION, RANGE_DELETION = 0, 4
OPERANDS, EXPIRING, REFERENCES = (2, 6), (3, 6, 7), (5, 7)


class Record(NamedTuple):
    type: int
    synced: int
    number: int
    body: bytes
    end: int


class Event(NamedTuple):
    sequence: int
    kind: int
    family: int
    sequence_count: int
    name: bytes


class ListedTable(NamedTuple):
    level: int
    number: int
    size: int
    id: int
    ingested_as: int
    deadline_ms: int
    epoch: int
    first_key: bytes = b""
    last_key: bytes | None = None


@dataclasses.dataclass
class Family:
    name: bytes = b""
    settings: dict[str, object] = dataclasses.field(default_factory=dict)
    merge_operator: bytes = b""
    flushed_sequence: int = 0
    tables: dict[int, ListedTable] = dataclasses.field(default_factory=dict)
    large_value_size: int | None = None
    value_files: dict[int, tuple[int, int]] = dataclasses.field(default_factory=dict)  # size, id
    logged: list[tuple[bytes, Entry]] = dataclasses.field(default_factory=list)  # oldest first

    def read_settings(self, fields: Fields) -> None:
        found = self.settings = {"write_buffer_size": fields.varint()}
        found["filter_bits"], found["filter_rate"], found["filter_kind"] = fields.fixed("ddB")
        found["prefix_length"], found["delimiter"] = fields.varint(), fields.string()
        found["codec"], found["last_level_codec"] = fields.fixed("BB")
        found["time_to_live_ms"] = fields.varint()
        self.merge_operator = fields.string()

    def merge(self, parts: list[bytes]) -> bytes:
        """`parts` are a value, if there is one, and then operands."""
        if self.merge_operator == b"siftdb.counter":
            return b"%d" % sum(map(int, parts))
        require(self.merge_operator.startswith(b"siftdb.append:"), "an unknown merge operator")
        return self.merge_operator.partition(b":")[2].join(parts)


def has_more(fields: Fields) -> bool:
    return fields.tell() < len(fields.getvalue())


def record_at(log: bytes, log_id: int, offset: int) -> Record | None:
    """None unless an intact record starts there."""
    fields = Fields(log)
    fields.seek(offset)
    try:
        head_check, body_check = fields.fixed("II")
        size_and_type, synced, number = fields.varints(3)
    except (struct.error, ValueError):
        return None
    start, seed = fields.tell(), (log_id + offset) % 2**64
    if size_and_type == 0 or xxh3(log[offset + 4 : start], seed) % 2**32 != head_check:
        return None
    end = start + size_and_type // 4
    if end > len(log) or xxh3(log[start:end], seed) % 2**32 != body_check:
        return None
    return Record(size_and_type % 4, synced, number, log[start:end], end)


def read_log(log: bytes, log_id: int, sealed_size: int = 0) -> list[Record]:
    """The records up to a torn tail."""
    _, header = open_envelope(log[:LOG_HEADER_BYTES], b"siftdb.l")
    require(header.fixed("Q") == (log_id,), "another log than the one listed")
    records, end = [], LOG_HEADER_BYTES
    while record := record_at(log, log_id, end):
        records.append(record)
        end = record.end
    later = (record_at(log, log_id, offset) for offset in range(end, len(log.rstrip(b"\0"))))
    claims = [sealed_size, *(record.synced for record in later if record)]
    require(max(claims) <= end, "synced records are damaged")
    return records


def read_changes(record: Record) -> Iterator[tuple[int, bytes, Entry]]:
    """Each with its family and key."""
    fields, sequence = Fields(record.body), record.number
    while has_more(fields):
        family, kind = divmod(fields.varint(), 8)
        key = fields.string()
        value = Fields(b"" if kind == DELETION else fields.string())
        (deadline_ms,) = value.fixed("Q") if kind in EXPIRING else (None,)
        yield family, key, Entry(sequence, kind, value.read(), deadline_ms)
        sequence += 1


class Database:
    """Opening reads the manifest and the logs."""

    def __init__(self, path: pathlib.Path) -> None:
        self._path = path
        self.logs: dict[int, tuple[int, int]] = {}  # by file number: id and sealed size
        self.families: dict[int, Family] = {}
        self.events: list[Event] = []
        self.appended_edits = self.removed_value_files = 0
        self.version, manifest = open_envelope((path / "MANIFEST").read_bytes(), b"siftdb.m")
        (self.id,) = manifest.fixed("I")
        if self.version == 1:
            self._read_version_1(manifest)
        else:
            self._read_version_2(manifest)
        self._replay_logs()

    def table(self, listed: ListedTable) -> Table:
        contents = self._file(listed.number, "sst")
        table = Table(contents)
        require((len(contents), table.id) == (listed.size, listed.id), "another table")
        require(listed.last_key in (None, table.properties["largest_key"]), "another last key")
        return table

    def contents(self, family: Family, now_ms: int) -> dict[bytes, bytes]:
        """What a reader sees at that time, in key order."""
        rows = collections.defaultdict(list)
        ranges = []
        for key, entry in self._entries(family):
            if entry.kind == RANGE_DELETION:
                ranges.append((key, entry.value, entry.sequence))
            else:
                rows[key].append(entry)

        found = {}
        for key, entries in sorted(rows.items()):
            deleted_at = max((at for begin, end, at in ranges if begin <= key < end), default=0)
            parts: list[bytes] = []
            for entry in entries:
                has_expired = entry.deadline_ms is not None and entry.deadline_ms <= now_ms
                if entry.kind == DELETION or has_expired or entry.sequence < deleted_at:
                    break
                is_reference = entry.kind in REFERENCES
                parts.insert(0, self._follow(family, key, entry) if is_reference else entry.value)
                if entry.kind not in OPERANDS:
                    break
            if parts:
                found[key] = family.merge(parts) if entries[0].kind in OPERANDS else parts[0]
        return found

    def value_files(self, family: Family) -> list[ValueFile]:
        listed = family.value_files.items()
        return [ValueFile(self._file(number, "blob"), *identity) for number, identity in listed]

    def _follow(self, family: Family, key: bytes, entry: Entry) -> bytes:
        reference = Reference.read(Fields(entry.value))
        if entry.sequence > family.flushed_sequence:
            records = self._file(reference.origin, "blob")
            return read_record(records, reference.offset, key, reference)
        (file,) = (file for file in self.value_files(family) if reference.origin in file.origins)
        return file.read(key, reference)

    def _entries(self, family: Family) -> Iterator[tuple[bytes, Entry]]:
        """Those of each key come newest first."""
        yield from reversed(family.logged)
        for listed in sorted(family.tables.values(), key=lambda table: (table.level, -table.epoch)):
            table = self.table(listed)
            for block in range(len(table.blocks)):
                for key, entries in table.rows(block).items():
                    for entry in entries if key >= listed.first_key else []:
                        stamp = listed.ingested_as, listed.deadline_ms or None
                        yield key, as_ingested(entry, *stamp) if listed.ingested_as else entry

    def _file(self, number: int, ending: str) -> bytes:
        return (self._path / f"{number:06d}-{self.id:08x}.{ending}").read_bytes()

    def _read_version_1(self, manifest: Fields) -> None:
        self.next_file_number = manifest.varint()
        (self.next_family_id,) = manifest.fixed("I")
        self.last_event_sequence = self.last_logged_event = manifest.varint()
        for _ in range(manifest.varint()):
            number = manifest.varint()
            self.logs[number] = manifest.fixed("Q")[0], manifest.varint()
        for _ in range(manifest.varint()):
            (family_id,) = manifest.fixed("I")
            family = self.families[family_id] = Family(manifest.string())
            family.read_settings(manifest)
            family.flushed_sequence = manifest.varint()
            for left in range(manifest.varint(), 0, -1):
                (level,), (number, size) = manifest.fixed("B"), manifest.varints(2)
                (table_id,), ingested_as = manifest.fixed("Q"), manifest.varint()
                epoch = left if level == 0 else 0
                family.tables[number] = ListedTable(
                    level, number, size, table_id, ingested_as, 0, epoch
                )
        manifest.end()

    def _read_version_2(self, manifest: Fields) -> None:
        number = manifest.varint()
        records = read_log(self._file(number, "edits"), *manifest.fixed("Q")) if number else []
        self._apply_edit(manifest)
        for record in records:
            if record.type == BATCH:
                self._apply_edit(Fields(record.body))
                self.appended_edits += 1

    def _apply_edit(self, edit: Fields) -> None:
        family_id, added = -1, []
        for _ in range(edit.varint()):
            field_type, field = edit.varint(), Fields(edit.string())
            match field_type:
                case 1:
                    self.next_file_number, self.next_family_id = field.varints(2)
                    self.last_sequence, self.last_event_sequence = field.varints(2)
                    rest = field.read()
                    self.last_logged_event = (
                        Fields(rest).varint() if rest else self.last_event_sequence
                    )
                case 2:
                    self.clock = field.varints(3)
                case 3:
                    number = field.varint()
                    self.logs[number] = field.varint(), field.varint()
                case 5:
                    del self.logs[field.varint()]
                case 7:
                    family_id = field.varint()
                case 9:
                    self.families[family_id] = Family(field.read())
                case 11:
                    self.families[family_id].read_settings(field)
                case 12:
                    self.families[family_id].large_value_size = field.varint()
                case 13:
                    self.families[family_id].flushed_sequence = field.varint()
                case 15:
                    del self.families[family_id].tables[field.varint()]
                case 17:
                    table = ListedTable(*field.varints(7))
                    if has_more(field):
                        table = table._replace(first_key=field.string(), last_key=field.string())
                    added.append((self.families[family_id], table))
                case 19:
                    del self.families[family_id]
                case 21:
                    number = field.varint()
                    self.families[family_id].value_files[number] = field.varint(), field.varint()
                case 23:
                    del self.families[family_id].value_files[field.varint()]
                    self.removed_value_files += 1
                case 25 | 27 | 29:  # for the change feed, and no part of the contents
                    field.read()
                case _:
                    require(field_type % 2 == 0, "a field of an unknown type")
                    field.read()
            field.end()
        edit.end()
        for family, table in added:
            family.tables[table.number] = table

    def _replay_logs(self) -> None:
        reached = None
        for number, (log_id, sealed_size) in sorted(self.logs.items()):
            records = read_log(self._file(number, "wal"), log_id, sealed_size)
            for record in records:
                if record.type == LINK and reached not in (None, record.number):
                    require(Fields(record.body).varint() <= reached, "synced records are missing")
                    return
                if record.type == EVENT:
                    self._take_event(record)
                if record.type == BATCH:
                    self._take_batch(record)
            reached = records[-1].end if records else LOG_HEADER_BYTES

    def _take_event(self, record: Record) -> None:
        fields = Fields(record.body)
        kind, family = fields.fixed("BI")
        event = Event(record.number, kind, family, fields.varint(), fields.string())
        fields.end()
        require(kind in (1, 2, 3), "an event of an unknown kind")
        if event.sequence <= self.last_logged_event:
            self.events.append(event)

    def _take_batch(self, record: Record) -> None:
        for family_id, key, entry in read_changes(record):
            require(family_id < self.next_family_id, "a change to a family that never was")
            family = self.families.get(family_id)
            if family and entry.sequence > family.flushed_sequence:
                family.logged.append((key, entry))
