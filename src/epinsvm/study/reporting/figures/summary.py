"""The step that draws accuracy against noise, the C × τ surface, and the ROC and PR curves."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from epinsvm.arrays import Floats
from epinsvm.study.analysis.results import read_decisions, read_table
from epinsvm.study.reporting.figures import style
from epinsvm.study.vocabulary import (
    KERNELS,
    SELECTIONS,
    dataset_label,
    main_selection,
    model_label,
    noise_label,
)

_GRID = np.linspace(0, 1, 101)


def run(inputs: list[Path], outputs: list[Path], noise_kind: str, protocol: str) -> None:
    runs, surfaces = map(read_table, inputs[:2])
    decisions = read_decisions(inputs[2])
    selection = main_selection(protocol)
    runs = runs[runs.selection == selection]
    lowest = runs[runs.noise == runs.noise.min()]
    at_lowest = f"at {noise_label(runs.noise.min())} {noise_kind} noise"
    style.save(_noise(runs, noise_kind, SELECTIONS[selection]), "noise", outputs)
    for name, title, curve, labels in [
        ("roc", "ROC curves", _true_positive_rate, ("False positive rate", "True positive rate")),
        ("pr", "Precision-recall curves", _precision, ("Recall", "Precision")),
    ]:
        heading = f"{title} {at_lowest}, {SELECTIONS[selection]}"
        style.save(_curves(lowest, decisions, curve, heading, labels), name, outputs)
    if any(path.stem == "surface" for path in outputs):
        style.save(
            _surface(surfaces[surfaces.noise == runs.noise.min()], at_lowest), "surface", outputs
        )


def _noise(runs: pd.DataFrame, noise_kind: str, selection: str) -> Figure:
    kernels, models = runs.kernel.unique(), runs.model.unique()
    figure, axes = style.panels([f"{KERNELS[kernel].capitalize()} kernel" for kernel in kernels])
    look = style.looks(models)
    for panel, kernel in zip(axes, kernels, strict=True):
        means = 100 * runs[runs.kernel == kernel].pivot_table("accuracy", "noise", "model")
        for model in models:
            panel.plot(100 * means.index, means[model], markersize=4, **look[model])
        if len(means) == 1:
            panel.set_xticks(100 * means.index)
        panel.set(xlabel=f"{noise_kind.capitalize()} noise (%)", ylabel="Mean test accuracy (%)")
    style.legend(figure, f"Accuracy against noise, {selection}", models)
    return figure


def _true_positive_rate(labels: Floats, values: Floats) -> Floats:
    false_rate, true_rate, _ = roc_curve(labels, values)
    return np.asarray(np.interp(_GRID, false_rate, true_rate))


def _precision(labels: Floats, values: Floats) -> Floats:
    """Steps, not lines: a straight line between two points of this curve would flatter it."""
    precision, recall = (part[-2::-1] for part in precision_recall_curve(labels, values)[:2])
    return np.asarray(precision[np.searchsorted(recall, _GRID.clip(min=1e-9) - 1e-12)])


def _curves(
    runs: pd.DataFrame,
    decisions: list[tuple[Floats, Floats]],
    curve: Callable[[Floats, Floats], Floats],
    title: str,
    labels: tuple[str, str],
) -> Figure:
    datasets, models = runs.dataset.unique(), list(runs.model.unique())
    figure, axes = style.panels([dataset_label(name) for name in datasets])
    look = style.looks(models)
    for panel, dataset in zip(axes, datasets, strict=True):
        for (kernel, model), rows in runs[runs.dataset == dataset].groupby(
            ["kernel", "model"], sort=False
        ):
            mean = np.mean([curve(*decisions[row]) for row in rows.index], axis=0)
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
    figure.supxlabel(labels[0])
    figure.supylabel(labels[1])
    style.legend(figure, title, models, runs.kernel.unique())
    return figure


def _surface(surfaces: pd.DataFrame, at_noise: str) -> Figure:
    groups = dict(list(surfaces.groupby(["kernel", "model"], sort=False)))
    titles = [f"{model_label(model)}, {KERNELS[kernel]}" for kernel, model in groups]
    figure, axes = style.panels(
        titles or ["No model searches both C and τ"], most_columns=3, height=1.9
    )
    for panel, rows in zip(axes, groups.values(), strict=False):
        table = 100 * rows.groupby(["C", "tau"]).accuracy.mean(skipna=False).unstack()
        image = panel.imshow(table, origin="lower", aspect="auto", cmap="cividis")
        for axis, values in [(panel.xaxis, table.columns), (panel.yaxis, table.index)]:
            places = range(0, len(values), max(-(-(len(values) - 1) // 4), 1))
            axis.set_ticks(places, [f"{values[place]:.3g}" for place in places])
        figure.colorbar(image, ax=panel, pad=0.02).ax.locator_params(nbins=4)
    figure.supxlabel("τ")
    figure.supylabel("C")
    figure.suptitle(f"Mean test accuracy (%) over C and τ {at_noise}")
    return figure
