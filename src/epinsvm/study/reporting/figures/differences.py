"""The finding's picture: each difference with its interval."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import blended_transform_factory

from epinsvm.study.analysis.records import BETTER, WORSE, Comparison, Verdict
from epinsvm.study.labels import KERNELS, dataset_label
from epinsvm.study.reporting.figures import style

_WIDTH, _LINE = 4.2, 0.155  # Inches. It is narrow enough for a phone, or a journal's column.
_LOOKS: dict[str, dict[str, Any]] = {
    BETTER: {"color": "#0072B2", "marker": ">"},
    WORSE: {"color": "#D55E00", "marker": "<"},
}
_UNCLEAR = {"color": "#555555", "marker": "o", "markerfacecolor": "white"}
_SPARSE = 10  # Up to this many rows get more room.


def draw(record: Verdict) -> Figure:
    groups = _groups(record)
    figure = Figure(figsize=(_WIDTH, 0.6), layout="constrained")
    panel = figure.add_subplot()
    if not groups:
        panel.text(0.5, 0.5, "There is nothing to compare.", ha="center", va="center")
        panel.set_axis_off()
        return figure
    rows = [row for group in groups.values() for _, row in group]
    panel.set_xlim(_limits(rows))
    margin = blended_transform_factory(figure.transFigure, panel.transData)
    places, names, depth = [], [], 0.0
    for heading, group in groups.items():
        lines = style.label(heading, 58)
        bold: dict[str, Any] = {"weight": "bold", "fontfamily": style.fonts(), "in_layout": False}
        panel.text(0.012, depth + 0.2, lines, transform=margin, va="top", **bold)
        depth += lines.count("\n") + 1.3
        top = depth
        for name, row in group:
            names.append(style.label(name, 27))
            height = names[-1].count("\n") + (1.5 if len(rows) <= _SPARSE else 1)
            places.append(depth + height / 2)
            _mark(panel, places[-1], row)
            depth += height
        panel.plot([0, 0], [top, depth], color="black", linewidth=0.7, zorder=1.8)
        depth += 0.4
    panel.set_yticks(places, names, fontfamily=style.fonts())
    panel.set(ylim=(depth - 0.2, 0), axisbelow=True)
    panel.tick_params(axis="y", length=0)
    panel.grid(axis="y", color="#eeeeee", linewidth=0.5)
    panel.spines["left"].set_visible(False)
    panel.locator_params(axis="x", nbins=6)
    side = "Right of zero, the entrant is better" if record.entrants else "Right of zero is better"
    panel.set_xlabel(f"Difference in {record.measure} (points).\n{side}.")
    figure.set_figheight(_LINE * depth + 0.6)
    return figure


def _groups(record: Verdict) -> dict[str, list[tuple[str, Comparison]]]:
    """The rows under each heading, with their names. The best placed model comes first."""
    groups, labels = dict[str, list[tuple[str, Comparison]]](), record.marked_labels
    for contest in record.reported:
        named = {row: row.rival if record.entrants else row.model for row in contest.comparisons}
        sections = defaultdict(list)
        for row in contest.comparisons:
            words = [f"Against {labels[row.rival]}"]
            if record.entrants:
                words = [f"{labels[row.model]} against each rival"]
            words += [f"on {dataset_label(row.dataset)}"] if row.dataset else []
            words += [f"{KERNELS[contest.kernel]} kernel"] if record.has_kernels else []
            sections[", ".join(words)].append(row)
        for heading, rows in sections.items():
            rows.sort(key=lambda row: list(contest.ranks).index(named[row]))
            groups[heading] = [(labels[named[row]], row) for row in rows]
    return groups


def _limits(rows: list[Comparison]) -> tuple[float, float]:
    ends = 100 * np.array([0, *(end for row in rows for end in row.interval or [row.estimate])])
    room = max(0.08 * np.ptp(ends), 0.2)
    return ends.min() - room, ends.max() + room


def _mark(panel: Axes, place: float, row: Comparison) -> None:
    look = _LOOKS.get(row.verdict, _UNCLEAR)
    if row.interval:
        panel.plot(100 * np.array(row.interval), [place] * 2, color=look["color"], linewidth=1.4)
    else:
        panel.axhline(place, color=look["color"], linewidth=0.8, linestyle=":")
    panel.plot(100 * row.estimate, place, markersize=4.5, **look)
