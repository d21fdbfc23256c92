"""Reads value files knowing only docs/formats.md.

Keep it apart from siftdb's source: when the format changes, change the page and follow that.
"""

from typing import NamedTuple

import snappy
from table_reader import Fields, decompress_zstandard, open_envelope, require, xxh3

CHUNK_BYTES = 65536
CHUNK_ENTRY_BYTES = 13
FOOTER_BYTES = 60


class Reference(NamedTuple):
    origin: int
    offset: int
    size: int
    stored_size: int
    checksum: int

    @staticmethod
    def read(fields: Fields) -> "Reference":
        require(fields.fixed("B") == (0,), "a reference of an unknown form")
        return Reference(*fields.fixed("QIIIQ"))


def read_record(file: bytes, position: int, key: bytes, reference: Reference) -> bytes:
    record = file[position : position + reference.stored_size]
    count = -(-reference.size // CHUNK_BYTES)
    chunk_list = record[-count * CHUNK_ENTRY_BYTES :]
    require(xxh3(chunk_list, xxh3(key)) == reference.checksum, "another key's value")
    entries, chunks, value = Fields(chunk_list), Fields(record[: -len(chunk_list)]), b""
    for _ in range(count):
        size, codec, checksum = entries.fixed("IBQ")
        stored = chunks.read(size)
        require(xxh3(stored) == checksum, "chunk checksum")
        value += (bytes, snappy.uncompress, decompress_zstandard)[codec](stored)
    chunks.end()
    return value


class ValueFile:
    def __init__(self, contents: bytes, size: int, file_id: int) -> None:
        self._contents = contents
        _, footer = open_envelope(contents[-FOOTER_BYTES:], b"siftdb.v")
        found_id, records_end, list_size, *checksums = footer.fixed("QQQQQ")
        require((len(contents), found_id) == (size, file_id), "another value file")
        key_list = contents[records_end : records_end + list_size]
        extents = contents[records_end + list_size : -FOOTER_BYTES]
        require([xxh3(key_list, file_id), xxh3(extents, file_id)] == checksums, "checksums")

        fields = Fields(extents)
        self.extents = [tuple(fields.varints(3)) for _ in range(fields.varint())]
        fields.end()
        self.origins = {origin for origin, _, _ in self.extents}
        fields, self.keys = Fields(key_list), []
        while fields.tell() < list_size:
            self.keys.append((fields.string(), Reference.read(fields)))

    def read(self, key: bytes, reference: Reference) -> bytes:
        address = reference.origin, reference.offset
        _, offset, position = max(extent for extent in self.extents if extent[:2] <= address)
        return read_record(self._contents, position + reference.offset - offset, key, reference)
