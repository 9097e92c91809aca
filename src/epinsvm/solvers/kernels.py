"""Kernel matrices, computed a tile at a time so that none has to be held whole."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from epinsvm.arrays import Floats, Indices, Matrix
from epinsvm.solvers.jit import compiled
from epinsvm.solvers.threads import for_each

KERNELS = ("linear", "rbf", "poly", "precomputed")

_TILE_ENTRIES = 1 << 17  # A tile stays in the L2 cache between the product and the exponential.
_TILE_SIDE = 256


@dataclass(frozen=True)
class Kernel:
    """A kernel function, with scikit-learn's names and meanings."""

    name: str
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def centre(self, X: Matrix) -> Floats | None:
        """An origin near the rows: distances lose digits when computed far from it."""
        if self.name != "rbf" or sparse.issparse(X) or X.shape[0] == 0:
            return None
        return np.asarray(X.mean(axis=0))

    def factor(self, X: Matrix, centre: Floats | None, right: bool, dtype: Any = float) -> Matrix:
        """Rows a (left) or b (right) such that the kernel is a function of a·b alone."""
        if self.name != "rbf":
            return X
        if sparse.issparse(X) and centre is None:
            scaled = X * np.sqrt(2 * self.gamma)
            extra = np.ones((X.shape[0], 2))
            extra[:, int(right)] = -0.5 * row_norms(scaled, squared=True)
            return sparse.hstack([scaled, extra], format="csr", dtype=dtype)
        # Two more columns make a·b equal −γ‖x − z‖², so one matrix product gives the exponent.
        factor = np.ones((X.shape[0], X.shape[1] + 2), dtype)
        scaled = np.asarray(X if centre is None else X - centre) * np.sqrt(2 * self.gamma)
        factor[:, :-2] = scaled
        factor[:, int(right) - 2] = -0.5 * np.einsum("ij,ij->i", scaled, scaled)
        return factor

    def between(self, left: Matrix, right: Matrix) -> "KernelMatrix":
        """The kernel between two sets of rows. If precomputed, `right` lists columns of `left`."""
        centre = self.centre(right)
        return KernelMatrix(
            self, self.factor(left, centre, False), self.factor(right, centre, True)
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

    def take(self, rows: Indices | slice, columns: Indices | slice) -> "KernelMatrix":
        if self.kernel.name != "precomputed":
            return KernelMatrix(self.kernel, self.left[rows], self.right[columns])
        picked = np.arange(len(self.left)) if self.picked is None else self.picked
        return replace(self, right=self.right[columns], picked=picked[rows])

    def single_precision(self) -> "KernelMatrix | None":
        """A float32 copy, which is about four times faster, if its exponents keep any digits."""
        if self.kernel.name != "rbf" or self.left.min() < -1e4:
            return None
        return replace(self, left=self.left.astype("f4"), right=self.right.astype("f4"))

    def dense(self, out: Floats | None = None) -> Floats:
        """The whole matrix."""
        matrix = np.empty(self.shape, self.dtype) if out is None else out
        height = max(_TILE_ENTRIES // max(self.shape[1], 1), min(self.left.shape[1], _TILE_SIDE))

        def fill(rows: slice) -> None:
            self.take(rows, slice(None))._evaluate(matrix[rows])

        for_each(fill, _slices(self.shape[0], max(height, 32)))
        return matrix

    def dot(self, weights: Floats) -> Floats:
        """The matrix times a vector or a matrix of weights."""
        if self.kernel.name == "linear":
            return np.asarray(self.left @ (self.right.T @ weights))
        n_rows, n_columns = self.shape
        weights = weights.astype(self.dtype, copy=False)
        if n_rows * n_columns <= _TILE_ENTRIES:
            return self._evaluate(np.empty(self.shape, self.dtype)) @ weights
        product = np.zeros((n_rows, *weights.shape[1:]))
        width = min(n_columns, 2 * _TILE_SIDE)

        def accumulate(rows: slice) -> None:
            space = np.empty(_TILE_ENTRIES, self.dtype)
            for columns in _slices(n_columns, width):
                tile = self.take(rows, columns)
                values = space[: tile.shape[0] * tile.shape[1]].reshape(tile.shape)
                product[rows] += tile._evaluate(values) @ weights[columns]

        for_each(accumulate, _slices(n_rows, _TILE_ENTRIES // width))
        return product

    def _evaluate(self, out: Floats) -> Floats:
        kernel = self.kernel
        if kernel.name == "precomputed":
            rows = np.arange(len(self.left)) if self.picked is None else self.picked
            out[:] = self.left[np.ix_(rows, self.right)]
        elif isinstance(self.left, np.ndarray) and isinstance(self.right, np.ndarray):
            np.matmul(self.left, self.right.T, out=out)
        else:
            out[:] = safe_sparse_dot(self.left, self.right.T, dense_output=True)
        if kernel.name == "poly":
            base = kernel.gamma * out + kernel.coef0
            out[:] = 1
            for _ in range(kernel.degree):  # Many times faster than a general power.
                out *= base
        elif kernel.name == "rbf" and out.dtype == np.float32:
            _exp_single(out.reshape(-1))
        elif kernel.name == "rbf":
            np.exp(out.clip(-200.0, 0.0, out=out), out=out)  # Subnormal numbers are slow.
        return out


def _slices(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


@compiled
def _exp_single(values: Floats) -> None:
    """exp in place, for float32 values up to 0. It vectorises, and beats NumPy's threefold."""
    f4 = np.float32
    for i in range(len(values)):
        x = min(max(values[i], f4(-60)), f4(0)) * f4(1.4426950408889634)
        whole = np.rint(x)
        r = x - whole
        # A minimax polynomial for 2^r on [−½, ½], good to float32's last digit or so.
        p = f4(1.535336188319500e-4) * r + f4(1.339887440266574e-3)
        p = (p * r + f4(9.618437357674640e-3)) * r + f4(5.550332471162809e-2)
        p = ((p * r + f4(2.402264791363012e-1)) * r + f4(6.931472028550421e-1)) * r + f4(1)
        values[i] = p * np.int32((np.int32(whole) + 127) << 23).view(np.float32)
