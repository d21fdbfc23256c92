#!/usr/bin/env python3
"""Times `kvtool import` against `ldb dump | kvtool load`, on sources of several shapes."""

import argparse
import os
import pathlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Source(NamedTuple):
    title: str
    engine: str
    value_bytes: int
    last_step: str  # see tests/tools/import/make_source.cc
    settings: str = ""


SOURCES = {
    "rocksdb": Source("RocksDB, 100-byte values", "rocksdb", 100, "compact"),
    # `ldb` cannot read a LevelDB that has several tables in level 0.
    "leveldb": Source("LevelDB, 100-byte values", "leveldb", 100, "compact"),
    "small": Source("RocksDB, 8-byte values", "rocksdb", 8, "compact"),
    "log": Source("RocksDB, all in its log", "rocksdb", 100, "die", "write_buffer_size=4G"),
}


def make_source(build: pathlib.Path, source: Source, rows: int, path: pathlib.Path) -> None:
    writer = build / f"tests/tools/import/make_{source.engine}_source"
    steps = f"fill {rows} {source.value_bytes}\n{source.last_step}\n"
    subprocess.run([writer, path, source.settings], input=steps, text=True, check=True)


def seconds_to_copy(script: str, kvtool: pathlib.Path, source: pathlib.Path, rows: int) -> float:
    """Runs `script` with the program, the source and a new database as $0, $1 and $2."""
    target = source.with_name("target")
    os.sync()
    start = time.monotonic()
    subprocess.run(["sh", "-c", script, kvtool, source, target], stdout=subprocess.PIPE, check=True)
    seconds = time.monotonic() - start
    stored = int(subprocess.check_output([kvtool, "scan", target, "--count"]))
    if stored != rows:
        sys.exit(f"{script}: {stored} of {rows} rows were stored")
    shutil.rmtree(target)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path, help="a build with the tests")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=3, help="in turns; the medians count")
    parser.add_argument("--only", choices=SOURCES)
    parser.add_argument("--dir", default=".", help="for 500 bytes a row of temporary files")
    options = parser.parse_args()
    if not shutil.which("ldb"):
        sys.exit("This needs ldb: install rocksdb-tools.")
    kvtool = options.build / "tools/kvtool"
    scripts = ['ldb --db="$1" dump --hex | "$0" load "$2" - --format ldb', '"$0" import "$1" "$2"']

    print("| Source | The pipe, s | `kvtool import`, s | Times faster |\n|---|--:|--:|--:|")
    for source in [SOURCES[options.only]] if options.only else SOURCES.values():
        with tempfile.TemporaryDirectory(dir=options.dir) as scratch:
            path = pathlib.Path(scratch, "source")
            make_source(options.build, source, options.rows, path)
            runs = [
                [seconds_to_copy(script, kvtool, path, options.rows) for script in scripts]
                for _ in range(options.runs)
            ]
        piped, imported = map(statistics.median, zip(*runs, strict=True))
        print(f"| {source.title} | {piped:.2f} | {imported:.2f} | {piped / imported:.1f} |")


if __name__ == "__main__":
    main()
