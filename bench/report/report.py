#!/usr/bin/env python3
"""Makes report.md and SVG charts from a folder of the comparison's JSON files, in that folder."""

import argparse
from pathlib import Path

import charts
import tables
from results import load_groups
from rows import PEER_ROWS

RATIO_CHARTS = {"core": "headline.svg", "extras": "extras.svg"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    groups = load_groups(folder)
    if not groups:
        parser.error(f"no results in {folder}")
    for suite in PEER_ROWS:
        if len({(group.keys, group.machine) for group in groups if group.suite == suite}) > 1:
            parser.error(f"the {suite} results in {folder} differ in their key count or machine")

    report = tables.render(groups)
    (folder / "report.md").write_text(report, encoding="utf-8")
    print(report)

    for suite, name in RATIO_CHARTS.items():
        of_suite = [group for group in groups if group.suite == suite]
        if of_suite:
            charts.draw_ratios(folder / name, of_suite)


if __name__ == "__main__":
    main()
