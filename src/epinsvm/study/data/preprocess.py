"""Imputing, encoding and scaling. Only the `seen` rows decide how."""

import numpy as np

from epinsvm.arrays import Floats, Indices
from epinsvm.study.data.dataset import Dataset


def encoded(dataset: Dataset, seen: Indices) -> Floats:
    """Impute the median or the commonest level, and give each level of the seen rows a column."""
    columns = []
    for column, categorical in zip(dataset.X.T, dataset.categorical, strict=True):
        known = column[seen][~np.isnan(column[seen])]
        if not len(known):
            columns.append(np.zeros((len(column), 1)))
        elif categorical:
            levels, counts = np.unique(known, return_counts=True)
            columns.append(np.nan_to_num(column, nan=levels[counts.argmax()])[:, None] == levels)
        else:
            columns.append(np.nan_to_num(column, nan=np.median(known))[:, None])
    return np.hstack(columns).astype(float)


def scaled(X: Floats, seen: Indices) -> Floats:
    """Map the seen rows onto [0, 1]. A column that is constant there becomes 0 in every row."""
    spread = np.ptp(X[seen], axis=0)
    return np.asarray((X - X[seen].min(axis=0)) / np.where(spread > 0, spread, np.inf) + 0.0)
