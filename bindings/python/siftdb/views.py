"""What every siftdb mapping has: its keys in order, and views of a range of them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from typing import Any, Generic, TypedDict, TypeVar, Unpack

from siftdb import _core
from siftdb._arguments import Data

T = TypeVar("T")


class Bounds(TypedDict, total=False):
    """From `start`, up to but not including `stop`, the keys that begin with `prefix`. `reverse`
    gives the same keys from the last to the first."""

    start: Data | None
    stop: Data | None
    prefix: Data
    reverse: bool


class OrderedMapping(Mapping[bytes, bytes]):
    """A loop sees the moment at which it began, so it may write as it goes."""

    @abstractmethod
    def _cursor(self, keys: _core.Range, what: _core.Yield, reverse: bool) -> _core.Cursor[Any]: ...

    def keys(self, **bounds: Unpack[Bounds]) -> Keys:
        """The keys in bytewise order, narrowed by `start`, `stop` and `prefix`, or `reverse`d."""
        return Keys(self, _core.Yield.KEYS, **bounds)

    def values(self, **bounds: Unpack[Bounds]) -> Values:
        """The values of `keys`."""
        return Values(self, _core.Yield.VALUES, **bounds)

    def items(self, **bounds: Unpack[Bounds]) -> Items:
        """Each of `keys` with its value."""
        return Items(self, _core.Yield.ITEMS, **bounds)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.keys())

    def __reversed__(self) -> Iterator[bytes]:
        return reversed(self.keys())

    def __len__(self) -> int:
        """Exact, and so reads every key."""
        return len(self.keys())

    def __bool__(self) -> bool:
        return bool(self.keys())


class _View(Generic[T]):
    """Like a view of a dict, it shows the mapping as it is at each use. It can also be stepped with
    `next`, and a loop over it then goes on from there."""

    def __init__(
        self,
        mapping: OrderedMapping,
        what: _core.Yield,
        *,
        start: Data | None = None,
        stop: Data | None = None,
        prefix: Data = b"",
        reverse: bool = False,
    ) -> None:
        self._mapping = mapping
        self._what = what
        self._range = _core.Range.of(start, stop, prefix)
        self._reverse = bool(reverse)
        self._stepped: Iterator[T] | None = None

    def __iter__(self) -> Iterator[T]:
        return self._stepped or self._mapping._cursor(self._range, self._what, self._reverse)

    def __next__(self) -> T:
        self._stepped = iter(self)
        return next(self._stepped)

    def __reversed__(self) -> Iterator[T]:
        return self._mapping._cursor(self._range, self._what, not self._reverse)

    def _key_cursor(self) -> _core.Cursor[bytes]:
        return self._mapping._cursor(self._range, _core.Yield.KEYS, False)

    def __len__(self) -> int:
        return self._key_cursor().count()

    def __bool__(self) -> bool:
        return next(self._key_cursor(), None) is not None


class Keys(_View[bytes], KeysView[bytes]):
    def __contains__(self, key: object) -> bool:
        return key in self._range and key in self._mapping


class Values(_View[bytes], ValuesView[bytes]):
    def __contains__(self, value: object) -> bool:
        return _core.to_bytes(value, "value") in reversed(self)


class Items(_View[tuple[bytes, bytes]], ItemsView[bytes, bytes]):
    def __contains__(self, item: object) -> bool:
        if not isinstance(item, tuple) or len(item) != 2:
            return False
        key, value = item
        return key in self._range and self._mapping.get(key) == _core.to_bytes(value, "value")
