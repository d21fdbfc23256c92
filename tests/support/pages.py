"""Finds the README, the pages under docs/ and their fenced blocks, for tests that run them."""

import pathlib

ROOT = pathlib.Path(__file__).resolve().parents[2]


def paths():
    return [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(path):
    """Each fenced block as (language, number of its first line, text); the language may be "".

    A block that is indented, as in a list, loses that indentation.
    """
    found, fence = [], None
    lines = pathlib.Path(path).read_text(encoding="utf-8").splitlines(keepends=True)
    for number, line in enumerate(lines, 1):
        if not line.lstrip().startswith("```"):
            continue
        if fence is None:
            fence = (number, *line.rstrip().split("```", 1))
            continue
        opened, indentation, language = fence
        text = "".join(row.removeprefix(indentation) for row in lines[opened : number - 1])
        found.append((language, opened + 1, text))
        fence = None
    if fence is not None:
        raise ValueError(f"{path}:{fence[0]}: the block is never closed")
    return found
