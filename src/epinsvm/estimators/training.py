"""Checked training rows, with their classes and weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from epinsvm.arrays import Floats, Indices, Labels, Matrix
from epinsvm.estimators.design import Design
from epinsvm.losses.base import slope_limit


@dataclass(frozen=True)
class TrainingSet:
    X: Matrix
    classes: Labels
    codes: Indices  # Each row's place in `classes`.
    sample_weight: Floats
    class_weight: Floats
    originals: Any = None  # If X is a callable kernel's matrix: what the kernel was given.

    @classmethod
    def of(cls, X: Matrix, y: Labels, sample_weight: Any, class_weight: Any) -> TrainingSet:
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
        codes = np.maximum(np.cumsum(present) - 1, 0)[codes]
        return cls(X, labels[present], codes, weights, factors)

    @cached_property
    def weights(self) -> Floats:
        return self.sample_weight * self.class_weight[self.codes]

    @cached_property
    def members(self) -> list[Indices]:
        """The rows of each class, without those that weigh nothing."""
        rows = np.flatnonzero(self.weights > 0)
        rows = rows[
            np.argsort(
                self.codes[rows].astype(np.min_scalar_type(len(self.classes))), kind="stable"
            )
        ]
        return np.split(rows, np.bincount(self.codes[rows]).cumsum()[:-1])

    def pair(self, first: int, second: int) -> tuple[Indices, Floats, Floats]:
        """The rows of two classes, their labels (+1 for the second) and their weights."""
        if len(self.classes) == 2:
            rows = np.flatnonzero(self.weights > 0)
        else:
            rows = np.sort(np.concatenate([self.members[first], self.members[second]]))
        return rows, np.where(self.codes[rows] == second, 1.0, -1.0), self.weights[rows]

    @property
    def slope_limit(self) -> float:
        """That of the most unequal pair of classes."""
        totals = np.bincount(self.codes, self.weights)
        return slope_limit(np.array([1.0, -1.0]), np.array([totals.min(), totals.max()]))

    @cached_property
    def design(self) -> Design:
        """The rows as the linear kernel takes them."""
        return Design.of(self.X)

    def variance(self) -> float:
        """The variance of all values of X, with each row counted by its weight."""
        shares = self.sample_weight / (self.sample_weight.sum() * self.X.shape[1])
        mean = (self.X.T @ shares).sum()
        if sparse.issparse(self.X):
            return float((self.X.power(2).T @ shares).sum() - mean**2)
        centred = self.X - mean
        variance = float(np.einsum("ij,ij->i", centred, centred) @ shares)
        return variance if variance > (1e-14 * mean) ** 2 else 0.0


def _checked_weights(sample_weight: Any, n_rows: int) -> Floats:
    weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=float)
    if weights.shape not in [(), (n_rows,)]:
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if not np.all((weights >= 0) & np.isfinite(weights)):
        raise ValueError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row.")
    return np.broadcast_to(weights, n_rows)
