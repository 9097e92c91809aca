"""Rows prepared for the linear kernel: without large offsets, and without empty columns."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from epinsvm.arrays import Floats, Indices, Matrix

_OFFSET = 100  # A column this many of its ranges from zero would lose digits in every product.


class Design(NamedTuple):
    X: Matrix
    origin: Floats | None  # Taken off each row. It changes only the intercept.
    columns: Indices | None  # The columns of a sparse X that have entries, if many have none.

    @classmethod
    def of(cls, X: Matrix) -> Design:
        origin = _origin(X)
        X = shifted(X, origin)
        if not sparse.issparse(X) or X.shape[1] <= 600:
            return cls(X, origin, None)
        used = np.zeros(X.shape[1], bool)
        used[X.indices] = True
        columns, renumbered = np.flatnonzero(used), np.empty(X.shape[1], X.indices.dtype)
        if len(columns) > X.shape[1] / 2 or not len(columns):
            return cls(X, origin, None)
        renumbered[columns] = np.arange(len(columns))
        parts = X.data, renumbered[X.indices], X.indptr
        return cls(sparse.csr_array(parts, (X.shape[0], len(columns))), origin, columns)


def shifted(X: Matrix, origin: Floats | None) -> Matrix:
    if origin is None:
        return X
    if not sparse.issparse(X):
        return X - origin
    return sparse.csr_array(X) - sparse.csr_array(origin[None])[np.zeros(X.shape[0], int)]


def _origin(X: Matrix) -> Floats | None:
    """The middle of each column that lies far from zero, and zero for the others."""
    suspects = X[[0]].indices if sparse.issparse(X) else np.arange(X.shape[1])
    for rows in (slice(8), slice(None)):  # A few rows clear nearly all columns.
        values = X[rows][:, suspects]
        values = values.toarray() if sparse.issparse(values) else values
        low, high = values.min(axis=0), values.max(axis=0)
        far = np.abs(low) > _OFFSET * (high - low)
        if not far.any():
            return None
        suspects = suspects[far]
    origin = np.zeros(X.shape[1])
    origin[suspects] = (low + (high - low) / 2)[far]
    return origin
