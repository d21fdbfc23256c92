"""Reads tables knowing only docs/formats.md and docs/filter-formats.md, to show that they suffice.

Keep it apart from siftdb's source: when the format changes, change the page and follow that.
"""

import bisect
import collections
import ctypes
import io
import struct

import snappy
from xxhash import xxh3_64_intdigest as xxh3

import pages

FOOTER_BYTES = 76
IN_COLUMNS = 4
PREFIX_FILTER = 1
INGESTED_COPY = 2
NEVER = 2**63 - 1

# The filters' page gives its probes as code.
FILTERS = {}
exec("".join(text for *_, text in pages.blocks(pages.ROOT / "docs/filter-formats.md")), FILTERS)

Entry = collections.namedtuple("Entry", "sequence kind value deadline_ms")
Sample = collections.namedtuple("Sample", "hash block weight deadline_ms")


class Damaged(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise Damaged(complaint)


class Fields(io.BytesIO):
    """The types of the section "Notation"."""

    def fixed(self, types):
        return struct.unpack("<" + types, self.read(struct.calcsize("<" + types)))

    def varint(self):
        (byte,) = self.read(1)
        return byte if byte < 128 else byte - 128 + (self.varint() << 7)

    def varints(self, count):
        return [self.varint() for _ in range(count)]

    def string(self):
        return self.read(self.varint())

    def end(self):
        require(self.read() == b"", "bytes that the page does not account for")


def decompress_zstandard(frame):
    library = ctypes.CDLL("libzstd.so.1")
    library.ZSTD_getFrameContentSize.restype = library.ZSTD_decompress.restype = ctypes.c_size_t
    stored = frame, ctypes.c_size_t(len(frame))
    size = library.ZSTD_getFrameContentSize(*stored)
    contents = ctypes.create_string_buffer(size)
    require(library.ZSTD_decompress(contents, ctypes.c_size_t(size), *stored) == size, "Zstandard")
    return contents.raw


def from_columns(contents, height, width):
    start = len(contents) - height * width
    return contents[:start] + b"".join(contents[start + line :: height] for line in range(height))


def open_envelope(envelope, magic):
    require(xxh3(envelope[:-8]) == int.from_bytes(envelope[-8:], "little"), "envelope checksum")
    version, found_magic = struct.unpack("<I8s", envelope[-20:-8])
    require(version in (1, 2) and found_magic == magic, "version or magic")
    return version, Fields(envelope[:-20])


def read_filter(fields):
    """A function that tells whether a key may be present."""
    (kind,) = fields.fixed("B")
    may_contain = FILTERS[{1: "bloom", 2: "ribbon", 6: "fuse"}[kind]](fields)
    fields.end()
    return may_contain


def read_entries(row):
    entries, older_follows = [], True
    while older_follows:
        tag = row.varint()
        sequence, older_follows, kind = tag >> 4, tag & 8, tag & 7
        value = Fields(row.string() if older_follows else row.read())
        (deadline_ms,) = value.fixed("Q") if kind in (3, 6, 7) else (None,)
        entries.append(Entry(sequence, kind, value.read(), deadline_ms))
    return entries


def as_ingested(entry, sequence, deadline_ms):
    if entry.kind == 0:
        return entry._replace(sequence=sequence)
    return Entry(sequence, entry.kind | (0 if deadline_ms is None else 2), entry.value, deadline_ms)


def read_statistics(block):
    operands, first_deadline, count = block.varints(3)
    samples = [
        Sample(*block.fixed("Q"), *block.varints(2), block.varint() ^ NEVER) for _ in range(count)
    ]
    return {"operands": operands, "first_deadline": first_deadline ^ NEVER, "samples": samples}


def read_rows(block):
    """{key: its entries, newest first}"""
    count, row_size = block.varint(), None
    if count == 0:
        (row_size,), count = block.fixed("H"), block.varint()
    prefix, fingerprints = block.string(), block.read(count)
    starts = range(0, count * row_size, row_size) if row_size else block.fixed(f"{count}H")
    rows = block.read()
    found = {}
    for fingerprint, start, end in zip(fingerprints, starts, (*starts[1:], len(rows))):
        row = Fields(rows[start:end])
        key = prefix + row.string()
        require(fingerprint == xxh3(key) & 255, "fingerprint")
        found[key] = read_entries(row)
    return found


class Table:
    """Opening checks all but the data blocks, each of which is checked when it is first read."""

    def __init__(self, contents):
        self._contents = contents
        self._rows = {}
        self.codecs = set()
        self.version, footer = open_envelope(contents[-FOOTER_BYTES:], b"siftdb.t")
        filter_part, index_part, properties_part = (footer.fixed("QQ") for _ in range(3))
        (self.id,) = footer.fixed("Q")

        further = self._read_properties(self._block(*properties_part))
        self._read_index(self._block(*index_part))
        self.may_contain = read_filter(self._block(*filter_part)) if filter_part[1] else None
        self.may_contain_prefix = None
        for block_type, part in further.items():
            block = self._block(*part)
            if block_type % 2 == 0:
                continue
            require(block_type == PREFIX_FILTER, "a further block of an unknown type")
            self.prefix_length, self.prefix_delimiter = block.varint(), block.string()
            self.may_contain_prefix = read_filter(block)

        end = 0
        parts = *self.blocks, *further.values(), filter_part, index_part, properties_part
        for offset, size in parts:
            require(offset == end, "the parts do not lie end to end")
            end += size
        require(end == len(contents) - FOOTER_BYTES, "a gap before the footer")

    def find(self, key):
        """The key's entries, newest first."""
        if self.may_contain and not self.may_contain(key):
            return []
        number = bisect.bisect_left(self._separators, key)
        return self.rows(number).get(key, []) if number < len(self.blocks) else []

    def rows(self, number):
        if number not in self._rows:
            rows = read_rows(self._block(*self.blocks[number]))
            if self.properties["role"] == INGESTED_COPY:
                stamp = self.properties["largest_sequence"], self.properties["stale_time"]
                rows = {key: [as_ingested(only, *stamp)] for key, (only,) in rows.items()}
            self._rows[number] = rows
        return self._rows[number]

    def _block(self, offset, size):
        frame = self._contents[offset : offset + size]
        checksum = xxh3(frame[:-8], (self.id + offset) % 2**64)
        require(checksum == int.from_bytes(frame[-8:], "little"), f"block checksum at {offset}")
        self.codecs.add(frame[-9])
        decompress = (bytes, snappy.uncompress, decompress_zstandard)[frame[-9] & ~IN_COLUMNS]
        if frame[-9] & IN_COLUMNS:
            return Fields(from_columns(decompress(frame[:-12]), *Fields(frame[-12:]).fixed("HB")))
        return Fields(decompress(frame[:-9]))

    def _read_index(self, block):
        prefix, offset = block.string(), 0
        self.blocks, self._separators = [], []
        for _ in range(block.varint()):
            size = block.varint()
            self.blocks.append((offset, size))
            self._separators.append(prefix + block.string())
            offset += size
        block.end()

    def _read_properties(self, block):
        """Returns the further blocks, as {type: (offset, size)}."""
        found = self.properties = {}
        found["family"], found["role"] = block.fixed("IB")
        counts = "keys", "entries", "deletions", "key_bytes", "value_bytes"
        for name in *counts, "smallest_sequence", "largest_sequence", "swept_sequence":
            found[name] = block.varint()
        found["smallest_key"], found["largest_key"] = block.string(), block.string()
        (found["stale_time"],) = block.fixed("Q") if block.varint() else (None,)
        settings = "codec", "filter_kind", "filter_bits_per_key", "filter_rate"
        found.update(zip(settings, block.fixed("BBdd")))
        further = {block.varint(): block.varints(2) for _ in range(block.varint())}
        is_more = self.version > 1 and block.tell() < len(block.getvalue())
        self.statistics = read_statistics(block) if is_more else None
        self.references, origin = {}, 0
        if block.tell() < len(block.getvalue()):
            found["largest_value"] = block.varint()
            for _ in range(block.varint()):
                origin += block.varint()
                self.references[origin] = block.varint()
        block.end()
        return further
