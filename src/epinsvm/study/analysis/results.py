"""Reading the collected results."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from epinsvm.arrays import Floats, Indices

RUN_KEY = ["dataset", "noise", "repeat", "kernel", "model", "selection"]


def read_table(path: Path) -> pd.DataFrame:
    """A results file. Names stay text, even "NA" or "007"."""
    return pd.read_csv(
        path,
        dtype={"dataset": str, "model": str},
        keep_default_na=False,
        na_values=[""],
    )


class Decisions(NamedTuple):
    """One run on its test rows. Classes are numbered from 0."""

    truth: Indices
    predicted: Indices
    values: Floats


def write_decisions(path: Path, runs: list[Decisions]) -> None:
    truth, predicted, values = map(np.concatenate, zip(*runs, strict=True))
    np.savez(
        path,
        labels=(2 * truth - 1).astype(np.int8),
        predicted=(2 * predicted - 1).astype(np.int8),
        values=values,
        ends=np.cumsum([len(run.truth) for run in runs]),
    )


def read_decisions(path: Path) -> list[Decisions]:
    """For each row of runs.csv."""
    with np.load(path) as arrays:
        classes = [(arrays[name] > 0).astype(np.intp) for name in ("labels", "predicted")]
        parts = [np.split(column, arrays["ends"][:-1]) for column in (*classes, arrays["values"])]
    return [Decisions(*run) for run in zip(*parts, strict=True)]


def relative_gaps(runs: pd.DataFrame) -> pd.Series:
    """Their sizes, since a gap below zero is as wrong as one above."""
    return runs.dual_gap.abs() / runs.objective.abs().clip(lower=1)
