"""The report as Markdown."""

from results import ENGINE_TITLES, OURS, SHAPE_TITLES
from rows import OWN_ROWS, PEER_ROWS, quotient

LEGEND = """\
Times are in ns per operation unless a row gives another unit. A ratio compares siftdb with the best
of RocksDB and LevelDB, default or tuned; LMDB is only reported. For a time it is how many times
faster siftdb is, and for a size how many times larger. A ratio in bold misses its target."""


def _number(value):
    if value is None:
        return ""
    if abs(value) >= 100 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"


def _is_missed(value, target):
    return value is not None and target is not None and not target.is_met(value)


def _result(value, target):
    return f"**{_number(value)}**" if _is_missed(value, target) else _number(value)


def _judgement(value, target):
    """The cells for a result, its target and whether that is met."""
    if value is None or target is None:
        return [_number(value), "", ""]
    return [_result(value, target), str(target), "**no**" if _is_missed(value, target) else "yes"]


def _table(header, lines):
    """Nothing if there are no lines."""
    if not lines:
        return ""
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *lines])


def _summary_table(groups):
    lines = []
    for row in PEER_ROWS["core"]:
        ratios = [group.ratio(row) for group in groups]
        if row.target and any(ratios):
            lines.append([row.title, str(row.target), *(_result(r, row.target) for r in ratios)])
    return _table(["Ratio", "target", *(SHAPE_TITLES[group.shape] for group in groups)], lines)


def _peer_table(group):
    lines = []
    for row in PEER_ROWS.get(group.suite, []):
        figures = [group.figure(engine, row.figure) for engine in group.engines]
        if any(figures):
            judgement = _judgement(group.ratio(row), row.target)
            lines.append([row.title, *map(_number, figures), *judgement])
    engines = [ENGINE_TITLES[engine] for engine in group.engines]
    return _table(["", *engines, "ratio", "target", "met"], lines)


def _own_table(group):
    lines = []
    for row in OWN_ROWS[group.suite]:
        value, terms = group.figure(OURS, row.figure), ""
        if row.divisor:
            divisor = group.figure(OURS, row.divisor)
            value, terms = quotient(value, divisor), f"{_number(value)} / {_number(divisor)}"
        if value is not None:
            lines.append([row.title, terms, *_judgement(value, row.target)])
    return _table(["siftdb alone", "", "result", "target", "met"], lines)


def render(groups):
    machines = sorted({group.machine for group in groups})
    versions = {
        f"{ENGINE_TITLES[engine.removesuffix('-tuned')]} {group.runs[engine]['version']}": None
        for group in groups
        for engine in group.engines
    }
    parts = [
        "# siftdb and its peers",
        f"{', '.join(versions)}, on {' and '.join(machines)}.",
        LEGEND,
        _summary_table([group for group in groups if group.suite == "core"]),
    ]
    for group in groups:
        heading = f"## {group.suite.capitalize()}: {group.title}"
        parts += [heading, _peer_table(group), _own_table(group)]
    return "\n\n".join(filter(None, parts)) + "\n"
