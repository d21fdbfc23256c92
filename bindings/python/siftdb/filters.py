"""Compact sets that answer "certainly absent" or "maybe present". They need no database.

A filter never denies a key that it holds. `rate` is the share of other keys that it lets through
when filled to its `capacity`. Filters pickle, and threads may share one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Self, cast, overload

from siftdb import _core
from siftdb._arguments import Data, unsigned
from siftdb._chunks import Array, Many, Mask, ask_many, chunks
from siftdb._long_calls import interruptible
from siftdb.errors import InvalidArgumentError


class Filter:
    """What every kind of filter can do."""

    _native: _core.Filter

    def __contains__(self, key: Data) -> bool:
        return self._native.contains(key)

    @overload
    def contains_many(self, keys: Array) -> Mask: ...
    @overload
    def contains_many(self, keys: Iterable[Data]) -> list[bool]: ...
    def contains_many(self, keys: Many) -> list[bool] | Mask:
        """`in` for each key, and faster: a list, or for a NumPy array a boolean array."""
        return ask_many(keys, self._native.contains_many)

    @property
    def capacity(self) -> int:
        """How many keys it has room for at the rate that it was made with."""
        return self._native.capacity()

    @property
    def size_bytes(self) -> int:
        """The memory that it takes."""
        return self._native.size_bytes()

    @property
    def seed(self) -> int:
        """Filters with different seeds are fooled by different keys."""
        return self._native.seed()

    def estimated_count(self) -> int:
        """About how many keys it holds."""
        return self._native.estimated_count()

    def expected_rate(self) -> float:
        """The share of absent keys that it lets through as it is now."""
        return self._native.expected_rate()

    def to_bytes(self) -> bytes:
        """Versioned and checksummed, in the format of the C++ library and `kvtool filter`."""
        return self._native.save()

    @classmethod
    def from_bytes(cls, saved: Data) -> Self:
        """The reverse of `to_bytes`. `Filter.from_bytes` takes any kind."""
        native = _core.Filter.load(saved)
        found = _KINDS[native.kind()]
        if cls is not Filter and not issubclass(cls, found):
            raise InvalidArgumentError(f"these are the bytes of a {found.__name__}")
        loaded = cast(Self, object.__new__(found if cls is Filter else cls))
        loaded._native = native
        return loaded

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<siftdb.{type(self).__name__} for {self.capacity} keys, {self.size_bytes} bytes>"


def _sizes(capacity: int, rate: float, seed: int) -> tuple[int, float, int]:
    return unsigned("capacity", capacity), float(rate), unsigned("seed", seed)


class _BloomKind(Filter):
    _native: _core.BloomFilter | _core.CountingBloomFilter | _core.ScalableBloomFilter

    def add(self, key: Data) -> bool:
        """True if the key was certainly new."""
        return self._native.add(key)

    def add_many(self, keys: Many) -> int:
        """Adds each key, faster, and returns how many were certainly new."""
        return sum(self._native.add_many(chunk) for chunk in chunks(keys))

    def clear(self) -> None:
        """Forgets every key."""
        self._native.clear()


class BloomFilter(_BloomKind):
    """The fastest. Past its capacity it goes on working, at a rising rate."""

    _native: _core.BloomFilter

    def __init__(self, capacity: int, rate: float = 0.01, *, seed: int = 0) -> None:
        self._native = _core.BloomFilter.create(*_sizes(capacity, rate, seed))

    def merge(self, other: BloomFilter) -> None:
        """Adds every key of a filter that was made with the same arguments."""
        if not isinstance(other, BloomFilter):
            raise TypeError(f"only a BloomFilter can be merged, not {type(other).__name__}")
        self._native.merge(other._native)


class ScalableBloomFilter(_BloomKind):
    """Grows past its first `capacity`, and stays under its rate."""

    def __init__(self, capacity: int, rate: float = 0.01, *, seed: int = 0) -> None:
        self._native = _core.ScalableBloomFilter.create(*_sizes(capacity, rate, seed))


class _Removing(Filter):
    _native: _core.CountingBloomFilter | _core.CuckooFilter

    def remove(self, key: Data) -> bool:
        """Undoes one `add`, or returns False. Only for a key that was added: removing a false
        positive makes the filter deny another key."""
        return self._native.remove(key)

    def count(self, key: Data) -> int:
        """At least how often the key was added and not removed, up to 15."""
        return self._native.count(key)


class CountingBloomFilter(_BloomKind, _Removing):
    """Removes keys, and never refuses one, in four times the memory of a `BloomFilter`."""

    _native: _core.CountingBloomFilter

    def __init__(self, capacity: int, rate: float = 0.01, *, seed: int = 0) -> None:
        self._native = _core.CountingBloomFilter.create(*_sizes(capacity, rate, seed))


class CuckooFilter(_Removing):
    """Removes keys in little memory, and refuses new ones a little past its capacity."""

    _native: _core.CuckooFilter

    def __init__(self, capacity: int, rate: float = 0.01, *, seed: int = 0) -> None:
        self._native = _core.CuckooFilter.create(*_sizes(capacity, rate, seed))

    def add(self, key: Data) -> None:
        """`FullError`, and no change, if it is full or has eight copies of the key."""
        self._native.add(key)

    def add_if_absent(self, key: Data) -> bool:
        """Adds only a key that is certainly new. Not for keys that will be removed."""
        return self._native.add_if_absent(key)

    def clear(self) -> None:
        """Forgets every key."""
        self._native.clear()


class RibbonFilter(Filter):
    """The smallest. It is built once from all of its keys, and never changes."""

    def __init__(self, keys: Many, rate: float = 0.01, *, seed: int = 0) -> None:
        arguments = float(rate), unsigned("seed", seed)
        hashes = _core.RibbonKeys()
        for chunk in chunks(keys):
            hashes.add(chunk)
        self._native = interruptible(lambda: hashes.build(*arguments))


_KINDS: dict[str, type[Filter]] = {
    "bloom": BloomFilter,
    "counting": CountingBloomFilter,
    "cuckoo": CuckooFilter,
    "ribbon": RibbonFilter,
    "scalable": ScalableBloomFilter,
}
