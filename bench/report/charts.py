"""The report's SVG charts, drawn by gnuplot: one cluster of horizontal bars for each row."""

import subprocess

from results import SHAPE_TITLES
from rows import PEER_ROWS

SHAPE_COLOURS = dict(zip(SHAPE_TITLES, ["#0b4f8a", "#3b8bc9", "#e08a1e", "#4c9a5f"]))
CLUSTER_HEIGHT = 0.8  # of the distance between two rows
LABEL_WIDTH = 0.1  # of the longest bar


def _data(lines):
    """Inline data for one element of a `plot` command."""
    return "".join(" ".join(map(str, line)) + "\n" for line in lines) + "e\n"


def draw_ratios(path, groups):
    """How many times faster siftdb is on each row with a target, for groups of one suite."""
    rows = [
        row
        for row in PEER_ROWS[groups[0].suite]
        if row.is_time and row.target and any(group.ratio(row) for group in groups)
    ]
    if not rows:
        return
    series = [
        (SHAPE_TITLES[group.shape], SHAPE_COLOURS[group.shape], [group.ratio(row) for row in rows])
        for group in groups
        if any(group.ratio(row) for row in rows)
    ]
    targets = [(y, row.target.bound) for y, row in enumerate(rows)]
    longest = max(value for _, _, values in series for value in values if value)

    def label_at(value, y):
        """A label that its row's target line would cross starts after the line."""
        bound = dict(targets).get(y, 0)
        return bound if 0 < bound - value < LABEL_WIDTH * longest else value

    thickness = CLUSTER_HEIGHT / len(series)
    elements, data = [], []
    for number, (name, colour, values) in enumerate(series):
        offset = (number + 0.5) * thickness - CLUSTER_HEIGHT / 2
        bars = [(v, y + offset, label_at(v, y), f'"{v:.1f}×"') for y, v in enumerate(values) if v]
        elements += [
            f"'-' using 1:2:(0):1:($2-{thickness / 2}):($2+{thickness / 2}) with boxxyerror"
            f" linecolor rgb '{colour}' title '{name}'",
            "'-' using 3:2:4 with labels left offset 0.3,0.05 font ',10' notitle",
        ]
        data += [_data(bars), _data(bars)]
    elements.append("'-' with vectors nohead linewidth 2 linecolor rgb 'red' title 'target'")
    data.append(_data((bound, y - 0.47, 0, 0.94) for y, bound in targets))

    # gnuplot reads a tic's label as a format.
    row_titles = ", ".join(f"'{row.title}' {y}" for y, row in enumerate(rows)).replace("%", "%%")
    title = (
        "siftdb against the best of RocksDB and LevelDB, default or tuned\\n"
        f"{groups[0].keys:,} keys; {groups[0].machine}"
    )
    height = 170 + len(rows) * (15 * len(series) + 6)
    script = f"""
        set encoding utf8
        set terminal svg size 900,{height} font 'sans-serif,13' noenhanced background '#ffffff'
        set title "{title}"
        set xlabel 'times faster' offset 0,0.7
        set yrange [{len(rows) - 0.4}:-0.6]
        set ytics ({row_titles}) scale 0
        set xtics nomirror
        set grid xtics linetype 1 linecolor rgb '#e4e4e4'
        set border 3 linecolor rgb '#808080'
        set tics textcolor rgb '#000000'
        set key below Left reverse samplen 1.5 height 1 font ',12'
        set style fill solid noborder
        set xrange [0:{1.1 * max(longest, *(bound for _, bound in targets))}]
        plot {", ".join(elements)}\n{"".join(data)}"""
    drawn = subprocess.run(["gnuplot"], input=script.encode(), stdout=subprocess.PIPE, check=True)
    path.write_bytes(drawn.stdout)
