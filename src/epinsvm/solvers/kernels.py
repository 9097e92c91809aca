"""Kernel matrices, computed a tile at a time so that none has to be held whole."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from epinsvm.arrays import Floats, Indices, Matrix
from epinsvm.solvers.entries import exp_double, exp_single, polynomial
from epinsvm.solvers.threads import for_each, slices

KERNELS = ("linear", "rbf", "poly", "precomputed")

_TILE_ENTRIES = 1 << 17  # A tile stays in the L2 cache between the product and the exponential.
_TILE_SIDE = 256
# Expanding γ‖x − z‖² into products loses digits in proportion to the rows' γ‖x − centre‖².
_FAR = 1e4


class Basis(NamedTuple):
    """Rows b, prepared so that the kernel is a function of a·b alone."""

    rows: Matrix
    factor: Matrix
    centre: Floats | None = None
    reach: Floats = np.zeros(1)  # Each row's γ‖x − centre‖².
    far: bool = False  # Whether any is beyond `_FAR`.


@dataclass(frozen=True)
class Kernel:
    """A kernel function, with scikit-learn's names and meanings."""

    name: str
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    @property
    def is_semidefinite(self) -> bool:
        """Whether its matrices are known to be, without looking at one."""
        return self.name != "precomputed" and not (self.name == "poly" and self.coef0 < 0)

    def basis(self, X: Matrix) -> Basis:
        """For a precomputed kernel, X lists columns."""
        if self.name != "rbf":
            return Basis(X, X)
        if sparse.issparse(X) or not len(X):
            return self._expanded(X, None, right=True)
        basis = self._expanded(X, X.mean(axis=0), right=True)
        if basis.far:  # A few huge cells must not drag the centre off the others.
            basis = self._expanded(X, np.median(X, axis=0), right=True)
        return basis

    def against(self, X: Matrix, basis: Basis) -> KernelMatrix:
        """The kernel between some rows and a basis. Both are sparse, or both dense."""
        if self.name != "rbf":
            return KernelMatrix(self, X, basis.factor)
        left = self._expanded(X, basis.centre, right=False)
        originals = (left, basis) if left.far or basis.far else None
        return KernelMatrix(self, left.factor, basis.factor, originals=originals)

    def between(self, left: Matrix, right: Matrix) -> KernelMatrix:
        return self.against(left, self.basis(right))

    def _expanded(self, X: Matrix, centre: Floats | None, right: bool) -> Basis:
        """Two more columns make a·b equal −γ‖x − z‖², so one matrix product gives the exponent."""
        scaled = (X if centre is None else X - centre) * math.sqrt(2 * self.gamma)
        if isinstance(X, np.ndarray):
            factor, reach = (
                np.ones((len(X), X.shape[1] + 2)),
                np.einsum("ij,ij->i", scaled, scaled) / 2,
            )
            factor[:, :-2], factor[:, int(right) - 2] = scaled, -reach
            return Basis(X, factor, centre, reach, not (reach <= _FAR).all())
        extra, reach = np.ones((X.shape[0], 2)), row_norms(scaled, squared=True) / 2
        extra[:, int(right)] = -reach
        return Basis(
            X, sparse.hstack([scaled, extra], format="csr"), None, reach, not (reach <= _FAR).all()
        )


