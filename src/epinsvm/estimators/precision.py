"""Whether float64 can hold a problem, and how near to zero a decision value is only rounding."""

from collections.abc import Sequence
from typing import NoReturn

import numpy as np
from scipy import sparse

from epinsvm.arrays import Floats, Indices, Matrix
from epinsvm.solvers.kernels import Kernel

# Decision values this close to zero are zero. Without a band, rounding would decide the rows that
# lie exactly on the boundary, and two correct solvers would disagree on them.
ZERO_BAND = 1e-7
_LARGEST = 1e100  # Sums of products of such values stay finite.

Names = Sequence[str] | None


def zero_band(beta_norm: Floats, spread: float) -> Floats:
    """It narrows for a tiny C or tiny features, where all real values are tiny too."""
    return np.asarray(ZERO_BAND * np.minimum(1, 100 * beta_norm * min(1, 100 * spread)))


def check_magnitude(X: Matrix, names: Names) -> None:
    values = X.data if sparse.issparse(X) else X
    if max(values.max(initial=0), -values.min(initial=0)) > _LARGEST:
        _refuse(abs(X).max(axis=0), names, "holds values so large that their products overflow")


def kernel_spread(kernel: Kernel, X: Matrix, total_cost: float, names: Names) -> float:
    """The rows' variance in the kernel's space, from a sample. Raises if it cannot be held."""
    if kernel.name == "poly":
        values = X.data if sparse.issparse(X) else X
        largest = max(values.max(initial=0), -values.min(initial=0)) ** 2 * X.shape[1]
        if kernel.degree * np.log10(kernel.gamma * largest + abs(kernel.coef0) + 1) > 200:
            _refuse(abs(X).max(axis=0), names, "makes the polynomial kernel overflow")
    rows = np.linspace(0, X.shape[0] - 1, min(X.shape[0], 16)).astype(np.intp)
    spread, lost = _spread(kernel, X, rows, total_cost)
    if not lost or kernel.name == "precomputed" or 0 in (kernel.gamma, kernel.degree):
        return spread
    ranges = _flat(X.max(axis=0)) - _flat(X.min(axis=0))
    widest = _flat(X[:, [ranges.argmax()]])
    spread, lost = _spread(
        kernel, X, np.append(rows, [widest.argmin(), widest.argmax()]), total_cost
    )
    if lost and ranges.any():
        _refuse(ranges, names, "varies most, but too little for this kernel and C to register")
    return spread


def _spread(kernel: Kernel, X: Matrix, rows: Indices, total_cost: float) -> tuple[float, bool]:
    """Also says whether it is lost in rounding, beside the kernel's entries or the margin."""
    sample = X[rows]
    K = sample[:, rows] if kernel.name == "precomputed" else kernel.between(sample, sample).dense()
    size = float(K.trace()) / len(K)
    spread = abs(size - float(K.mean()))
    return max(spread, 1e-14 * abs(size)), spread < 1e-14 * size or total_cost * spread < 1e-13


def _flat(values: Matrix) -> Floats:
    return np.ravel(values.toarray() if sparse.issparse(values) else values)


def _refuse(sizes: Matrix, names: Names, problem: str) -> NoReturn:
    column = int(_flat(sizes).argmax())
    name = column if names is None else repr(names[column])
    raise ValueError(
        f"Column {name} {problem} in float64. Scale the features, for example with StandardScaler."
    )
