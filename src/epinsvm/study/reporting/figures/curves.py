"""The ROC and precision-recall curves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from epinsvm.arrays import Floats, Mask
from epinsvm.study.analysis.records import Verdict
from epinsvm.study.analysis.results import Decisions
from epinsvm.study.labels import dataset_label
from epinsvm.study.reporting.figures import style

_GRID = np.linspace(0, 1, 101)
_KINDS = {
    "roc": ("ROC curves", "False positive rate", "True positive rate"),
    "pr": ("Precision-recall curves", "Recall", "Precision"),
}


def draw(
    runs: pd.DataFrame, decisions: list[Decisions], record: Verdict, setting: str
) -> Iterator[tuple[str, Figure]]:
    """A model with a reused run is left out, since that has no decision values."""
    lacking = runs.model[[not decisions[row].has_values for row in runs.index]]
    runs = runs[runs.model.isin(record.featured) & ~runs.model.isin(lacking)]
    titles = runs.dataset.map(dataset_label)
    if titles.nunique() > style.MOST_DATASETS:
        titles[:] = f"Mean of {titles.nunique()} data sets"
    lines = {
        key: np.mean([_macro(decisions[row]) for row in rows.index], axis=0)
        for key, rows in runs.groupby([titles, "kernel", "model"], sort=False)
    }
    setting += " (many classes: macro average)" if (runs.classes > 2).any() else ""
    look, models, names = style.looks(record.featured), list(runs.model.unique()), titles.unique()
    for place, (name, (heading, across, up)) in enumerate(_KINDS.items()):
        figure, axes = style.panels(list(names) or ["Reused runs have no decision values"])
        panels = dict(zip(names, axes, strict=False))
        for (title, kernel, model), curves in lines.items():
            spaced = (5 + 7 * models.index(model) % 30, 30)
            dashes = style.DASHES[kernel] if record.reported[1:] else "-"
            line = {"linestyle": dashes, "linewidth": 0.9, "markevery": spaced, **look[model]}
            panels[title].plot(_GRID, curves[place], **line)
        for panel in axes:
            panel.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], ylim=(-0.03, 1.03))
        figure.supxlabel(across)
        figure.supylabel(up)
        kernels = runs.kernel.unique() if record.reported[1:] else []
        style.legend(figure, f"{heading} {setting}", record.featured_labels, models, kernels)
        yield name, figure


def _macro(run: Decisions) -> Floats:
    if run.n_classes == 2:
        return both_curves(run.truth == 1, run.values)
    by_class = [
        both_curves(run.truth == code, run.values[:, code]) for code in np.unique(run.truth)
    ]
    return np.asarray(np.mean(by_class, axis=0))


def both_curves(positive: Mask, values: Floats) -> Floats:
    """The true positive rate at 101 false positive rates, and the precision at 101 recalls."""
    false_rate, recall, _ = roc_curve(positive, values, drop_intermediate=False)
    # Steps, not lines: a straight line between two points of precision would flatter it.
    reached = np.searchsorted(recall, _GRID.clip(min=1e-9) - 1e-12)
    hits, false_alarms = recall[reached] * positive.sum(), false_rate[reached] * (~positive).sum()
    return np.array([np.interp(_GRID, false_rate, recall), hits / (hits + false_alarms)])
