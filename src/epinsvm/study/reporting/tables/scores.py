"""The step that writes Tables 3-4 and their test-tuned siblings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from epinsvm.metrics import Confusion, Metric, metric_named
from epinsvm.study.analysis.results import read_decisions, read_table, relative_gaps
from epinsvm.study.analysis.statistics import mean_ranks
from epinsvm.study.config.settings import Config
from epinsvm.study.jobs.products import TABLE_NUMBERS, score_tables
from epinsvm.study.labels import ONE_CLASS, dataset_label, in_prose, kind_label, series
from epinsvm.study.reporting.tables.layout import ROW, ROW_COLUMNS, Field, records_of, row_heading
from epinsvm.study.reporting.tables.markup import write
from epinsvm.study.reporting.tables.table import Cell, Column, Table, best_of

CHOICE = {
    "cv": "Parameters are chosen by cross-validation on the training rows.",
    "test": "Test-tuned: parameters are chosen on the test rows, so the scores are optimistic.",
}
_LITERAL = "Literal protocol: all rows were scaled and made noisy before the split."


def run(runs: Path, decisions: Path, files: list[Path], config: Config) -> None:
    table = read_table(runs)
    keys = config.metrics if config.scoring in config.metrics else [config.scoring, *config.metrics]
    metrics = {
        name: metric_named(name, config.fbeta)
        for key in keys
        for name in (Confusion._fields if key == "confusion" else [key])
    }
    if lacking := metrics.keys() - set(table):
        decided = read_decisions(decisions)
        table = table.assign(
            **{name: [each.score(metrics[name]) for each in decided] for name in lacking}
        )
    for name, (kernel, selection) in score_tables(config).items():
        rows = table[(table.kernel == kernel) & (table.selection == selection)]
        write(name, [score_table(rows, metrics, config, name.endswith("tuned"))], files)


def score_table(
    runs: pd.DataFrame, metrics: dict[str, Metric], config: Config, sibling: bool = False
) -> Table:
    """`runs` are those of one kernel and one selection."""
    kernel = runs.kernel.iloc[0]
    field = Field(config, kernel)
    cells = runs.assign(one_class=runs.classes_predicted == 1).groupby(
        [*ROW, "model", "selection"], sort=False
    )
    summary = cells[list(metrics)].agg(["mean", "std"]).round(12)
    summary.columns = [
        f"{metric}_{'sd' if kind == 'std' else kind}" for metric, kind in summary.columns
    ]
    summary = summary.assign(one_class_splits=cells.one_class.sum()).reset_index()
    columns, footer = list(ROW_COLUMNS), [[Cell(name), Cell("")] for name in ("Mean", "Mean rank")]
    for name, metric in metrics.items():
        label = f"{metric.label} (%)" if metric.percent else metric.label
        columns += [Column(each, label, "number") for each in field.labels.values()]
        for row, more in zip(footer, _footer(summary, name, metric, field), strict=True):
            row += more
    rows = [
        row_heading(key, config)
        + [cell for each in metrics.items() for cell in _row(models, *each, field)]
        for key, models in summary.groupby(ROW, sort=False)
    ]
    ranked = len(field.models) > 1 and runs.dataset.nunique() > 1
    footer = footer if ranked else footer[:1] if rows[1:] else []
    kinds = series(map(kind_label, config.noise_kind))
    title = f"{'Test-tuned' if sibling else 'Test'} scores{field.with_kernel}"
    title += f" under {kinds} noise" if any(config.noise_levels) else ""
    notes = [*_notes(runs, config, ranked), *_caveats(runs, metrics, field)]
    return Table(title, notes, columns, rows, records_of(summary), footer, TABLE_NUMBERS[kernel])


def _notes(runs: pd.DataFrame, config: Config, ranked: bool) -> Iterator[str]:
    spread = f"Mean ± sd over {config.repeats} splits" if config.repeats > 1 else "One split"
    yield f"{spread}; the best of a row is in bold, unless all are equal."
    if ranked:
        yield "Ranks are taken on each data set, over all its noise levels; 1 is best."
    yield CHOICE[runs.selection.iloc[0]]
    tuned = [each.label for each in config.models_in(runs.kernel.iloc[0]) if each.tunes_itself]
    if tuned:
        yield f"{series(tuned)} always tunes itself on the training rows."
    if config.scoring != "accuracy":
        yield f"The criterion is {in_prose(config.tuned_by.label)}."
    if config.protocol == "literal":
        yield _LITERAL
    if not (large := runs[runs.solver == "auto"]).empty:
        names = series(map(dataset_label, large.dataset.unique()), 6)
        gap = relative_gaps(large).max()
        yield f"Fitted without cvxpy: {names} (largest relative duality gap {gap:.0e})."
    if local := set(runs.model[runs.solver == "descent"]):
        names = ", ".join(label for model, label in config.labels.items() if model in local)
        yield f"Local optima, without a duality gap: {names}."


def _caveats(runs: pd.DataFrame, metrics: dict[str, Metric], field: Field) -> Iterator[str]:
    if (runs.classes_predicted == 1).any():
        yield f"{ONE_CLASS} In some split the model gave every test row one class; never in bold."
    for note in field.notes:
        yield f"{note} It is left out of the choice of the best."
    if (runs.classes > 2).any():
        yield "With more than two classes, a score of one class is the mean over all classes."
        if lacking := [metric.label for metric in metrics.values() if metric.two_classes]:
            yield f"Left out there, as they need two classes: {', '.join(lacking)}."


def _row(models: pd.DataFrame, name: str, metric: Metric, field: Field) -> list[Cell]:
    columns = f"{name}_mean", f"{name}_sd", "one_class_splits"
    means, spreads, marked = (models[column].tolist() for column in columns)
    return _cells(means, spreads, marked, metric, field)


def _footer(
    summary: pd.DataFrame, name: str, metric: Metric, field: Field
) -> tuple[list[Cell], list[Cell]]:
    """The means and the mean ranks. A mean is marked if every one of its terms is."""
    by_set = summary.groupby(["dataset", "model"])[f"{name}_mean"].mean().unstack()[field.models]
    marked = summary.groupby("model").one_class_splits.min()[field.models].tolist()
    means = _cells(by_set.mean().tolist(), [np.nan] * len(marked), marked, metric, field)
    if not metric.best or by_set.isna().all(axis=None):
        return means, [Cell("–")] * len(means)
    ranks = mean_ranks(by_set if metric.best == "max" else -by_set).round(2).tolist()
    best = best_of(ranks, field.may_be_bold, min)
    return means, [
        Cell(f"{rank:.2f}", bold and not mark)
        for rank, bold, mark in zip(ranks, best, marked, strict=True)
    ]


def _cells(
    means: Sequence[float],
    spreads: Sequence[float],
    marked: Sequence[int],
    metric: Metric,
    field: Field,
) -> list[Cell]:
    """The best is judged as printed, so that equal numbers look equal."""
    scale, digits = (100, 2) if metric.percent else (1, 3 if metric.best else 1)
    printed = [round(scale * mean, digits) + 0.0 for mean in means]
    best = best_of(printed, field.may_be_bold, min if metric.best == "min" else max)
    cells = []
    for mean, sd, mark, bold in zip(printed, spreads, marked, best, strict=True):
        spread = "" if np.isnan(sd) else f" ± {scale * sd:.{digits}f}"
        text = f"{mean:.{digits}f}{spread}{ONE_CLASS if mark else ''}"
        cells.append(
            Cell("–") if np.isnan(mean) else Cell(text, bold and bool(metric.best) and not mark)
        )
    return cells
