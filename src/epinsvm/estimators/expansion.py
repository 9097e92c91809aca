"""The decision values of fitted models, in memory that grows with rows × classes.

As in `SVC`, a training row has a coefficient against each other class, in their order. The pairs
are (0, 1), (0, 2), … and, of more than two classes, a pair's value is positive for its first.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from epinsvm.arrays import Floats, Indices, Matrix
from epinsvm.estimators.design import shifted
from epinsvm.estimators.voting import class_margins, class_scores
from epinsvm.solvers.kernels import Basis, Kernel
from epinsvm.solvers.threads import slices

_VALUES_AT_ONCE = 1 << 20


class Planes(NamedTuple):
    """Linear models, on the rows as their `Design` has them."""

    weights: Matrix  # A column for each setting and, within it, each pair.
    origin: Floats | None
    columns: Indices | None = None


@dataclass(frozen=True)
class Expansion:
    """The models of some settings. `coef`, `intercept` and `band` have a first axis for those."""

    kernel: Kernel
    rows: Matrix  # The training rows; of a precomputed kernel, their numbers.
    members: list[Indices]  # Those of each class.
    coef: Floats
    intercept: Floats
    band: Floats
    planes: Planes | None

    def pair_values(self, X: Matrix) -> Floats:
        """For each setting, row of X and pair of classes."""
        return self._by_chunks(X, lambda values: values)

    def scores(self, X: Matrix) -> Floats:
        """For each setting, row of X and class; see `class_scores`."""
        return self._by_chunks(X, lambda values: class_scores(values, len(self.members)))

    def margins(self, X: Matrix) -> Floats:
        """For each setting, row of X and class; see `class_margins`."""
        return self._by_chunks(X, lambda values: class_margins(values, len(self.members)))

    def _by_chunks(self, X: Matrix, finish: Callable[[Floats], Floats]) -> Floats:
        densifies = sparse.issparse(X) and not (self.planes or sparse.issparse(self.rows))
        width = self.intercept.size + (X.shape[1] if densifies else 0)
        size = max(_VALUES_AT_ONCE // width, 64)
        if X.shape[0] <= size:
            return finish(self._values(X)).swapaxes(0, 1)
        parts = [finish(self._values(X[rows])) for rows in slices(X.shape[0], size)]
        return np.concatenate(parts).swapaxes(0, 1)

    def _values(self, X: Matrix) -> Floats:
        outputs = self._linear(X, self.planes) if self.planes else self._with_kernel(X)
        values = outputs.reshape(-1, *self.intercept.shape)
        values += self.intercept
        values[np.abs(values) <= self.band] = 0
        return values

    def _linear(self, X: Matrix, planes: Planes) -> Floats:
        X = shifted(X, planes.origin)
        X = X if planes.columns is None else X[:, planes.columns]
        if isinstance(planes.weights, np.ndarray):
            return np.asarray(X @ planes.weights)
        return np.asarray(safe_sparse_dot(X, planes.weights, dense_output=True))

    def _with_kernel(self, X: Matrix) -> Floats:
        if sparse.issparse(X) != sparse.issparse(self.rows):
            X = X.toarray() if sparse.issparse(X) else sparse.csr_array(X)
        matrix, (settings, others, _) = self.kernel.against(X, self._basis), self.coef.shape
        if others == 1:
            return matrix.dot(self.coef[:, 0].T)
        shares = np.empty((others + 1, X.shape[0], settings, others))
        for code, rows in enumerate(self.members):
            weights = self.coef[..., rows].reshape(settings * others, -1).T
            shares[code] = matrix.take(slice(None), rows).dot(weights).reshape(shares.shape[1:])
        first, second = np.triu_indices(others + 1, 1)
        both = shares[first, :, :, second - 1] + shares[second, :, :, first]
        return np.ascontiguousarray(both.transpose(1, 2, 0))

    @cached_property
    def _basis(self) -> Basis:
        return self.kernel.basis(self.rows)
