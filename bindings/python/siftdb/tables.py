"""Table files, made and read away from any database. `ingest` adds them to one."""

from collections.abc import Iterator
from typing import Self, Unpack

from siftdb import _core
from siftdb._arguments import Data, Path, encode_path
from siftdb._long_calls import interruptible
from siftdb.options import TableOptions, native_options


class TableWriter:
    """Writes keys in rising order. The file appears whole, at the end of a `with` block or on
    `finish`, or not at all."""

    def __init__(self, path: Path, **options: Unpack[TableOptions]) -> None:
        given = native_options(options, TableOptions)
        self._native = _core.TableWriter.create(encode_path(path), given)
        self._has_finished = False

    def put(self, key: Data, value: Data) -> None:
        """The same as `self[key] = value`. A key that does not rise raises, and is left out."""
        self._native.put(key, value)

    __setitem__ = put

    def delete(self, key: Data) -> None:
        """Deletes the key in the database that ingests the table."""
        self._native.delete(key)

    @property
    def size_bytes(self) -> int:
        """About how large the file is so far."""
        return self._native.size_bytes()

    def finish(self) -> None:
        """Makes the file appear, durably. It needs at least one key."""
        self._has_finished = True
        interruptible(self._native.finish)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *details: object) -> None:
        try:
            if raised is None and not self._has_finished:
                self.finish()
        finally:
            self._native.close()


class TableReader:
    """Reads a file that `TableWriter` made."""

    def __init__(self, path: Path) -> None:
        self._native = _core.TableReader.open(encode_path(path))

    def get(self, key: Data) -> bytes | None:
        """None for a key that is absent or deleted."""
        return self._native.get(key)

    def __contains__(self, key: Data) -> bool:
        return self.get(key) is not None

    def items(
        self, *, start: Data | None = None, stop: Data | None = None, prefix: Data = b""
    ) -> Iterator[tuple[bytes, bytes]]:
        """The keys that have values, in order, from `start` up to but not including `stop`."""
        while items := self._native.first_items(_core.Range.of(start, stop, prefix)):
            yield from items
            start = items[-1][0] + b"\0"

    def close(self) -> None:
        """Closes the file."""
        self._native.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
