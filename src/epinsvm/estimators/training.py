"""Checked training rows, and the models fitted to them: one for each pair of classes."""

import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from epinsvm.arrays import Floats, Indices, Labels, Mask, Matrix
from epinsvm.estimators.path import PathFit
from epinsvm.solvers.kernels import Kernel

# Decision values this close to zero are zero. Without a band, rounding would decide the rows that
# lie exactly on the boundary, and two correct solvers would disagree on them.
ZERO_BAND = 1e-7


@dataclass(frozen=True)
class TrainingSet:
    X: Matrix
    classes: Labels
    codes: Indices  # Each row's place in `classes`.
    sample_weight: Floats
    class_weight: Floats

    @classmethod
    def of(cls, X: Matrix, y: Labels, sample_weight: Any, class_weight: Any) -> "TrainingSet":
        check_classification_targets(y)
        weights = _checked_weights(sample_weight, len(y))
        labels = np.unique(y)
        if len(labels) < 2:
            raise ValueError("Fitting needs two classes or more, but y has 1 class.")
        codes = np.searchsorted(labels, y)
        totals = np.bincount(codes, weights)
        # A class whose rows all weigh zero is absent, as those rows are.
        present = totals > 0
        if present.sum() < 2:
            raise ValueError(
                "sample_weight is zero for all rows of a class, which leaves fewer than 2 classes."
            )
        if class_weight == "balanced":
            factors = totals.sum() / (present.sum() * totals[present])
        elif class_weight is None:
            factors = np.ones(present.sum())
        elif isinstance(class_weight, dict):
            factors = compute_class_weight(class_weight, classes=labels, y=y)[present]
        else:
            raise ValueError(
                f'class_weight must be None, "balanced" or a dict, not {class_weight!r}.'
            )
        if not np.all((factors > 0) & np.isfinite(factors)):
            raise ValueError("class_weight must be positive and finite: zero would erase a class.")
        return cls(X, labels[present], (np.cumsum(present) - 1)[codes], weights, factors)

    def pairs(self) -> list[tuple[Indices, Floats, Floats]]:
        """For each pair of classes: its rows, their labels (+1 for the later one) and weights."""
        weights = self.sample_weight * self.class_weight[self.codes]
        problems: list[tuple[Indices, Floats, Floats]] = []
        for first, second in combinations(range(len(self.classes)), 2):
            rows = np.flatnonzero(((self.codes == first) | (self.codes == second)) & (weights > 0))
            problems.append((rows, np.where(self.codes[rows] == second, 1.0, -1.0), weights[rows]))
        return problems

    def variance(self) -> float:
        """The variance of all values of X, with each row counted by its weight."""
        shares = self.sample_weight / (self.sample_weight.sum() * self.X.shape[1])
        mean = (self.X.T @ shares).sum()
        if sparse.issparse(self.X):
            return float((self.X.power(2).T @ shares).sum() - mean**2)
        centred = self.X - mean
        variance = float(np.einsum("ij,ij->i", centred, centred) @ shares)
        return variance if variance > (1e-14 * mean) ** 2 else 0.0


@dataclass(frozen=True)
class Models:
    """The models of a route. Arrays have an axis for the settings, then one for the pairs."""

    training: TrainingSet
    kernel: Kernel
    fits: PathFit

    @property
    def unbounded(self) -> Mask:
        return np.asarray(np.isnan(self.fits.intercept).any(axis=1))

    def basis(self, rows: Indices) -> Matrix:
        """What the kernel needs to know of some training rows."""
        return rows if self.kernel.name == "precomputed" else self.training.X[rows]

    def pair_values(self, X: Matrix) -> Floats:
        """Decision values for each setting, row of X and pair of classes."""
        settings, pairs, n = self.fits.beta.shape
        beta = self.fits.beta.reshape(-1, n)
        values = self.kernel.between(X, self.basis(np.arange(n))).dot(beta.T)
        values = snapped(values + self.fits.intercept.ravel(), zero_band(beta))
        return values.reshape(-1, settings, pairs).transpose(1, 0, 2)

    def warn_if_unfinished(self) -> None:
        unfinished = int((~self.fits.converged).any(axis=1).sum())
        if unfinished:
            which = f" for {unfinished} settings" if len(self.fits.converged) > 1 else ""
            warnings.warn(
                f"The solver stopped before reaching tol{which}, so the model is not optimal. "
                "Scale the features (for example with StandardScaler), lower C, "
                "or raise max_iter or tol.",
                ConvergenceWarning,
                stacklevel=4,
            )


def zero_band(beta: Floats) -> Floats:
    """The band of each model. It narrows for a tiny C, where all real values are tiny too."""
    return np.asarray(ZERO_BAND * np.minimum(1, np.sqrt(np.einsum("ij,ij->i", beta, beta)) * 100))


def snapped(values: Floats, band: Floats) -> Floats:
    values[np.abs(values) <= band] = 0
    return values


def class_scores(pair_values: Floats, n_classes: int) -> Floats:
    """For two classes, the decision value; for more, each class's votes plus a tie-break."""
    if n_classes == 2:
        return pair_values[..., 0]
    first, second = (np.eye(n_classes)[side] for side in np.triu_indices(n_classes, 1))
    votes = (pair_values > 0) @ second + (pair_values <= 0) @ first
    confidence = pair_values @ (second - first)
    return np.asarray(votes + confidence / (3 * (np.abs(confidence) + 1)))


def predicted_codes(scores: Floats, n_classes: int) -> Indices:
    return (scores > 0).astype(np.intp) if n_classes == 2 else scores.argmax(axis=-1)


def _checked_weights(sample_weight: Any, n_rows: int) -> Floats:
    weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=float)
    if weights.shape not in [(), (n_rows,)]:
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if not np.all((weights >= 0) & np.isfinite(weights)):
        raise ValueError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row.")
    return np.broadcast_to(weights, n_rows)
