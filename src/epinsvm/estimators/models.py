"""The models of a route: for each setting, one for each pair of classes."""

import warnings
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from epinsvm.arrays import Floats, Indices, Mask, Matrix
from epinsvm.estimators.expansion import Expansion, Planes
from epinsvm.estimators.path import Route, Solver, fit_path
from epinsvm.estimators.precision import zero_band
from epinsvm.estimators.training import TrainingSet
from epinsvm.losses.base import Loss
from epinsvm.solvers import pairs
from epinsvm.solvers.kernels import Kernel, KernelMatrix

_SHORT_PATH = 2  # Settings.
_SMALL_PAIR = 300  # Rows. Up to here, a path's own steps cost more than its warm starts save.


class Models:
    """Arrays have an axis for the settings first. `Expansion` describes their layout."""

    def __init__(self, training: TrainingSet, kernel: Kernel, route: Route, spread: float) -> None:
        self.training, self.kernel, self.route, self.spread = training, kernel, route, spread
        self.X = training.design.X if kernel.name == "linear" else training.X
        n_classes = len(training.classes)
        self.first, self.second = np.triu_indices(n_classes, 1)
        shape = len(route), len(self.first)
        self.coef = np.zeros((len(route), n_classes - 1, self.X.shape[0]))
        self.intercept, self.objective, self.dual_gap = np.zeros((3, *shape))
        self.stationarity = np.full(shape, np.nan)
        self.iterations, self.converged = np.zeros(shape, np.int32), np.zeros(shape, bool)
        self._sign = 1 if n_classes == 2 else -1
        self._planes: dict[tuple[int, int], Floats] = {}

    @cached_property
    def unbounded(self) -> Mask:
        return self.route.slope_ratios <= self.training.slope_limit

    def fit_small_pairs(self, tol: float, max_iter: int, budget: int) -> None:
        """Solve in one compiled loop the pairs that it suits. `fit_pairs` does the rest."""
        members, settings = self.training.members, self.route.settings
        sizes = np.array([len(rows) for rows in members])
        plain = all(type(loss) is Loss and loss.slope >= 0 and C < np.inf for C, loss in settings)
        pays = len(sizes) > 2 and (len(settings) <= _SHORT_PATH or 2 * sizes.mean() <= _SMALL_PAIR)
        dense = not sparse.issparse(self.X)
        if not (plain and pays and dense and pairs.can_solve(self.kernel, sizes, budget)):
            return
        rows, starts = np.concatenate(members), np.append(0, sizes.cumsum())
        X, steps = self.X[rows], max_iter if max_iter >= 0 else 10**9
        for place, (C, loss) in enumerate(settings):
            dual = loss.dual(np.ones(len(rows)), C * self.training.weights[rows])
            found = pairs.solve_pairs(X, starts, self.kernel, dual, tol, steps)
            self.coef[place][:, rows] = np.negative(found.beta, out=found.beta)
            self.intercept[place], self.objective[place] = -found.intercept, found.objective
            self.dual_gap[place], self.iterations[place] = found.gap, found.iterations
            self.converged[place] = found.solved

    def fit_pairs(self, solver_for: Callable[[KernelMatrix], Solver]) -> None:
        for pair in np.flatnonzero(~self.converged.all(axis=0)).tolist():
            first, second = self.first[pair], self.second[pair]
            rows, y, weights = self.training.pair(first, second)
            whole = len(rows) == self.X.shape[0]
            if self.kernel.name == "precomputed":
                gram = KernelMatrix(self.kernel, self.X, rows, rows)
            else:
                points = self.X if whole else self.X[rows]
                gram = self.kernel.between(points, points)
            path = fit_path(solver_for(gram), y, weights, self.route)
            if whole:
                self.coef = path.beta[:, None]  # A view: a copy would cost as much as some sweeps.
            else:
                self.coef[:, np.where(y > 0, first, second - 1), rows] = self._sign * path.beta
            self.intercept[:, pair] = self._sign * path.intercept
            self.objective[:, pair], self.dual_gap[:, pair] = path.objective, path.dual_gap
            self.stationarity[:, pair] = path.stationarity
            self.iterations[:, pair], self.converged[:, pair] = path.iterations, path.converged
            self._planes |= {(place, pair): self._sign * w for place, w in path.planes.items()}

    @cached_property
    def expansion(self) -> Expansion:
        rows = np.arange(len(self.X)) if self.kernel.name == "precomputed" else self.training.X
        design = self.training.design if self.kernel.name == "linear" else None
        planes = design and Planes(self._weights(), design.origin, design.columns)
        band = zero_band(self._beta_norms(), self.spread)
        members = self.training.members
        return Expansion(self.kernel, rows, members, self.coef, self.intercept, band, planes)

    def coefficients(self, place: int) -> Matrix:
        """One setting's w for each pair, over all columns of X."""
        assert self.expansion.planes
        weights, _, columns = self.expansion.planes
        own = weights[:, place * len(self.first) : (place + 1) * len(self.first)].T
        shape = len(self.first), self.training.X.shape[1]
        if sparse.issparse(own):
            own = own.tocsr()
            places = own.indices if columns is None else columns[own.indices]
            return sparse.csr_array((own.data, places, own.indptr), shape)
        full = np.zeros(shape)
        full[:, slice(None) if columns is None else columns] = own
        return full

    def _beta_norms(self) -> Floats:
        if self.coef.shape[1] == 1:
            return np.asarray(np.sqrt(np.einsum("spi,spi->sp", self.coef, self.coef)))
        squares = np.stack([(self.coef[..., rows] ** 2).sum(-1) for rows in self.training.members])
        return np.asarray(
            np.sqrt(squares[self.first, :, self.second - 1] + squares[self.second, :, self.first]).T
        )

    def _weights(self) -> Matrix:
        """w of each setting and pair. They are sparse if X is and there are many pairs."""
        n_pairs = len(self.first)
        if n_pairs == 1:
            weights: Matrix = self.X.T @ self.coef[:, 0].T
        else:
            weights = self.X.T @ _pair_coefficients(self.coef, self.training.codes).T
        if not self._planes:
            return weights
        weights = weights.tolil() if sparse.issparse(weights) else weights
        for (place, pair), w in self._planes.items():
            weights[:, [place * n_pairs + pair]] = w[:, None]
        return weights.tocsr() if sparse.issparse(weights) else weights


def warn_if_unfinished(converged: Mask) -> None:
    """`converged` has a row for each setting."""
    if unfinished := int((~converged).any(axis=1).sum()):
        which = f" for {unfinished} settings" if len(converged) > 1 else ""
        warnings.warn(
            f"The solver stopped before reaching tol{which}, so the model may not be optimal. "
            "Scale the features (for example with StandardScaler), lower C, "
            "or raise max_iter or tol.",
            ConvergenceWarning,
            stacklevel=4,
        )


def _pair_coefficients(coef: Floats, codes: Indices) -> Matrix:
    """The same β as a sparse matrix, with a row for each setting and, within it, each pair."""
    n_classes = coef.shape[1] + 1
    setting, slot, row = coef.nonzero()
    own, other = codes[row], slot + (slot >= codes[row])
    first, second = np.minimum(own, other), np.maximum(own, other)
    pair = first * (2 * n_classes - first - 1) // 2 + second - first - 1
    n_pairs = n_classes * (n_classes - 1) // 2
    entries = coef[setting, slot, row], (setting * n_pairs + pair, row)
    return sparse.csr_array(entries, (len(coef) * n_pairs, len(codes)))
