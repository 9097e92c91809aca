"""The step that draws Fig. 1, test accuracy against τ, for each noise level."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from epinsvm.study.analysis.results import read_table
from epinsvm.study.reporting.figures import style
from epinsvm.study.vocabulary import READINGS, dataset_label, noise_label


def run(
    inputs: list[Path],
    outputs: list[Path],
    noise_levels: list[float],
    noise_kind: str,
    protocol: str,
) -> None:
    runs, curves = (table[table.selection == "cv"] for table in map(read_table, inputs))
    for level, path in zip(noise_levels, outputs[::2], strict=True):
        title = f"Test accuracy against τ at {noise_label(level)} {noise_kind} noise"
        title += " (mean ± sd over the splits)" + ", literal protocol" * (protocol == "literal")
        figure = draw(
            runs[runs.noise == level],
            curves[(curves.noise == level) & curves.model.isin(READINGS)],
            title,
        )
        style.save(figure, path.stem, outputs)


def draw(runs: pd.DataFrame, curves: pd.DataFrame, title: str) -> Figure:
    datasets, look = curves.dataset.unique(), style.looks([])
    figure, axes = style.panels([dataset_label(name) for name in datasets])
    reference = runs[runs.model == "svm"]
    for panel, dataset in zip(axes, datasets, strict=True):
        for kernel, rows in reference[reference.dataset == dataset].groupby("kernel"):
            panel.axhline(
                100 * rows.accuracy.mean(),
                color="black",
                linestyle=style.DASHES[kernel],
                linewidth=0.8,
            )
        for (kernel, model), rows in curves[curves.dataset == dataset].groupby(["kernel", "model"]):
            mean, sd = 100 * rows.accuracy, 100 * rows.sd
            panel.fill_between(
                rows.tau,
                mean - sd,
                (mean + sd).clip(upper=100),
                color=look[model]["color"],
                alpha=0.13,
                linewidth=0,
            )
            panel.plot(
                rows.tau,
                mean,
                linestyle=style.DASHES[kernel],
                markevery=1 if len(rows) < 9 else 4,
                **look[model],
            )
        panel.set_xlim(curves.tau.min() - 0.08, curves.tau.max() + 0.08)
        panel.locator_params(nbins=5)
    figure.supxlabel("τ")
    figure.supylabel("Test accuracy (%)")
    style.legend(
        figure,
        title,
        [*curves.model.unique(), *reference.model.unique()],
        curves.kernel.unique(),
        plain=["svm"],
    )
    return figure
