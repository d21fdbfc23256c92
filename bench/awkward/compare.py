#!/usr/bin/env python3
"""Runs each awkward workload on siftdb and then on RocksDB, and prints a Markdown table."""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path

COLUMNS = ("time, s", "written, MB", "disk, MB")


def output_of(program: Path, *flags: str) -> list[str]:
    done = subprocess.run([program, *flags], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"compare.py: {program.name} {' '.join(flags)} failed")
    return done.stdout.splitlines()


def measure(program: Path, workload: str, keys: int, data: Path) -> dict[str, float]:
    # So that no run pays for the last one's writes.
    subprocess.run(["sync", "--file-system", data], check=True)
    lines = output_of(program, f"--workload={workload}", f"--keys={keys}", f"--dir={data}")
    return {name: float(value) for name, value in (line.split("\t") for line in lines)}


def medians(runs: tuple[dict[str, float], ...]) -> dict[str, float]:
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cell(ours: float, theirs: float) -> str:
    ratio = f"{ours / theirs:.2f}" if theirs > 0 else "-"
    if ours > theirs * 1.005:
        ratio = f"**{ratio}**"
    return f"{ratio} ({figure(ours)} / {figure(theirs)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build with SIFTDB_BENCH_PEERS")
    parser.add_argument("workloads", nargs="*", help="default all")
    parser.add_argument("--keys", type=int, default=5_000_000, help="all sizes follow it")
    parser.add_argument("--data", type=Path, help="for the databases; default the build")
    parser.add_argument("--runs", type=int, default=1, help="each figure is the median of so many")
    arguments = parser.parse_intermixed_args()
    programs = [arguments.build / "bench" / f"awkward_{name}" for name in ("siftdb", "rocksdb")]
    for program in programs:
        if not program.exists():
            parser.error(f"{program} has not been built")
    peer, *workloads = output_of(programs[1], "--list")

    print(f"Each cell is siftdb over {peer}, and then both figures. **Bold** is over 1.\n")
    print("| Workload |", " | ".join(COLUMNS), "| also |")
    print("|---|--:|--:|--:|---|")
    for workload in arguments.workloads or workloads:
        data = arguments.data or arguments.build
        runs = [
            [measure(program, workload, arguments.keys, data) for program in programs]
            for _ in range(arguments.runs)
        ]
        ours, theirs = (medians(of_engine) for of_engine in zip(*runs, strict=True))
        cells = {name: cell(ours[name], theirs[name]) for name in ours}
        common = " | ".join(cells.pop(name) for name in COLUMNS)
        also = "; ".join(f"{name}: {text}" for name, text in cells.items())
        print(f"| `{workload}` | {common} | {also} |", flush=True)


if __name__ == "__main__":
    main()
