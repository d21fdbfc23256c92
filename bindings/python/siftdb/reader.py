"""The reads that a database, a family and a snapshot have in common."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self, overload

from siftdb import _core
from siftdb._arguments import Data, unsigned
from siftdb._chunks import Array, Many, Mask, ask_many, chunks
from siftdb.views import OrderedMapping


class Reader(_core.ReadShortcuts, OrderedMapping):
    """`in`, `[]` and `get` come from the native base class."""

    def __init__(self, space: _core.Space) -> None:
        self._space = space

    def _cursor(self, keys: _core.Range, what: _core.Yield, reverse: bool) -> _core.Cursor[Any]:
        return self._space.cursor(keys, what, reverse)

    def _get(self, key: Data, default: object = None) -> object:
        """`get` comes here when it is called with keywords."""
        return self.get(key, default)

    @overload
    def contains_many(self, keys: Array) -> Mask: ...
    @overload
    def contains_many(self, keys: Iterable[Data]) -> list[bool]: ...
    def contains_many(self, keys: Many) -> list[bool] | Mask:
        """Whether each key is present: a list, or for a NumPy array a boolean array."""
        self._space.check_usable()
        return ask_many(keys, self._space.contains_many)

    def get_many(self, keys: Many) -> list[bytes | None]:
        """The value of each key, or None."""
        self._space.check_usable()
        return [value for chunk in chunks(keys) for value in self._space.get_many(chunk)]

    def get_size(self, key: Data) -> int | None:
        """The length of the key's value, or None. It reads no large value."""
        return self._space.get_size(key)

    def get_part(self, key: Data, offset: int, size: int) -> bytes | None:
        """`value[offset : offset + size]`, or None. It reads only that much of a large value."""
        return self._space.get_part(key, unsigned("offset", offset), unsigned("size", size))


class Snapshot(Reader):
    """A read-only mapping of one moment. It keeps old data on the disk until it is closed."""

    @property
    def sequence(self) -> int:
        """The number of the last commit that it sees."""
        return self._space.sequence()

    def family(self, family: Reader) -> Snapshot:
        """Another family at the same moment. Closing either closes both."""
        return Snapshot(self._space.beside(space_of(family)))

    def close(self) -> None:
        """Ends the snapshot. Loops that have begun go on."""
        self._space.release()

    def __enter__(self) -> Self:
        self._space.check_usable()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def space_of(family: Reader) -> _core.Space:
    if not isinstance(family, Reader) or isinstance(family, Snapshot):
        raise TypeError(f"expected a family, as from db.family(name), not {type(family).__name__}")
    return family._space
