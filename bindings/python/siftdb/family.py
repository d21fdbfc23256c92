"""A family of keys, and the upkeep of its tables."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import NamedTuple, TypeVar, Unpack

from siftdb import _core
from siftdb._arguments import Data, Path, encode_path
from siftdb._long_calls import Progress, cancellable, interruptible
from siftdb.key_space import KeySpace
from siftdb.options import FilterOptions, WriteOptions, native_options, native_write_options
from siftdb.stats import Stats, to_stats
from siftdb.transaction import Transaction, TransactionPart

T = TypeVar("T")


class RangeSize(NamedTuple):
    """Overwritten and deleted keys count until they are compacted away."""

    size_bytes: int
    keys: int


class Family(KeySpace):
    """A named key space with its own options. It comes from `Database.family`."""

    @property
    def name(self) -> str:
        """That of a database's own keys is "default"."""
        return self._space.name()

    def __repr__(self) -> str:
        return f"<siftdb.Family {self.name!r}>"

    def transaction(self, **options: Unpack[WriteOptions]) -> Transaction:
        """Begins a transaction, which the end of a `with` block commits. That raises
        `ConflictError` if anything that it has read has changed; `transact` tries again."""
        return Transaction(_core.Transaction.begin(self._space), native_write_options(options))

    def transact(self, body: Callable[[TransactionPart], T], **options: Unpack[WriteOptions]) -> T:
        """Calls `body` in a transaction and commits, again after each conflict, and returns what
        the last call returned. An exception from `body` abandons it."""
        results: list[T] = []

        def attempt(native: _core.Transaction) -> None:
            results[:] = [body(TransactionPart(native))]

        _core.Transaction.transact(self._space, attempt, native_write_options(options))
        return results[0]

    def _interruptible(self, call: Callable[[], T]) -> T:
        self._space.check_usable()
        return interruptible(call)

    def _cancellable(self, call: Callable[[_core.Control], T], progress: Progress | None) -> T:
        self._space.check_usable()
        return cancellable(call, progress)

    def ingest(self, tables: Path | Iterable[Path], *, link: bool = False) -> None:
        """Adds files made by `TableWriter`, durably and all at once. With `link` they are
        hard-linked in place of copied, and must then never be written to."""
        many = [tables] if isinstance(tables, str | bytes | PathLike) else tables
        paths = [encode_path(table) for table in many]
        self._interruptible(lambda: self._space.ingest(paths, bool(link)))

    def flush(self) -> None:
        """Moves all earlier writes into tables, durably."""
        self._interruptible(self._space.flush)

    def compact(
        self,
        start: Data | None = None,
        stop: Data | None = None,
        *,
        progress: Progress | None = None,
    ) -> None:
        """Merges the tables of a range into one sorted run. Space comes back without it, too.

        `progress(done_bytes, total_bytes)` is called as it goes. If that raises, or on Ctrl-C, it
        stops and keeps what is done.
        """
        keys = _core.Range.of(start, stop, b"")
        self._cancellable(lambda control: self._space.compact(keys, control), progress)

    def rebuild_filters(self, **options: Unpack[FilterOptions]) -> None:
        """Stores these options, and brings every table to them while reads and writes go on."""
        given = native_options(options, FilterOptions)
        self._interruptible(lambda: self._space.rebuild_filters(given))

    def approximate_size(self, start: Data | None = None, stop: Data | None = None) -> RangeSize:
        """An estimate from memory alone, where `len` reads every key."""
        return RangeSize(*self._space.approximate_size(_core.Range.of(start, stop, b"")))

    def stats(self) -> Stats:
        """What has been done since `open`, and the shape of the tables now."""
        return to_stats(_core.family_stats(self._space))