@dataclass(frozen=True)
class KernelMatrix:
    """The kernel between each left and each right row, evaluated on demand.

    A precomputed matrix is `left` itself; `right` and `picked` say which of its columns and
    rows are meant.
    """

    kernel: Kernel
    left: Matrix
    right: Matrix
    picked: Indices | None = None
    originals: tuple[Basis, Basis] | None = None  # If some rows are far from the centre.
    minus: float = 0.0  # Taken off every entry. Since Σβ = 0, it changes no model.

    @property
    def shape(self) -> tuple[int, int]:
        rows = self.left if self.picked is None else self.picked
        return rows.shape[0], self.right.shape[0]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.result_type(self.left.dtype)

    @property
    def features(self) -> Matrix | None:
        """The rows X if this is the linear kernel XXᵀ."""
        return self.left if self.kernel.name == "linear" else None

    def take(self, rows: Indices | slice, columns: Indices | slice) -> KernelMatrix:
        if self.kernel.name == "precomputed":
            picked = np.arange(len(self.left)) if self.picked is None else self.picked
            return replace(self, right=self.right[columns], picked=picked[rows])
        originals = self.originals
        if originals:
            left, right = originals
            originals = (
                Basis(left.rows[rows], None, None, left.reach[rows]),
                Basis(right.rows[columns], None, None, right.reach[columns]),
            )
        left, right = self.left[rows], self.right[columns]
        return KernelMatrix(self.kernel, left, right, None, originals, self.minus)

    def single_precision(self) -> KernelMatrix | None:
        """A float32 copy of a square matrix, if its entries allow. It is several times faster."""
        kernel = self.kernel
        if kernel.name == "precomputed" or self.originals:
            return None
        if kernel.name != "rbf":
            norm = row_norms(self.left, squared=True).max()
            power = kernel.degree if kernel.name == "poly" else 1
            largest = np.log10(kernel.gamma * norm + abs(kernel.coef0) + 1e-300) * power
            if not (abs(largest) < 10 and 1e-10 < norm < 1e10):
                return None
        left = self.left.astype("f4")
        right = left if self.right is self.left else self.right.astype("f4")
        # Where rows are close, the entries are near 1, and their digits lie in the difference.
        close = kernel.name == "rbf" and -2 * left[:, [-2]].mean() < 0.7
        return replace(self, left=left, right=right, minus=float(close))

    def dense(self, out: Floats | None = None) -> Floats:
        """The whole matrix."""
        matrix = np.empty(self.shape, self.dtype) if out is None else out
        n_rows, n_columns = self.shape
        symmetric = self.left is self.right and isinstance(self.left, np.ndarray)
        if n_rows * n_columns <= _TILE_ENTRIES or (symmetric and self.left.shape[1] > _TILE_SIDE):
            return self._evaluate(matrix)  # BLAS computes only half of XXᵀ.
        height = max(_TILE_ENTRIES // n_columns, min(self.left.shape[1], _TILE_SIDE), 32)

        def fill(rows: slice) -> None:
            self.take(rows, slice(None))._evaluate(matrix[rows])

        for_each(fill, slices(n_rows, height))
        return matrix

    def dot(self, weights: Floats) -> Floats:
        """The matrix times a vector or a matrix of weights."""
        weights = weights.astype(self.dtype, copy=False)
        if self.kernel.name == "linear":
            return np.asarray(self.left @ (self.right.T @ weights))
        n_rows, n_columns = self.shape
        if n_rows * n_columns <= _TILE_ENTRIES:
            return self._evaluate(np.empty(self.shape, self.dtype)) @ weights
        used = np.flatnonzero(weights.reshape(n_columns, -1).any(axis=1))
        if len(used) < 0.9 * n_columns:
            return self.take(slice(None), used).dot(weights[used])
        product = np.zeros((n_rows, *weights.shape[1:]))
        width = min(n_columns, 2 * _TILE_SIDE)

        def accumulate(rows: slice) -> None:
            space = np.empty(_TILE_ENTRIES, self.dtype)
            for columns in slices(n_columns, width):
                tile = self.take(rows, columns)
                values = space[: tile.shape[0] * tile.shape[1]].reshape(tile.shape)
                product[rows] += tile._evaluate(values) @ weights[columns]

        for_each(accumulate, slices(n_rows, _TILE_ENTRIES // width))
        return product

    def check_semidefinite(self, slack: float) -> bool:
        """Whether it is symmetric, with no eigenvalue below −`slack` times its trace."""
        K = self.dense()
        shift = slack * np.abs(K.diagonal()).sum() + 1e-300
        if np.abs(K - K.T).max() > shift:
            return False
        K[np.diag_indices(len(K))] += shift
        try:
            np.linalg.cholesky(K)
        except np.linalg.LinAlgError:
            return False
        return True

    def _evaluate(self, out: Floats) -> Floats:
        kernel = self.kernel
        if kernel.name == "precomputed":
            rows = np.arange(len(self.left)) if self.picked is None else self.picked
            out[:] = self.left[np.ix_(rows, self.right)]
        elif isinstance(self.left, np.ndarray):
            np.matmul(self.left, self.right.T, out=out)
        else:
            out[:] = safe_sparse_dot(self.left, self.right.T, dense_output=True)
        if kernel.name == "poly" and kernel.degree < 8:
            polynomial(out.reshape(-1), kernel.gamma, kernel.coef0, kernel.degree)
        elif kernel.name == "poly":
            out[:] = (kernel.gamma * out + kernel.coef0) ** kernel.degree
        elif kernel.name == "rbf" and out.dtype == np.float32:
            exp_single(out.reshape(-1), self.minus)
        elif kernel.name == "rbf":
            if self.originals:
                _mend_far_pairs(out, *self.originals, kernel.gamma)
            exp_double(out.reshape(-1))
        return out


def _mend_far_pairs(exponents: Floats, left: Basis, right: Basis, gamma: float) -> None:
    """Compute from differences the exponents that have lost digits and might still matter."""
    reach = left.reach[:, None] + right.reach
    rows, columns = ((reach > 2 * _FAR) & ~(exponents < -40 - 1e-14 * reach)).nonzero()
    for part in slices(len(rows), max(_TILE_ENTRIES // min(left.rows.shape[1], 256), 1)):
        differences = left.rows[rows[part]] - right.rows[columns[part]]
        exponents[rows[part], columns[part]] = -gamma * row_norms(differences, squared=True)
