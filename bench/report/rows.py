"""What the report shows: each figure's title and target. Every figure is better when lower."""

from typing import NamedTuple, Optional


def quotient(dividend, divisor):
    """None if a figure is missing or zero, as bytes written are on a file system in memory."""
    return dividend / divisor if dividend and divisor else None


class Target(NamedTuple):
    """A bound on a ratio or a figure."""

    bound: float
    is_minimum: bool

    def is_met(self, value):
        return value >= self.bound if self.is_minimum else value <= self.bound

    def __str__(self):
        return f"{'≥' if self.is_minimum else '≤'} {self.bound:g}"


def at_least(bound):
    return Target(bound, True)


def at_most(bound):
    return Target(bound, False)


class PeerRow(NamedTuple):
    """A figure of every engine. The target bounds the ratio."""

    figure: str
    title: str
    target: Optional[Target] = None
    rival: str = ""  # the one engine that the ratio is against, if not the best

    @property
    def is_time(self):
        return self.figure.endswith("_ns")

    def ratio(self, ours, best_peer):
        """For a time, how many times faster siftdb is. For a size, how many times larger."""
        return quotient(best_peer, ours) if self.is_time else quotient(ours, best_peer)


class OwnRow(NamedTuple):
    """A figure of siftdb's, or the ratio of two."""

    title: str
    figure: str
    divisor: Optional[str] = None
    target: Optional[Target] = None


PEER_ROWS = {
    "core": [
        PeerRow("missing_ns", "missing key", at_least(10)),
        PeerRow("compacted_missing_ns", "missing key, compacted", at_least(5)),
        PeerRow("missing_wasted_read_percent", "wasted reads per 100 misses"),
        PeerRow("present_ns", "present key, uniform", at_least(2.9)),
        PeerRow("hot_ns", "present key, 10,000 hot", at_least(4)),
        PeerRow("fill_ns", "random fill", at_least(4.5)),
        PeerRow("fill_settled_ns", "random fill, with compactions", at_least(3)),
        PeerRow("put_p999_ns", "Put, 99.9th percentile", at_least(1)),
        PeerRow("seek_ns", "seek and 10 entries", at_least(2)),
        PeerRow("put_seek_ns", "Put then Seek", at_least(2)),
        PeerRow("empty_range_ns", "short empty range, against RocksDB", at_least(4), "rocksdb"),
        PeerRow("scan_ns", "full scan, per entry", at_least(2)),
        PeerRow("written_per_byte", "bytes written per byte stored", at_most(0.75)),
        PeerRow("disk_per_byte", "disk per byte stored, logs included", at_most(1.11)),
        PeerRow("compacted_disk_per_byte", "disk per byte stored, compacted", at_most(1.11)),
        PeerRow("heap_mb", "heap after the reads, MB", at_most(1)),
    ],
    "extras": [
        PeerRow("ycsb_a_ns", "YCSB A: half updates", at_least(3)),
        PeerRow("ycsb_b_ns", "YCSB B: 5% updates", at_least(3)),
        PeerRow("ycsb_c_ns", "YCSB C: reads", at_least(3)),
        PeerRow("ycsb_d_ns", "YCSB D: latest keys", at_least(3)),
        PeerRow("ycsb_e_ns", "YCSB E: short scans", at_least(3)),
        PeerRow("ycsb_f_ns", "YCSB F: read, modify, write", at_least(3)),
        PeerRow("sequential_fill_ns", "sequential fill", at_least(1)),
        PeerRow("sequential_fill_settled_ns", "sequential fill, with compactions", at_least(1)),
        PeerRow("overwrite_ns", "overwrites", at_least(1)),
        PeerRow("overwrite_settled_ns", "overwrites, with compactions", at_least(1)),
        PeerRow("large_fill_ns", "4 KiB values: fill", at_least(1)),
        PeerRow("large_fill_settled_ns", "4 KiB values: fill, with compactions", at_least(1)),
        PeerRow("large_read_ns", "4 KiB values: read", at_least(1)),
        PeerRow("missing_readers_2_ns", "2 readers: missing key"),
        PeerRow("present_readers_2_ns", "2 readers: present key"),
        PeerRow("hot_readers_2_ns", "2 readers: hot key"),
        PeerRow("writers_1_ns", "1 writer"),
        PeerRow("writers_2_ns", "2 writers"),
        PeerRow("writers_16_ns", "16 writers"),
        PeerRow("synced_writers_1_ns", "1 synced writer"),
        PeerRow("synced_writers_8_ns", "8 synced writers"),
        PeerRow("read_in_fill_p50_ns", "read during a fill, median"),
        PeerRow("read_in_fill_p99_ns", "read during a fill, 99th percentile"),
        PeerRow("read_in_fill_p999_ns", "read during a fill, 99.9th percentile", at_least(1.5)),
        PeerRow("warm_read_batched_ns", "batches of 64 reads, page cache warm"),
        PeerRow("cold_read_ns", "read, pages evicted"),
        PeerRow("cold_read_batched_ns", "the same in batches of 64"),
        PeerRow("direct_read_ns", "read, direct I/O"),
        PeerRow("direct_read_batched_ns", "the same in batches of 64"),
        PeerRow("cold_scan_ns", "scan, pages evicted, per entry"),
        PeerRow("hot_after_scan_ns", "first hot reads after a scan"),
        PeerRow("hot_after_compaction_ns", "first hot reads after compactions of other keys"),
    ],
    "dedup": [
        PeerRow("dedup_ns", "dedup, each arrival"),
        PeerRow("dedup_settled_ns", "dedup, with compactions", at_least(9)),
        PeerRow("dedup_written_per_byte", "bytes written per byte stored", at_most(0.75)),
    ],
}


