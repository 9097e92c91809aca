"""Reading the collected results."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from epinsvm.arrays import Floats, Indices
from epinsvm.metrics import Metric

RUN_KEY = ["dataset", "noise", "noise_kind", "repeat", "kernel", "model", "selection"]


def read_table(path: Path) -> pd.DataFrame:
    """A results file. Names stay text, even "NA" or "007"."""
    return pd.read_csv(
        path,
        dtype={"dataset": str, "model": str},
        keep_default_na=False,
        na_values=[""],
    )


def under(table: pd.DataFrame, kind: str, level: float) -> pd.DataFrame:
    """The rows of one kind and level of noise."""
    return table[(table.noise_kind == kind) & (table.noise == level)]


class Decisions(NamedTuple):
    """One run on its test rows. Classes are numbered from 0."""

    truth: Indices
    predicted: Indices
    values: Floats  # Of more than two classes, a column for each.

    @property
    def n_classes(self) -> int:
        return 2 if self.values.ndim == 1 else int(self.values.shape[1])

    @property
    def has_values(self) -> bool:
        """A run that was reused from the published contest has none, so they are NaN."""
        return not np.isnan(self.values.flat[0])

    def score(self, metric: Metric) -> float:
        return float(metric.score(*self, self.n_classes))


def write_decisions(path: Path, runs: list[Decisions]) -> None:
    def labels(codes: Indices, run: Decisions) -> Indices:
        return 2 * codes - 1 if run.n_classes == 2 else codes

    np.savez_compressed(
        path,
        labels=np.concatenate([labels(run.truth, run) for run in runs]).astype(np.int8),
        predicted=np.concatenate([labels(run.predicted, run) for run in runs]).astype(np.int8),
        values=np.concatenate([run.values.ravel() for run in runs]),
        ends=np.cumsum([len(run.truth) for run in runs]),
        value_ends=np.cumsum([run.values.size for run in runs]),
    )


def read_decisions(path: Path) -> list[Decisions]:
    """For each row of runs.csv."""
    with np.load(path) as arrays:
        truths, predictions = (
            np.split(arrays[name].clip(min=0).astype(np.intp), arrays["ends"][:-1])
            for name in ("labels", "predicted")
        )
        values = np.split(arrays["values"], arrays["value_ends"][:-1])
    return [
        Decisions(truth, predicted, f if len(f) == len(truth) else f.reshape(len(truth), -1))
        for truth, predicted, f in zip(truths, predictions, values, strict=True)
    ]


def relative_gaps(runs: pd.DataFrame) -> pd.Series:
    """Their sizes, since a gap below zero is as wrong as one above."""
    return runs.dual_gap.abs() / runs.objective.abs().clip(lower=1)
