"""What a database has done since it was opened, and its shape now."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from siftdb.errors import Error


@dataclass(frozen=True, slots=True)
class LevelStats:
    """One level of tables. Each negative of a filter has saved a block read."""

    tables: int
    table_bytes: int
    keys: int
    filter_bytes: int
    filter_checks: int
    filter_negatives: int
    filter_false_positives: int
    expected_false_positive_rate: float
    measured_false_positive_rate: float


@dataclass(frozen=True, slots=True)
class Stats:
    """The fields mean what they do in <siftdb/stats.h>."""

    # Point reads and prefix scans.
    filter_checks: int
    filter_negatives: int
    filter_false_positives: int
    prefix_filter_checks: int
    prefix_filter_negatives: int

    # What point reads and loops needed.
    data_block_reads: int
    cache_hits: int
    cache_misses: int
    dead_keys_skipped: int

    # Writes, and the background work that they caused.
    log_bytes_written: int
    log_syncs: int
    flushes: int
    flush_bytes_written: int
    compactions: int
    compaction_bytes_written: int

    # The tables now.
    tables: int
    table_bytes: int
    sorted_runs: int
    compaction_debt_bytes: int
    range_deletions: int

    # Memory now.
    memtable_bytes: int
    cache_bytes: int
    filter_bytes: int
    index_bytes: int
    memory_budget_bytes: int
    unloaded_filter_bytes: int
    over_budget_bytes: int

    # Large values.
    large_value_reads: int
    value_bytes_written: int
    value_files: int
    value_file_bytes: int
    dead_value_bytes: int

    # How long writes were held back: in all, and by its cause.
    stall_time: timedelta
    compaction_stall_time: timedelta
    flush_stall_time: timedelta

    levels: tuple[LevelStats, ...]
    """The newest first."""
    write_error: Error | None
    """Why writes are being refused, if they are."""
    filter_probe: str


def to_stats(fields: dict[str, Any]) -> Stats:
    for name in ("stall_time", "compaction_stall_time", "flush_stall_time"):
        fields[name] = timedelta(seconds=fields[name])
    fields["levels"] = tuple(LevelStats(**level) for level in fields["levels"])
    return Stats(**fields)