def _miss_rows(row, title, target, most_wasted=None):
    return [
        OwnRow(f"{title}: ns / the floor's", f"{row}_ns", f"{row}_floor_ns", target),
        OwnRow(f"{title}: sorted runs", f"{row}_runs"),
        OwnRow(f"{title}: wasted reads per 100", f"{row}_wasted_read_percent", None, most_wasted),
    ]


def _threads_row(title, row, threads, target):
    title = f"{title}: ns with 1 / with {threads}"
    return OwnRow(title, f"{row}_1_ns", f"{row}_{threads}_ns", target)


def _call_row(title, row, target=None):
    return OwnRow(f"Get's ns / {title}", f"{row}_get_ns", f"{row}_ns", target)


def _batch_row(title, row, target):
    return OwnRow(f"Get's ns / MultiGet's, {title}", f"{row}_ns", f"{row}_batched_ns", target)


OWN_ROWS = {
    "core": [
        *_miss_rows("missing", "missing key", at_most(2), at_most(0.3)),
        *_miss_rows("compacted_missing", "missing key, compacted", at_most(2), at_most(0.3)),
    ],
    "extras": [
        _threads_row("readers of missing keys", "missing_readers", 2, at_least(1.8)),
        _threads_row("readers of present keys", "present_readers", 2, at_least(1.8)),
        _threads_row("readers of hot keys", "hot_readers", 2, at_least(1.8)),
        _threads_row("synced writers", "synced_writers", 8, at_least(3)),
        _threads_row("unsynced writers", "writers", 2, at_least(1)),
        _threads_row("unsynced writers", "writers", 16, at_least(1)),
        _batch_row("page cache warm", "warm_read", at_least(1.3)),
        _batch_row("pages evicted", "cold_read", at_least(3)),
        _batch_row("direct I/O", "direct_read", at_least(3)),
    ],
    "dedup": [
        OwnRow("PutIfAbsent's ns / its batches'", "dedup_ns", "dedup_batched_ns", at_least(1.5)),
    ],
    "calls": [
        _call_row("MultiGet's, missing keys", "multi_missing"),
        _call_row("MultiGet's, keys that no filter passes", "multi_rejected", at_least(2)),
        OwnRow("hot reads that miss the cache after a scan, %", "hot_evicted_percent"),
        OwnRow("the same after compactions of other keys, %", "hot_evicted_by_compaction_percent"),
    ],
    "scale": [
        OwnRow(
            "missing key: ns / with a tenth of the keys",
            "scale_missing_ns",
            "tenth_missing_ns",
            at_most(2.5),
        ),
        *_miss_rows("scale_missing", "missing key", None),
        OwnRow("present key, ns", "scale_present_ns"),
        OwnRow("heap less buffers and cache, bytes a key", "heap_bytes_per_key", None, at_most(3)),
        OwnRow("Open to the first answer, ms", "open_ms"),
        OwnRow("fill at full speed, ns", "scale_fill_ns"),
        OwnRow("fill at full speed: time held back, %", "stall_percent"),
        OwnRow("fill at full speed: most sorted runs", "peak_runs"),
        OwnRow("fill at full speed: largest heap, MB", "peak_anonymous_mb"),
    ],
}
