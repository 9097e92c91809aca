"""Test accuracy against each searched parameter."""

import json
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from epinsvm.study.analysis.records import Verdict
from epinsvm.study.labels import parameter_label, parameter_value
from epinsvm.study.reporting.figures import style

_SHARED = ("C", "gamma")  # The kernel machines' models share a panel for each of these.
_TICKS = 5


def draw(points: pd.DataFrame, record: Verdict) -> Figure:
    """`points` is sensitivity.csv."""
    shared = points.parameter.isin(_SHARED) & ~points.model.isin(record.kernel_free)
    groups = dict(list(points[shared].groupby("parameter", sort=False)))
    panels = [(name, "", rows) for name, rows in groups.items()]
    own = list(points[~shared].groupby(["model", "parameter"], sort=False))
    own.sort(key=lambda group: group[0][0] not in record.entrants)
    panels += [(name, record.labels[model], rows) for (model, name), rows in own]
    titles = [title or "Kernel models" for _, title, _ in panels]
    figure, axes = style.panels(titles or ["No parameter was searched"], height=1.45)
    if not panels:
        axes[0].set_axis_off()
        return figure
    for panel, (name, _, rows) in zip(axes, panels, strict=True):
        _lines(panel, rows, record)
        panel.set_xlabel(style.label(parameter_label(name), 24), labelpad=1)
    figure.supylabel("Mean test accuracy (%)")
    searching = set(points.model)
    kernels = points.kernel.unique() if record.reported[1:] else []
    drawn = [model for model in record.models if model in searching]
    style.legend(figure, "Sensitivity to each parameter", record.featured_labels, drawn, kernels)
    return figure


def _lines(panel: Axes, rows: pd.DataFrame, record: Verdict) -> None:
    look, places = style.looks(record.featured), _places(list(rows.value.unique()))
    # A grey line that stands alone need not give way to others.
    unnamed = rows.model.nunique() == 1 and rows.model.iloc[0] not in record.featured
    alone: dict[str, Any] = {"color": "#666666"} if unnamed else {}
    by_point = rows.groupby(["kernel", "model", "value"], sort=False).accuracy
    # A point that is unbounded on one set has no mean.
    means = 100 * by_point.mean().where(by_point.count() == by_point.size())
    for (kernel, model), line in means.groupby(["kernel", "model"], sort=False):
        along = line.droplevel(["kernel", "model"]).rename(places).sort_index()
        dashes = style.DASHES[kernel] if record.reported[1:] else "-"
        panel.plot(along.index, along, linestyle=dashes, **look[model] | alone)
    values = sorted(places, key=places.__getitem__)
    shown = values[:: -(-(len(values) - 1) // (_TICKS - 1)) or 1]
    names = [style.label(parameter_value(_parsed(value)), 9) for value in shown]
    slanted: dict[str, Any] = (
        {"rotation": 35, "ha": "right"} if len(names) * max(map(len, names)) > 20 else {}
    )
    panel.set_xticks([places[value] for value in shown], names, fontfamily=style.fonts(), **slanted)
    panel.locator_params(axis="y", nbins=4)


def _places(values: list[object]) -> dict[object, int]:
    """Evenly spaced, which suits grids of any scale: numbers by size, and the rest as listed."""
    if all(isinstance(_parsed(value), int | float) for value in values):
        values = sorted(values, key=lambda value: float(_parsed(value)))
    return {value: place for place, value in enumerate(values)}


def _parsed(value: object) -> Any:
    return json.loads(value) if isinstance(value, str) else value
