"""The step that draws scores against noise and parameters, and the ROC and PR curves."""

from itertools import product
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from epinsvm.study.analysis.records import Verdict
from epinsvm.study.analysis.results import read_decisions, read_table, under
from epinsvm.study.config.settings import Config
from epinsvm.study.data.noise import NO_NOISE
from epinsvm.study.jobs.products import summary_figures
from epinsvm.study.labels import KERNELS, SELECTIONS, at_noise, in_prose, kind_label
from epinsvm.study.reporting.figures import curves, style
from epinsvm.study.reporting.figures import sensitivity as sensitivities


def run(
    runs: Path,
    surfaces: Path,
    decisions: Path,
    sensitivity: Path,
    verdict: Path,
    files: list[Path],
    config: Config,
) -> None:
    record, table, least = Verdict.read(verdict), read_table(runs), config.noises[0]
    kernels = [contest.kernel for contest in record.reported]
    table = table[(table.selection == config.selection) & table.kernel.isin(kernels)]
    style.save(_noise(table, record, config), "noise", files)
    along = read_table(sensitivity)
    style.save(sensitivities.draw(along[along.kernel.isin(kernels)], record), "sensitivity", files)
    setting = f"{at_noise(*least)}, {SELECTIONS[config.selection]}"
    for name, figure in curves.draw(
        under(table, *least), read_decisions(decisions), record, setting
    ):
        style.save(figure, name, files)
    if "surface" in summary_figures(config):
        points = under(read_table(surfaces), *least)
        if (featured := points.model.isin(record.featured)).any():
            points = points[featured]
        style.save(_surface(points, at_noise(*least), config.labels), "surface", files)


def _noise(runs: pd.DataFrame, record: Verdict, config: Config) -> Figure:
    look, measure = style.looks(record.featured), config.tuned_by.label
    parts = list(product(config.noise_kind, runs.kernel.unique()))
    figure, axes = style.panels([style.kernel_title(each, record.has_kernels) for _, each in parts])
    for panel, (kind, kernel) in zip(axes, parts, strict=True):
        rows = runs[(runs.kernel == kernel) & runs.noise_kind.isin([NO_NOISE, kind])]
        means = 100 * rows.pivot_table("score", "noise", "model")
        for model in rows.model.unique():
            panel.plot(100 * means.index, means[model], markersize=4, **look[model])
        if len(means) == 1:
            panel.set_xticks(100 * means.index)
        panel.set_xlabel(style.label(f"{kind_label(kind).capitalize()} noise (%)", 20))
    figure.supylabel(f"Mean test {in_prose(measure)} (%)")
    title = f"{measure} against noise, {SELECTIONS[config.selection]}"
    style.legend(figure, title, record.featured_labels, record.models)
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
