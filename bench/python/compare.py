#!/usr/bin/env python3
"""Times siftdb beside whichever of plyvel, rocksdict, lmdb and sqlite3 are installed.

The dedup job is a stream of random 16-byte digests, a fifth of them repeats, from which a store
must pick the new ones. The missing keys are then asked of what it has stored, after reopening.
Times are medians, for each key, with the Python loop included. Every answer is checked.
"""

import argparse
import contextlib
import gc
import importlib.util
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from stores import STORES, Store

MISSING, EACH, BATCHED = "missing key", "dedup, one at a time", "dedup, in batches"
TARGETS = {MISSING: 4, EACH: 5, BATCHED: 10}


class Workload(NamedTuple):
    stream: list[bytes]
    batches: list[list[bytes]]
    new: list[bytes]
    absent: list[bytes]


def make_workload(count: int, batch_keys: int) -> Workload:
    generator = random.Random(1)
    stream = [generator.randbytes(16)]
    while len(stream) < count:
        is_repeat = generator.random() < 0.2
        # A repeat is a copy, as a digest that has just been computed would be.
        key = bytearray(generator.choice(stream)) if is_repeat else generator.randbytes(16)
        stream.append(bytes(key))
    batches = [stream[start : start + batch_keys] for start in range(0, count, batch_keys)]
    absent = [generator.randbytes(16) for _ in range(count // 4)]
    return Workload(stream, batches, list(dict.fromkeys(stream)), absent)


def timed(job: Callable[[], list[bytes]], expected: list[bytes], count: int) -> float:
    """Nanoseconds for each of `count` keys."""
    start = time.perf_counter_ns()
    answer = job()
    elapsed = time.perf_counter_ns() - start
    if answer != expected:
        sys.exit(f"a wrong answer: {len(answer)} keys, where {len(expected)} are right")
    return elapsed / count


def measure(kind: type[Store], work: Workload, folder: Path) -> Iterator[tuple[str, float]]:
    def add_batches() -> list[bytes]:
        new = []
        for batch in work.batches:
            new += store.add_batch(batch)
        return new

    with contextlib.closing(kind(folder / "each")) as store:
        yield EACH, timed(lambda: store.add_each(work.stream), work.new, len(work.stream))
    with contextlib.closing(kind(folder / "batched")) as store:
        yield BATCHED, timed(add_batches, work.new, len(work.stream))
    with contextlib.closing(kind(folder / "batched")) as store:
        sample = work.new[::16]  # which also warms the caches
        timed(lambda: store.find_each(sample), sample, len(sample))
        for _ in range(3):
            yield MISSING, timed(lambda: store.find_each(work.absent), [], len(work.absent))


def print_table(times: dict[tuple[str, str], list[float]], names: list[str]) -> None:
    print(f"| ns a key | {' | '.join(names)} | best peer / siftdb | target |")
    print("|---|" + "--:|" * (len(names) + 2))
    for job, target in TARGETS.items():
        ours, *peers = (statistics.median(times[job, name]) for name in names)
        cells = " | ".join(f"{each:,.0f}" for each in (ours, *peers))
        ratio = min(peers) / ours
        shown = f"{ratio:.1f}" if ratio >= target else f"**{ratio:.1f}**"
        print(f"| {job} | {cells} | {shown} | {target} |")


def main() -> None:
    peers = [name for name in STORES if name != "siftdb"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=1_000_000, help="in the stream")
    parser.add_argument("--batch", type=int, default=1000, help="keys in a batch")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", nargs="+", choices=peers, default=peers)
    parser.add_argument("--folder", type=Path, help="on the disk to measure")
    arguments = parser.parse_args()
    if arguments.keys < 4 or min(arguments.batch, arguments.rounds) < 1:
        parser.error("--keys must be at least 4, and --batch and --rounds at least 1")
    installed = [name for name in arguments.peers if importlib.util.find_spec(name)]
    if not installed:
        parser.error("none of those peers is installed")

    names = ["siftdb", *installed]
    work = make_workload(arguments.keys, arguments.batch)
    gc.freeze()  # so that no store is charged for a collection that walks the workload
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    for name in names * arguments.rounds:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            for job, nanoseconds in measure(STORES[name], work, Path(folder)):
                times[job, name].append(nanoseconds)
    print_table(times, names)
    if left_out := [name for name in arguments.peers if name not in installed]:
        print(f"\nNot installed, and so left out: {', '.join(left_out)}")


if __name__ == "__main__":
    main()
