"""The step that draws Fig. 1, test accuracy against τ, for each noise level."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from epinsvm.study.analysis.records import PAPER_MODELS
from epinsvm.study.analysis.results import read_table, under
from epinsvm.study.config.models import READINGS
from epinsvm.study.config.settings import Config
from epinsvm.study.jobs.products import tau_figures
from epinsvm.study.labels import at_noise, dataset_label
from epinsvm.study.reporting.figures import style


def run(runs: Path, curves: Path, files: list[Path], config: Config) -> None:
    chosen, along = (table[table.selection == "cv"] for table in map(read_table, (runs, curves)))
    along = along[along.model.isin(READINGS)]
    for name, noise in tau_figures(config).items():
        title = f"Test accuracy against τ {at_noise(*noise)}"
        many = len(config.datasets) > style.MOST_DATASETS
        title += "" if many else " (mean ± sd over the splits)"
        title += ", literal protocol" if config.protocol == "literal" else ""
        tables = under(chosen, *noise), under(along, *noise)
        labels = {model: config.labels[model] for model in PAPER_MODELS if model in config.labels}
        figure = draw(*(_pooled(*tables) if many else tables), title, labels)
        style.save(figure, name, files)


def _pooled(runs: pd.DataFrame, curves: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As one data set. A τ that is unbounded on one of them has no mean."""
    name = f"Mean of {runs.dataset.nunique()} data sets"
    by_point = curves.groupby(["kernel", "model", "tau"]).accuracy
    means = by_point.mean().where(by_point.count() == by_point.size()).reset_index()
    return runs.assign(dataset=name), means.assign(dataset=name, sd=0.0)


def draw(runs: pd.DataFrame, curves: pd.DataFrame, title: str, labels: dict[str, str]) -> Figure:
    datasets, look = curves.dataset.unique(), style.looks(labels)
    figure, axes = style.panels([dataset_label(name) for name in datasets])
    reference = runs[runs.model == "svm"]
    for panel, dataset in zip(axes, datasets, strict=True):
        for kernel, rows in reference[reference.dataset == dataset].groupby("kernel"):
            panel.axhline(
                100
                * round(rows.accuracy.mean(), 12),  # As the curves are, or a flat one is magnified.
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
        labels,
        [*curves.model.unique(), *reference.model.unique()],
        curves.kernel.unique(),
        plain=["svm"],
    )
    return figure
