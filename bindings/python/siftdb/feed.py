"""A database's commits from some point on: in order, whole, and each once."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Self, TypeAlias, get_args

from siftdb import _core
from siftdb._arguments import duration_ms, to_datetime
from siftdb._long_calls import POLL_SECONDS
from siftdb.options import FOREVER

# Each is in the order of its enumeration in C++.
MutationKind: TypeAlias = Literal["put", "delete", "delete_range", "merge"]
EventKind: TypeAlias = Literal["batch", "create_family", "drop_family", "ingest", "unlogged"]
_MUTATION_KINDS: tuple[MutationKind, ...] = get_args(MutationKind)
_EVENT_KINDS: tuple[EventKind, ...] = get_args(EventKind)


@dataclass(frozen=True, slots=True)
class Mutation:
    """One change. For "delete_range", `key` and `value` are its `start` and `stop`."""

    kind: MutationKind
    family: str
    key: bytes
    value: bytes
    deadline: datetime | None = None


@dataclass(frozen=True, slots=True)
class FeedEvent:
    """One commit. The feed has no contents for "ingest" and "unlogged", so after either, a copy
    of the database must be made anew."""

    kind: EventKind
    sequence: int
    """`changes(sequence)` goes on with the next event."""
    family: str
    """That was created, dropped or ingested into."""
    mutations: tuple[Mutation, ...]


def _to_event(row: "_core.EventRow") -> FeedEvent:
    kind, sequence, family, changes = row
    mutations = tuple(
        Mutation(_MUTATION_KINDS[what], name, key, value, None if ms is None else to_datetime(ms))
        for what, name, key, value, ms in changes
    )
    return FeedEvent(_EVENT_KINDS[kind], sequence, family, mutations)


class ChangeFeed(Iterator[FeedEvent]):
    """It comes from `Database.changes`, and is for one thread at a time. Unless it follows, a loop
    ends when it has caught up, and a later loop goes on from there."""

    def __init__(self, native: _core.Feed, follow: bool) -> None:
        self._native = native
        self._wait = FOREVER if follow else timedelta()

    def poll(self, wait: timedelta = timedelta()) -> FeedEvent | None:
        """The next commit, or None if there is none within `wait`."""
        end = time.monotonic() + duration_ms("wait", wait) / 1000
        while True:
            # In short waits, so that Ctrl-C and `close` are noticed.
            seconds = min(max(end - time.monotonic(), 0), POLL_SECONDS)
            if (row := self._native.next(math.ceil(seconds * 1000))) is not None:
                return _to_event(row)
            if time.monotonic() >= end:
                return None

    def __next__(self) -> FeedEvent:
        event = self.poll(self._wait)
        if event is None:
            raise StopIteration
        return event

    def close(self) -> None:
        """Ends the feed. A thread that is waiting on it raises `ClosedError`."""
        self._native.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
