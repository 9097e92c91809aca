"""The step that writes Tables 3-4 and their test-tuned siblings."""

from pathlib import Path

import numpy as np
import pandas as pd

from epinsvm.study.analysis.results import read_decisions, read_table, relative_gaps
from epinsvm.study.reporting.tables.markup import Cell, Column, Table
from epinsvm.study.vocabulary import (
    CONFUSION,
    KERNELS,
    METRICS,
    TABLE_NUMBERS,
    dataset_label,
    model_label,
    noise_label,
)

_CHOICE = {
    "cv": "Parameters are chosen by cross-validation on the training rows.",
    "test": "Test-tuned: parameters are chosen on the test rows, so the scores are optimistic.",
}
_LITERAL = "Literal protocol: all rows were scaled and made noisy before the split."


def run(
    inputs: list[Path],
    outputs: list[Path],
    tables: list[tuple[str, str]],
    metrics: list[str],
    fbeta: float,
    protocol: str,
    noise_kind: str,
) -> None:
    runs = read_table(inputs[0])
    metrics = [
        name for metric in metrics for name in (CONFUSION if metric == "confusion" else [metric])
    ]
    for metric in metrics:
        if metric not in runs:
            runs[metric] = _computed(metric, runs, inputs[1], fbeta)
    each = len(outputs) // len(tables)
    for n, (kernel, selection) in enumerate(tables):
        rows = runs[(runs.kernel == kernel) & (runs.selection == selection)]
        repeats = rows.repeat.nunique()
        sentences = [
            f"Table {TABLE_NUMBERS[kernel]}. Test scores with the {KERNELS[kernel]} kernel",
            f"under {noise_kind} noise:",
            f"mean ± sd over {repeats} splits, the best in bold."
            if repeats > 1
            else "one split, the best in bold.",
            _CHOICE[selection],
            *[_LITERAL] * (protocol == "literal"),
        ]
        if large := [dataset_label(name) for name in rows.dataset[rows.solver == "auto"].unique()]:
            gap = relative_gaps(rows[rows.solver == "auto"]).max()
            sentences.append(
                f"Too large for cvxpy, so fitted by the fast solver: {', '.join(large)} "
                f"(largest relative duality gap {gap:.0e})."
            )
        score_table(" ".join(sentences), rows, metrics, fbeta).write(
            outputs[n * each : (n + 1) * each]
        )


def score_table(caption: str, runs: pd.DataFrame, metrics: list[str], fbeta: float) -> Table:
    summary = (
        runs.groupby(["dataset", "noise", "model", "selection"], sort=False)[metrics]
        .agg(["mean", "std"])
        .round(12)
    )
    summary.columns = [
        f"{metric}_{'sd' if kind == 'std' else kind}" for metric, kind in summary.columns
    ]
    summary = summary.reset_index()
    columns = [Column("Data set"), Column("Noise", align="r")]
    for metric in metrics:
        label = (
            METRICS[metric].label
            + f" (β = {fbeta:g})" * (metric == "fbeta")
            + " (%)" * METRICS[metric].percent
        )
        columns += [Column(model_label(model), label, "r") for model in runs.model.unique()]
    rows = [
        [
            Cell(dataset_label(dataset)),
            Cell(noise_label(noise)),
            *(cell for metric in metrics for cell in _cells(models, metric)),
        ]
        for (dataset, noise), models in summary.groupby(["dataset", "noise"], sort=False)
    ]
    return Table(
        caption, columns, rows, summary.astype(object).where(summary.notna(), "").to_dict("records")
    )


def _cells(models: pd.DataFrame, name: str) -> list[Cell]:
    """The best is judged as printed, so that equal numbers look equal."""
    metric = METRICS[name]
    scale, digits = (100, 2) if metric.percent else (1, 3 if metric.best else 1)
    means = [round(scale * mean, digits) + 0.0 for mean in models[f"{name}_mean"]]
    best = {"max": max(means), "min": min(means), None: None}[metric.best]
    return [
        Cell(
            f"{mean:.{digits}f}" + ("" if np.isnan(sd) else f" ± {scale * sd:.{digits}f}"),
            mean == best,
        )
        for mean, sd in zip(means, models[f"{name}_sd"], strict=True)
    ]


def _computed(metric: str, runs: pd.DataFrame, decisions: Path, fbeta: float) -> list[float]:
    from epinsvm.study import metrics  # noqa: PLC0415 (the default metrics need no scikit-learn)

    if metric in metrics.OF_VALUES:
        return [
            metrics.OF_VALUES[metric](labels, values)
            for labels, values in read_decisions(decisions)
        ]
    return [
        metrics.of_counts(metric, *counts, fbeta)
        for counts in runs[list(CONFUSION)].itertuples(index=False)
    ]
