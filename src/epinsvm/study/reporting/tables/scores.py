"""The step that writes Tables 3-4 and their test-tuned siblings."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from epinsvm.metrics import Confusion, Metric, metric_named
from epinsvm.study.analysis.results import read_decisions, read_table, relative_gaps
from epinsvm.study.config.settings import Config
from epinsvm.study.jobs.products import TABLE_NUMBERS, score_tables
from epinsvm.study.labels import KERNELS, dataset_label, in_prose, kind_label, noise_label
from epinsvm.study.reporting.tables.markup import Cell, Column, Table

_CHOICE = {
    "cv": "Parameters are chosen by cross-validation on the training rows.",
    "test": "Test-tuned: parameters are chosen on the test rows, so the scores are optimistic.",
}
_ROW = ["dataset", "noise", "noise_kind"]
_ONE_CLASS = "†"
_LITERAL = "Literal protocol: all rows were scaled and made noisy before the split."


def run(runs: Path, decisions: Path, files: list[Path], config: Config) -> None:
    table = read_table(runs)
    keys = config.metrics if config.scoring in config.metrics else [config.scoring, *config.metrics]
    metrics = {
        name: metric_named(name, config.fbeta)
        for key in keys
        for name in (Confusion._fields if key == "confusion" else [key])
    }
    decided = read_decisions(decisions)
    for name in metrics.keys() - set(table):
        table[name] = [each.score(metrics[name]) for each in decided]
    for name, (kernel, selection) in score_tables(config).items():
        rows = table[(table.kernel == kernel) & (table.selection == selection)]
        caption = " ".join([_caption(rows, kernel, selection, config), *_caveats(rows, metrics)])
        scores = score_table(caption, rows, metrics, config.labels)
        scores.write([path for path in files if path.stem == name])


def _caption(runs: pd.DataFrame, kernel: str, selection: str, config: Config) -> str:
    spread = f"mean ± sd over {config.repeats} splits" if config.repeats > 1 else "one split"
    kinds = (
        f"{len(config.noise_kind)} kinds of"
        if config.noise_kind[1:]
        else kind_label(config.noise_kind[0])
    )
    sentences = [
        f"Table {TABLE_NUMBERS[kernel]}. Test scores with the {KERNELS[kernel]} kernel",
        f"under {kinds} noise: {spread}, the best in bold.",
        _CHOICE[selection],
    ]
    if config.scoring != "accuracy":
        sentences.append(f"The criterion is {in_prose(config.tuned_by.label)}.")
    if config.protocol == "literal":
        sentences.append(_LITERAL)
    if not (large := runs[runs.solver == "auto"]).empty:
        names = ", ".join(dataset_label(name) for name in large.dataset.unique())
        sentences.append(
            f"Too large for cvxpy, so fitted by the fast solver: {names} "
            f"(largest relative duality gap {relative_gaps(large).max():.0e})."
        )
    if local := set(runs.model[runs.solver == "descent"]):
        names = ", ".join(label for model, label in config.labels.items() if model in local)
        sentences.append(f"Local optima, without a duality gap: {names}.")
    return " ".join(sentences)


def _caveats(runs: pd.DataFrame, metrics: dict[str, Metric]) -> Iterator[str]:
    if (runs.classes_predicted == 1).any():
        yield f"{_ONE_CLASS} In some split the model gave every test row one class; never in bold."
    if (runs.classes > 2).any():
        yield "With more than two classes, a score of one class is the mean over all classes."
        if lacking := [metric.label for metric in metrics.values() if metric.two_classes]:
            yield f"Left out there, as they need two classes: {', '.join(lacking)}."


def score_table(
    caption: str, runs: pd.DataFrame, metrics: dict[str, Metric], labels: dict[str, str]
) -> Table:
    cells = runs.assign(one_class=runs.classes_predicted == 1).groupby(
        [*_ROW, "model", "selection"], sort=False
    )
    summary = cells[list(metrics)].agg(["mean", "std"]).round(12)
    summary.columns = [
        f"{metric}_{'sd' if kind == 'std' else kind}" for metric, kind in summary.columns
    ]
    summary = summary.assign(one_class_splits=cells.one_class.sum()).reset_index()
    columns = [Column("Data set"), Column("Noise", align="r")]
    for metric in metrics.values():
        label = f"{metric.label} (%)" if metric.percent else metric.label
        columns += [Column(labels[model], label, "r") for model in runs.model.unique()]
    name_kinds = summary[summary.noise > 0].noise_kind.nunique() > 1
    rows = [
        [
            Cell(dataset_label(dataset)),
            Cell(noise_label(noise) + (f" {kind_label(kind)}" if name_kinds and noise else "")),
            *(cell for each in metrics.items() for cell in _cells(models, *each)),
        ]
        for (dataset, noise, kind), models in summary.groupby(_ROW, sort=False)
    ]
    return Table(
        caption, columns, rows, summary.astype(object).where(summary.notna(), "").to_dict("records")
    )


def _cells(models: pd.DataFrame, name: str, metric: Metric) -> list[Cell]:
    """The best is judged as printed, so that equal numbers look equal."""
    scale, digits = (100, 2) if metric.percent else (1, 3 if metric.best else 1)
    means = [round(scale * mean, digits) + 0.0 for mean in models[f"{name}_mean"]]
    if np.isnan(means).all():
        return [Cell("–")] * len(means)
    best = {"max": max(means), "min": min(means), None: None}[metric.best]
    cells = []
    for mean, sd, marked in zip(means, models[f"{name}_sd"], models.one_class_splits, strict=True):
        spread = "" if np.isnan(sd) else f" ± {scale * sd:.{digits}f}"
        mark = _ONE_CLASS if marked else ""
        cells.append(Cell(f"{mean:.{digits}f}{spread}{mark}", mean == best and not marked))
    return cells
