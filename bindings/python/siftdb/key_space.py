"""The writes that a database and its families have in common."""

from __future__ import annotations

from collections.abc import Iterable, MutableMapping
from typing import TypeVar, Unpack, overload

from siftdb import _core
from siftdb._arguments import Data
from siftdb._chunks import Array, Many, Mask, chunks, flags_for
from siftdb.batch import Batch
from siftdb.errors import InvalidArgumentError
from siftdb.options import WriteOptions, native_write_options
from siftdb.reader import Reader, Snapshot

T = TypeVar("T")

_NO_DEFAULT = object()
_EMPTY_VALUES = _core.Keys.of_objects((), "value")


def _checked_chunks(many: Many, role: str, limit_bytes: int) -> list[_core.Keys]:
    whole = list(chunks(many, role))
    longest = max((chunk.longest_bytes() for chunk in whole), default=0)
    if longest > limit_bytes:
        raise InvalidArgumentError(f"a {role} of {longest} bytes is over the limit, {limit_bytes}")
    return whole


class KeySpace(_core.WriteShortcuts, Reader, MutableMapping[bytes, bytes]):
    """A mapping from bytes to bytes, which any thread may use. A `str` is taken as UTF-8.

    `db[key] = value` and `put_if_absent` come from the native base class.
    """

    def put(self, key: Data, value: Data, **options: Unpack[WriteOptions]) -> None:
        """`self[key] = value`, with options such as `sync` and `time_to_live`."""
        self._space.put(key, value, native_write_options(options))

    def _put_if_absent(self, key: Data, value: Data = b"", **options: Unpack[WriteOptions]) -> bool:
        """`put_if_absent` comes here when it is called with keywords."""
        return self._space.put_if_absent(key, value, native_write_options(options))

    @overload
    def put_many_if_absent(
        self, keys: Array, values: Many | None = None, **options: Unpack[WriteOptions]
    ) -> Mask: ...
    @overload
    def put_many_if_absent(
        self, keys: Iterable[Data], values: Many | None = None, **options: Unpack[WriteOptions]
    ) -> list[bool]: ...
    def put_many_if_absent(
        self, keys: Many, values: Many | None = None, **options: Unpack[WriteOptions]
    ) -> list[bool] | Mask:
        """Writes the keys that are absent, and returns a flag for each: a list, or for a NumPy
        array a boolean array. Of equal keys the first wins. Without `values`, all are empty.

        Nothing is written until every key has been read and checked. Then each 65,536 are one
        commit. If Ctrl-C or an error stops that, the exception's `flags` has those of the keys
        that were done.
        """
        self._space.check_usable()
        native = native_write_options(options)
        key_chunks = _checked_chunks(keys, "key", _core.MAX_KEY_BYTES)
        value_chunks = [_EMPTY_VALUES] * len(key_chunks)
        if values is not None:
            value_chunks = _checked_chunks(values, "value", _core.MAX_VALUE_BYTES)
            counts = sum(map(len, key_chunks)), sum(map(len, value_chunks))
            if counts[0] != counts[1]:
                raise InvalidArgumentError(f"there are {counts[0]} keys, but {counts[1]} values")
        flags = bytearray()
        try:
            for key_chunk, value_chunk in zip(key_chunks, value_chunks, strict=True):
                self._space.put_many_if_absent(key_chunk, value_chunk, native, flags)
            return flags_for(keys, flags)
        except BaseException as error:
            vars(error)["flags"] = flags_for(keys, flags)
            raise

    def delete(self, key: Data, **options: Unpack[WriteOptions]) -> None:
        """Like `del`, but an absent key is no error, so it saves the lookup."""
        self._space.delete(key, native_write_options(options))

    def _delete_present(self, key: Data) -> None:
        """`del` comes here."""
        if key not in self:
            raise KeyError(key)
        self.delete(key)

    def delete_range(self, start: Data, stop: Data, **options: Unpack[WriteOptions]) -> None:
        """Deletes from `start` up to but not including `stop`, in one small write."""
        self._space.delete_range(start, stop, native_write_options(options))

    def merge(self, key: Data, operand: Data, **options: Unpack[WriteOptions]) -> None:
        """Changes the value by the family's `merge_operator`, without reading it."""
        self._space.merge(key, operand, native_write_options(options))

    def compare_and_swap(
        self, key: Data, expected: Data | None, value: Data | None, **options: Unpack[WriteOptions]
    ) -> bool:
        """Writes, and returns True, only if the key has the value `expected`. None on either side
        is no value. Atomic against every other write."""
        return self._space.compare_and_swap(key, expected, value, native_write_options(options))

    def setdefault(self, key: Data, default: Data = b"") -> bytes:
        """As for a dict, and atomic: threads that race all get the same value."""
        while (value := self.get(key)) is None:
            if self.put_if_absent(key, default):
                return _core.to_bytes(default, "value")
        return value

    @overload
    def pop(self, key: Data) -> bytes: ...
    @overload
    def pop(self, key: Data, default: T) -> bytes | T: ...
    def pop(self, key: Data, default: object = _NO_DEFAULT) -> object:
        """As for a dict, and atomic: of threads that race, one gets the value."""
        while (value := self.get(key)) is not None:
            if self.compare_and_swap(key, value, None):
                return value
        if default is _NO_DEFAULT:
            raise KeyError(key)
        return default

    def popitem(self) -> tuple[bytes, bytes]:
        """Removes and returns the first item, atomically."""
        while (item := next(self.items(), None)) is not None:
            if self.compare_and_swap(*item, None):
                return item
        raise KeyError("popitem(): there are no keys")

    def clear(self) -> None:
        """Deletes every key of this family, in one small write."""
        if (last := next(reversed(self), None)) is not None:
            with self.batch() as batch:
                batch.delete_range(b"", last)
                batch.delete(last)

    def batch(self, **options: Unpack[WriteOptions]) -> Batch:
        """Collects changes, to be written all or not at all at the end of a `with` block."""
        self._space.check_usable()
        return Batch(self._space, native_write_options(options))

    def snapshot(self) -> Snapshot:
        """This family as it is now, and through `Snapshot.family` the others."""
        return Snapshot(self._space.freeze())
