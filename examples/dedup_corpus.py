#!/usr/bin/env python3
"""Copies a JSON Lines corpus of any size, without the records whose text has been seen before.

If it is killed, run it again: it goes on where it was, and no record is lost or repeated.
"""

# The output and the database cannot be written in one step. So each batch of records is first made
# durable in the output, and then one commit stores their digests together with both files'
# positions. Whatever the output has beyond its stored position is cut off, and made again.

import argparse
import codecs
import hashlib
import json
import os
import sys
from pathlib import Path
from typing import BinaryIO, NamedTuple

import siftdb

BATCH_BYTES = 2 << 20


class InputError(Exception):
    pass


class Position(NamedTuple):
    field: str
    lines: int = 0
    kept: int = 0
    input_bytes: int = 0
    output_bytes: int = 0
    # Of the last line that was read, to notice that the input has been replaced.
    last_line_bytes: int = 0
    last_line_digest: str = hashlib.sha256().hexdigest()


def digest_of(record: bytes, field: str) -> bytes:
    if record.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in record:
        raise ValueError("it has zero bytes, as UTF-16 does; JSON Lines must be UTF-8")
    try:
        fields = json.loads(record.decode())
    except json.JSONDecodeError as error:
        cause = "lines must end in LF or CRLF" if b"\r" in record else error.msg
        raise ValueError(f"not one JSON value: {cause}, at column {error.pos + 1}") from None
    text = fields.get(field) if isinstance(fields, dict) else None
    if isinstance(text, str | int):
        return hashlib.blake2b(json.dumps(text).encode(), digest_size=16).digest()
    raise ValueError(f"no string or whole number is called {field!r}; see --field")


def distinct_records(lines: list[bytes], position: Position) -> dict[bytes, bytes]:
    """The first record with each digest, in the order of the lines."""
    records: dict[bytes, bytes] = {}
    for number, line in enumerate(lines, position.lines + 1):
        if record := line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                records.setdefault(digest_of(record, position.field), record)
            except ValueError as error:
                raise InputError(f"line {number}: {error}") from None
    return records


def resume(progress: siftdb.Family, source: BinaryIO, output: Path, field: str) -> Position:
    """Where the last run got to, with `source` left there."""
    output_bytes = output.stat().st_size if output.exists() else 0
    if b"position" not in progress:
        if output_bytes > 0:
            raise InputError(f"{output} exists, and is not from an earlier run with this --state")
        progress.put(b"position", json.dumps(Position(field)), sync=True)
    position = Position(*json.loads(progress[b"position"]))
    if position.field != field:
        raise InputError(f"the earlier run had --field {position.field}")
    if output_bytes < position.output_bytes:
        raise InputError(f"{output} has lost records; remove it and the state to start again")
    source.seek(position.input_bytes - position.last_line_bytes)
    last_line = source.read(position.last_line_bytes)
    if hashlib.sha256(last_line).hexdigest() != position.last_line_digest:
        raise InputError(f"the first {position.lines} lines are not those of the earlier run")
    return position


def dedup(seen: siftdb.Database, source: BinaryIO, output: Path, field: str) -> Position:
    progress = seen.family("progress")
    position = resume(progress, source, output, field)
    with output.open("ab") as sink:
        sink.truncate(position.output_bytes)
        while lines := source.readlines(BATCH_BYTES):
            records = distinct_records(lines, position)
            flags = seen.contains_many(list(records))
            new = [digest for digest, was_seen in zip(records, flags, strict=True) if not was_seen]

            written = sink.write(b"".join(records[digest] + b"\n" for digest in new))
            sink.flush()
            os.fsync(sink.fileno())

            position = position._replace(
                lines=position.lines + len(lines),
                kept=position.kept + len(new),
                input_bytes=source.tell(),
                output_bytes=position.output_bytes + written,
                last_line_bytes=len(lines[-1]),
                last_line_digest=hashlib.sha256(lines[-1]).hexdigest(),
            )
            with seen.batch() as batch:
                for digest in new:
                    batch[digest] = b""
                batch.family(progress)[b"position"] = json.dumps(position)
    return position


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--field", default="text", help="what is compared (default: text)")
    parser.add_argument("--state", type=Path, help="the database (default: OUTPUT.state)")
    parser.add_argument("--memory", type=int, default=256, help="its budget in MiB (default: 256)")
    arguments = parser.parse_args()
    state = arguments.state or Path(f"{arguments.output}.state")
    budget = siftdb.MemoryBudget(max(arguments.memory, 0) << 20)
    try:
        with arguments.input.open("rb") as source, siftdb.open(state, memory_budget=budget) as seen:
            end = dedup(seen, source, arguments.output, arguments.field)
    except (InputError, OSError, siftdb.Error) as error:
        sys.exit(f"cannot dedup {arguments.input}: {error}")
    except KeyboardInterrupt:
        sys.exit("stopped; run it again to go on")
    print(f"kept {end.kept} records of {end.lines} lines", file=sys.stderr)


if __name__ == "__main__":
    main()
