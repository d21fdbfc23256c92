#!/usr/bin/env python3
"""Times `kvtool load` in each format against RocksDB's `ldb load`, on the same shuffled rows."""

import argparse
import contextlib
import os
import pathlib
import random
import shutil
import subprocess
import sys
import tempfile
import time

SPELLINGS = {
    "ldb": lambda key, value: f"0x{key.encode().hex()} ==> 0x{value.encode().hex()}\n",
    "csv": lambda key, value: f"{key},{value}\n",
    "jsonl": lambda key, value: f'{{"key":"{key}","value":"{value}"}}\n',
}


def write_inputs(folder, rows):
    """Keys of 16 digits, and values of 100 bytes that compress to about half."""
    chance = random.Random(1)
    with contextlib.ExitStack() as stack:
        files = {name: stack.enter_context(open(folder / name, "w")) for name in SPELLINGS}
        for number in chance.sample(range(rows), rows):
            key, value = f"{number:016}", chance.randbytes(25).hex() * 2
            for name, spell in SPELLINGS.items():
                files[name].write(spell(key, value))
        files["ldb"].write(f"Keys in range: {rows}\n")


def measure(command, source):
    """Returns the seconds, and the peak resident MiB."""
    os.sync()
    with open(source, "rb") as rows:
        start = time.monotonic()
        # As our own child, it would inherit our peak.
        timed = subprocess.run(
            ["time", "-f", "%M", *command], stdin=rows, capture_output=True, check=True
        )
    return time.monotonic() - start, int(timed.stderr.split()[-1]) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kvtool", help="the built program")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--dir", default=".", help="for 820 bytes a row of temporary files")
    options = parser.parse_args()
    if not (shutil.which("ldb") and shutil.which("time")):
        sys.exit("This needs ldb and GNU time: install rocksdb-tools and time.")

    with tempfile.TemporaryDirectory(dir=options.dir) as scratch:
        folder = pathlib.Path(scratch)
        database, rocks = folder / "db", folder / "rocks"
        write_inputs(folder, options.rows)
        ldb = ["ldb", f"--db={rocks}", "load", "--hex", "--create_if_missing"]
        theirs, memory = measure(ldb, folder / "ldb")
        print("| Loader | Seconds | Times faster | Peak MiB |\n|---|--:|--:|--:|")
        print(f"| `ldb load` | {theirs:.1f} | | {memory:.0f} |")

        def compare(title, command, source, rival_seconds):
            seconds, memory = measure(command, source)
            stored = int(subprocess.check_output([options.kvtool, "scan", database, "--count"]))
            if stored != options.rows:
                sys.exit(f"{title}: {stored} of {options.rows} rows were stored")
            shutil.rmtree(database)
            print(f"| {title} | {seconds:.1f} | {rival_seconds / seconds:.1f} | {memory:.0f} |")

        load = [options.kvtool, "load", database, "-", "--format"]
        for name in SPELLINGS:
            compare(f"`kvtool load`, {name}", [*load, name], folder / name, theirs)


if __name__ == "__main__":
    main()
