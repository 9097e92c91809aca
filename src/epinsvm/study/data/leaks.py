"""Signs that a score would be too good: a column that gives the label away, and repeated data."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from epinsvm.arrays import Floats, Indices
from epinsvm.study.data.dataset import Dataset


def separating_columns(dataset: Dataset) -> list[str]:
    """Those whose levels, ranges or gaps each belong to one class."""
    X, y = dataset.X, dataset.y
    by_class = (X[y == code] for code in np.unique(y))
    low, high = np.stack([(np.fmin.reduce(x), np.fmax.reduce(x)) for x in by_class], axis=1)
    order = np.argsort(low, axis=0)
    low, high = (np.take_along_axis(ends, order, axis=0) for ends in (low, high))
    # One class may have no value at all: the gap then names it. NaN sorts last.
    apart = ((high[:-1] < low[1:]) | np.isnan(low[1:])).all(axis=0) & ~np.isnan(low[-2])
    gaps = np.isnan(X).sum(axis=0)
    apart &= np.where(np.isnan(low[-1]), np.isin(gaps, np.bincount(y)), 2 * gaps < len(X))
    for place in np.flatnonzero(dataset.categorical):
        apart[place] = _levels_are_pure(X[:, place], y)
    return [dataset.columns[place] for place in np.flatnonzero(apart)]


def _levels_are_pure(column: Floats, y: Indices) -> bool:
    levels = np.nan_to_num(column, nan=-1).astype(np.intp)
    return len(np.unique(levels * (y.max() + 1) + y)) == len(np.unique(levels)) <= len(y) / 2


def fingerprint(dataset: Dataset) -> str:
    keys = _row_keys(dataset.X)
    by_class = [np.sort(keys[dataset.y == code]).tobytes() for code in range(dataset.n_classes)]
    return hashlib.sha256(b"|".join(sorted(by_class))).hexdigest()


def repeated_test_rows(dataset: Dataset) -> int:
    """How many rows of a given test file have the features of some training row."""
    assert dataset.test is not None
    keys = _row_keys(dataset.X)
    return int(np.isin(keys[dataset.test], keys[~dataset.test]).sum())


def _row_keys(X: Floats) -> NDArray[np.uint64]:
    """A 64-bit hash of each row. Sorting those is much quicker than sorting rows."""
    keys = np.zeros(len(X), np.uint64)
    for column in X.T:
        for _ in range(2):
            keys = (keys ^ (keys >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
        keys += (column + 0.0).view(np.uint64)
    return keys
