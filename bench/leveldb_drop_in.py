#!/usr/bin/env python3
"""Times one LevelDB program on LevelDB, and with libsiftdb-leveldb.so preloaded."""

import argparse
import collections
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile

PROGRAM = "bench/leveldb_drop_in"
LIBRARY = "bindings/leveldb/libsiftdb-leveldb.so"


def measure(command: list[str], preload: str) -> dict[str, float]:
    """Each workload's nanoseconds for one key."""
    environment = {**os.environ, "LD_PRELOAD": preload}
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.returncode)
    rows = (line.split("\t") for line in done.stdout.splitlines())
    return {name: float(nanoseconds) for name, nanoseconds in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default="build", help="the build folder")
    parser.add_argument("--dir", default=tempfile.gettempdir(), help="where databases are made")
    parser.add_argument("--keys", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3, help="of which the median counts")
    given = parser.parse_args()
    program, library = (given.build / PROGRAM).resolve(), (given.build / LIBRARY).resolve()
    if not (program.exists() and library.exists()):
        parser.error(f"build the target leveldb_drop_in in {given.build} first")

    print("| Options | Workload | LevelDB, ns | Drop-in, ns | Ratio |\n|---|---|--:|--:|--:|")
    for options in ("default", "tuned"):
        command = [str(program), given.dir, str(given.keys), options]
        times: dict[str, list[tuple[float, float]]] = collections.defaultdict(list)
        for _ in range(given.runs):
            on_leveldb, on_siftdb = measure(command, ""), measure(command, str(library))
            for name, nanoseconds in on_leveldb.items():
                times[name].append((nanoseconds, on_siftdb[name]))
        for name, pairs in times.items():
            theirs, ours = map(statistics.median, zip(*pairs, strict=True))
            print(f"| {options} | {name} | {theirs:,.0f} | {ours:,.0f} | {theirs / ours:.1f}× |")


if __name__ == "__main__":
    main()
