"""The step that writes what the fits chose, and how long they took."""

import json
import statistics
from pathlib import Path
from typing import Any

import pandas as pd

from epinsvm.study.analysis.results import read_table
from epinsvm.study.config.settings import Config
from epinsvm.study.jobs.products import distinct_kernels
from epinsvm.study.labels import SELECTIONS, count, parameter_label, parameter_value, series
from epinsvm.study.reporting.tables.layout import ROW, ROW_COLUMNS, Field, records_of, row_heading
from epinsvm.study.reporting.tables.markup import write
from epinsvm.study.reporting.tables.table import Cell, Column, Table

_MAIN = ["C", "gamma", "tau"]


def run(runs: Path, times: Path, files: list[Path], config: Config) -> None:
    for name, source, table in [("parameters", runs, parameters), ("timing", times, timing)]:
        rows, kernels = read_table(source), distinct_kernels(config)
        rows = rows[rows.selection == config.selection]
        write(name, [table(rows[rows.kernel == kernel], config) for kernel in kernels], files)


def parameters(runs: pd.DataFrame, config: Config) -> Table:
    kernel = runs.kernel.iloc[0]
    field, splits = Field(config, kernel), dict[tuple[Any, ...], list[dict[str, Any]]]()
    for each in runs.to_dict("records"):
        splits.setdefault((*(each[key] for key in ROW), each["model"]), []).append(_chosen(each))
    chosen = {
        key: {name: _middle([point.get(name) for point in points]) for name in points[0]}
        for key, points in splits.items()
    }
    names = {key[-1]: list(point) for key, point in chosen.items() if point}
    vectors = runs.groupby([*ROW, "model"]).support_vectors.mean().dropna().to_dict()
    counted = [model for model in field.models if model in {key[-1] for key in vectors}]
    columns = ROW_COLUMNS + [
        Column(
            f"{field.labels[model]} ({', '.join(map(parameter_label, each))})",
            "Parameters",
            "number",
        )
        for model, each in names.items()
    ]
    columns += [Column(field.labels[model], "Support vectors", "number") for model in counted]
    rows = [
        row_heading(row, config)
        + [Cell(", ".join(map(parameter_value, chosen[*row, model].values()))) for model in names]
        + [
            Cell(f"{vectors[key]:.0f}" if (key := (*row, model)) in vectors else "–")
            for model in counted
        ]
        for row in dict.fromkeys(key[:-1] for key in chosen)
    ]
    records = [
        {"kernel": kernel, **dict(zip([*ROW, "model"], key, strict=True))}
        | {"parameters": json.dumps(point, ensure_ascii=False), "support_vectors": vectors.get(key)}
        for key, point in chosen.items()
    ]
    notes = [
        f"The median of each {SELECTIONS[config.selection]} parameter over "
        f"{count(config.repeats, 'split')}, and the mean number of support vectors.",
        *field.notes,
    ]
    title = f"Chosen parameters and support vectors{field.with_kernel}"
    return Table(title, notes, columns, rows, records)


def _chosen(run: dict[str, Any]) -> dict[str, Any]:
    others = json.loads(run["other_params"]) if pd.notna(run["other_params"]) else {}
    return {name: run[name] for name in _MAIN if pd.notna(run[name])} | others


def _middle(values: list[Any]) -> Any:
    """A value that was chosen: the lower median of numbers, and the commonest of anything else."""
    if all(isinstance(value, int | float) for value in values):
        return statistics.median_low(values)
    return max(values, key=values.count)


def timing(times: pd.DataFrame, config: Config) -> Table:
    kernel = times.kernel.iloc[0]
    field = Field(config, kernel)
    means = times.groupby("model", sort=False).agg(
        search_seconds=("search_seconds", "mean"),
        searched_together=("searched_together", "max"),
        fit_seconds=("fit_seconds", "mean"),
        reused=("reused", "any"),
    )
    rows = [
        [
            Cell(field.labels[each.Index] + ("*" if each.reused else "")),
            Cell(f"{each.search_seconds:.3f}{'§' if each.searched_together > 1 else ''}"),
            Cell(f"{1000 * each.fit_seconds:.1f}"),
        ]
        for each in means.itertuples()
    ]
    notes = [
        "Processor time on one split, as the mean over all data sets, noise levels and splits.",
        "The search covers the whole grid, and the fit is one cold fit of the chosen point.",
        *field.notes,
    ]
    if (means.searched_together > 1).any():
        notes.append("§ These models share one search, and each shows all of its time.")
    if tuned := [each.label for each in config.models_in(kernel) if each.tunes_itself]:
        notes.append(f"The search of {series(tuned)} is part of its fit.")
    if means.reused.any():
        notes.append("* Published runs, timed on another machine.")
    columns = [
        Column("Model"),
        Column("Search (s)", kind="number"),
        Column("Fit (ms)", kind="number"),
    ]
    records = [{"kernel": kernel} | each for each in records_of(means.round(6).reset_index())]
    return Table(f"Training time{field.with_kernel}", notes, columns, rows, records)
