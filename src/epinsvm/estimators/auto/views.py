"""The two views of the features that the members see. Neither depends on a column's unit."""

from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices

SMOOTH, STEPPED = 0, 1
_KNOTS = 64
_STEPS = 4


class Views(NamedTuple):
    """The smooth view maps each column onto [0, 1], halfway between its range and its ranks.

    The stepped view cuts that into a few ramps. Squared distances between rows then grow as
    |x − z| does, so that the Gaussian kernel acts like the Laplacian one and can follow thresholds.
    """

    knots: Floats  # For each column, ascending values; a short list repeats its last.
    levels: Floats  # What the smooth view maps them to.
    step_columns: Indices
    step_starts: Floats
    step_widths: Floats

    @classmethod
    def of(cls, X: Floats, weights: Floats) -> Views:
        curves = [_curve(column[weights > 0], weights[weights > 0]) for column in X.T]
        edges = [_edges(levels) for _, levels in curves]
        knots, levels = np.array([[_padded(part) for part in each] for each in curves]).swapaxes(
            0, 1
        )
        return cls(
            knots,
            levels,
            np.repeat(np.arange(len(edges)), [len(each) - 1 for each in edges]),
            np.concatenate([each[:-1] for each in edges]),
            np.concatenate([np.diff(each) for each in edges]),
        )

    @property
    def differ(self) -> bool:
        """Columns of two values look the same in both views."""
        return len(self.step_columns) > len(self.knots)

    def smooth(self, X: Floats) -> Floats:
        """A value beyond the training rows' range counts as the end of it."""
        mapped = np.empty(X.shape)
        for column, (knots, levels) in enumerate(zip(self.knots, self.levels, strict=True)):
            mapped[:, column] = np.interp(X[:, column], knots, levels)
        return mapped

    def seen(self, smooth: Floats, view: int) -> Floats:
        if view == SMOOTH:
            return smooth
        climbed = (smooth[:, self.step_columns] - self.step_starts).clip(0, self.step_widths)
        return np.ascontiguousarray(climbed / np.sqrt(self.step_widths))


def _curve(column: Floats, weights: Floats) -> tuple[Floats, Floats]:
    values, places = np.unique(column, return_inverse=True)
    if len(values) == 1:
        return values, np.zeros(1)
    totals = np.bincount(places, weights)
    ranks = _stretched(totals.cumsum() - totals / 2)
    levels = (ranks + _stretched(values)) / 2
    if len(values) <= _KNOTS:
        return values, levels
    # Rounding keeps the knots the same, whatever the order in which the weights were summed.
    kept = np.unique(np.searchsorted(levels.round(12), np.linspace(0, 1, _KNOTS)))
    return values[kept], levels[kept]


def _stretched(ascending: Floats) -> Floats:
    return np.asarray((ascending - ascending[0]) / (ascending[-1] - ascending[0]))


def _edges(levels: Floats) -> Floats:
    """A column of few values gets a ramp from each to the next."""
    levels = np.unique(np.append(levels, 1))
    return levels if len(levels) <= _STEPS + 1 else np.linspace(0, 1, _STEPS + 1)


def _padded(values: Floats) -> Floats:
    return np.append(values, np.full(_KNOTS - len(values), values[-1]))
