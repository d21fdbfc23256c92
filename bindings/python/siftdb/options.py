"""The keyword arguments of `open`, of families and of writes. Sizes are in bytes."""

import difflib
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Final, Literal, TypeAlias, TypedDict

from siftdb import _core
from siftdb._arguments import Data, deadline_ms, duration_ms

FOREVER: Final = timedelta.max
"""The time to live of what never expires."""

Compression: TypeAlias = Literal["none", "snappy", "zstd"]


class FilterOptions(TypedDict, total=False):
    """The filters of tables. Give the bits or the rate, and the length or the delimiter."""

    filter_bits_per_key: float
    filter_false_positive_rate: float | None
    filter_kind: Literal["auto", "bloom", "ribbon", "ribbon_in_last_level"]
    prefix_length: int
    prefix_delimiter: Data | None


class TableOptions(FilterOptions, total=False):
    """Of a `TableWriter`."""

    compression: Compression


class FamilyOptions(TableOptions, total=False):
    """Stored with the family. One that is left out stays as it is stored."""

    write_buffer_size: int
    last_level_compression: Compression | None
    time_to_live: timedelta
    merge_operator: _core.MergeOperator
    large_value_size: int


class Options(FamilyOptions, total=False):
    """Of a database, and of its default family."""

    create_if_missing: bool
    error_if_exists: bool
    read_only: bool
    block_cache_size: int
    memory_budget: _core.MemoryBudget
    max_open_files: int
    map_log: bool
    direct_reads: bool
    history_bytes: int
    history_age: timedelta


class WriteOptions(TypedDict, total=False):
    """By default a write survives the death of the process. With `sync` it survives power loss
    too, and with `skip_log` neither until a flush. A lifetime replaces the family's."""

    sync: bool
    skip_log: bool
    time_to_live: timedelta | None
    deadline: datetime | None


def _check_names(given: Mapping[str, object], kind: type) -> None:
    known = kind.__annotations__
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"there are {', '.join(known)}"
            raise TypeError(f"no option is called {name!r}; {hint}")


def native_options(given: Mapping[str, object], kind: type) -> dict[str, object]:
    """`kind` is the class above that names the options."""
    _check_names(given, kind)
    return {
        name: duration_ms(name, value) if kind.__annotations__[name] is timedelta else value
        for name, value in given.items()
    }


_PLAIN_WRITE = _core.WriteOptions.of(False, False, None, None)


def native_write_options(given: WriteOptions) -> _core.WriteOptions:
    if not given:
        return _PLAIN_WRITE
    _check_names(given, WriteOptions)
    lifetime = given.get("time_to_live")
    return _core.WriteOptions.of(
        bool(given.get("sync")),
        bool(given.get("skip_log")),
        None if lifetime is None else duration_ms("time_to_live", lifetime),
        deadline_ms(given.get("deadline")),
    )
