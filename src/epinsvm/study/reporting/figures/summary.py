"""The step that draws accuracy against noise, the C × τ surface, and the ROC and PR curves."""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from epinsvm.arrays import Floats, Mask
from epinsvm.study.analysis.results import Decisions, read_decisions, read_table, under
from epinsvm.study.config.settings import Config
from epinsvm.study.data.noise import NO_NOISE
from epinsvm.study.jobs.products import summary_figures
from epinsvm.study.labels import (
    KERNELS,
    SELECTIONS,
    at_noise,
    dataset_label,
    in_prose,
    kind_label,
)
from epinsvm.study.reporting.figures import style

_GRID = np.linspace(0, 1, 101)
_Curve = Callable[[Mask, Floats], Floats]


def run(runs: Path, surfaces: Path, decisions: Path, files: list[Path], config: Config) -> None:
    table, decided, labels = read_table(runs), read_decisions(decisions), config.labels
    table, least = table[table.selection == config.selection], config.noises[0]
    at_lowest, selection = at_noise(*least), SELECTIONS[config.selection]
    style.save(_noise(table, config), "noise", files)
    for name, title, curve, axes in [
        ("roc", "ROC curves", _true_positive_rate, ("False positive rate", "True positive rate")),
        ("pr", "Precision-recall curves", _precision, ("Recall", "Precision")),
    ]:
        heading = f"{title} {at_lowest}, {selection}"
        figure = _curves(under(table, *least), decided, curve, heading, axes, labels)
        style.save(figure, name, files)
    if "surface" in summary_figures(config):
        points = read_table(surfaces)
        style.save(_surface(under(points, *least), at_lowest, labels), "surface", files)


def _noise(runs: pd.DataFrame, config: Config) -> Figure:
    models, measure = runs.model.unique(), config.tuned_by.label
    parts = list(product(config.noise_kind, config.kernels))
    figure, axes = style.panels([f"{KERNELS[kernel].capitalize()} kernel" for _, kernel in parts])
    look = style.looks(models)
    for panel, (kind, kernel) in zip(axes, parts, strict=True):
        rows = runs[(runs.kernel == kernel) & runs.noise_kind.isin([NO_NOISE, kind])]
        means = 100 * rows.pivot_table("score", "noise", "model")
        for model in models:
            panel.plot(100 * means.index, means[model], markersize=4, **look[model])
        if len(means) == 1:
            panel.set_xticks(100 * means.index)
        panel.set_xlabel(style.label(f"{kind_label(kind).capitalize()} noise (%)", 20))
    figure.supylabel(f"Mean test {in_prose(measure)} (%)")
    title = f"{measure} against noise, {SELECTIONS[config.selection]}"
    style.legend(figure, title, config.labels, models)
    return figure


def _macro(curve: _Curve, run: Decisions) -> Floats:
    if run.n_classes == 2:
        return curve(run.truth == 1, run.values)
    by_class = [curve(run.truth == code, run.values[:, code]) for code in np.unique(run.truth)]
    return np.asarray(np.mean(by_class, axis=0))


def _true_positive_rate(positive: Mask, values: Floats) -> Floats:
    false_rate, true_rate, _ = roc_curve(positive, values)
    return np.asarray(np.interp(_GRID, false_rate, true_rate))


def _precision(positive: Mask, values: Floats) -> Floats:
    """Steps, not lines: a straight line between two points of this curve would flatter it."""
    precision, recall = (part[-2::-1] for part in precision_recall_curve(positive, values)[:2])
    return np.asarray(precision[np.searchsorted(recall, _GRID.clip(min=1e-9) - 1e-12)])


def _curves(
    runs: pd.DataFrame,
    decisions: list[Decisions],
    curve: _Curve,
    title: str,
    axis_names: tuple[str, str],
    labels: dict[str, str],
) -> Figure:
    datasets, models = runs.dataset.unique(), list(runs.model.unique())
    if (runs.classes > 2).any():
        title += " (many classes: macro average)"
    figure, axes = style.panels([dataset_label(name) for name in datasets])
    look = style.looks(models)
    for panel, dataset in zip(axes, datasets, strict=True):
        for (kernel, model), rows in runs[runs.dataset == dataset].groupby(
            ["kernel", "model"], sort=False
        ):
            mean = np.mean([_macro(curve, decisions[row]) for row in rows.index], axis=0)
            spaced = (5 + 7 * models.index(model) % 30, 30)
            panel.plot(
                _GRID,
                mean,
                linestyle=style.DASHES[kernel],
                linewidth=0.9,
                markevery=spaced,
                **look[model],
            )
        panel.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], ylim=(-0.03, 1.03))
    figure.supxlabel(axis_names[0])
    figure.supylabel(axis_names[1])
    style.legend(figure, title, labels, models, runs.kernel.unique())
    return figure


def _surface(surfaces: pd.DataFrame, at_lowest: str, labels: dict[str, str]) -> Figure:
    groups = dict(list(surfaces.groupby(["kernel", "model"], sort=False)))
    titles = [f"{labels[model]}, {KERNELS[kernel]}" for kernel, model in groups]
    figure, axes = style.panels(
        titles or ["No model searches both C and τ"], most_columns=3, height=1.9
    )
    for panel, rows in zip(axes, groups.values(), strict=False):
        table = (
            100
            * rows.groupby(["C", "tau"])
            .accuracy.agg(lambda each: each.mean(skipna=False))
            .unstack()
        )
        image = panel.imshow(table, origin="lower", aspect="auto", cmap="cividis")
        for axis, values in [(panel.xaxis, table.columns), (panel.yaxis, table.index)]:
            places = range(0, len(values), max(-(-(len(values) - 1) // 4), 1))
            axis.set_ticks(places, [f"{values[place]:.3g}" for place in places])
        figure.colorbar(image, ax=panel, pad=0.02).ax.locator_params(nbins=4)
    figure.supxlabel("τ")
    figure.supylabel("C")
    figure.suptitle(f"Mean test accuracy (%) over C and τ {at_lowest}")
    return figure
