"""Reading the collected results."""

from pathlib import Path

import numpy as np
import pandas as pd

from epinsvm.arrays import Floats

RUN_KEY = ["dataset", "noise", "repeat", "kernel", "model", "selection"]


def read_table(path: Path) -> pd.DataFrame:
    """A results file. Names stay text, even "NA" or "007"."""
    return pd.read_csv(
        path,
        dtype={"dataset": str, "model": str},
        keep_default_na=False,
        na_values=[""],
    )


def read_decisions(path: Path) -> list[tuple[Floats, Floats]]:
    """For each row of runs.csv, the test labels (±1) and the decision values."""
    with np.load(path) as arrays:
        cuts = arrays["ends"][:-1]
        return list(
            zip(np.split(arrays["labels"], cuts), np.split(arrays["values"], cuts), strict=True)
        )


def relative_gaps(runs: pd.DataFrame) -> pd.Series:
    return runs.dual_gap / runs.objective.abs().clip(lower=1)
