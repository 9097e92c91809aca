"""Imputing, encoding and scaling: decided on some rows, and applied to any."""

from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask


class Recipe(NamedTuple):
    """In the rows that it takes, NaN is a gap, and a categorical column holds level numbers."""

    fill: Floats  # What stands in for a gap in each given column.
    # The rest has an entry for each column of the result.
    source: Indices  # The given column that it comes from,
    level: Floats  # and the level that it marks, or NaN if it holds numbers.
    low: Floats
    spread: Floats

    @classmethod
    def of(cls, seen: Floats, categorical: Mask) -> Recipe:
        """Impute the median or the commonest level, give each level a column, and map the seen
        rows onto [0, 1]. A column that is constant there becomes 0 in every row.
        """
        fill, levels = np.zeros(len(categorical)), [np.array([np.nan])] * len(categorical)
        for place, column in enumerate(seen.T):
            known = column[~np.isnan(column)]
            if len(known) and categorical[place]:
                levels[place], counts = np.unique(known, return_counts=True)
                fill[place] = levels[place][counts.argmax()]
            elif len(known):
                fill[place] = np.median(known)
        source = np.repeat(np.arange(len(levels)), list(map(len, levels)))
        level = np.concatenate(levels)
        encoded = _encoded(seen, fill, source, level)
        spread = np.ptp(encoded, axis=0)
        return cls(fill, source, level, encoded.min(axis=0), np.where(spread > 0, spread, np.inf))

    def apply(self, X: Floats) -> Floats:
        """A level that was not seen is 0 in all of its feature's columns."""
        encoded = _encoded(X, self.fill, self.source, self.level)
        return np.asarray((encoded - self.low) / self.spread + 0.0)


def _encoded(X: Floats, fill: Floats, source: Indices, level: Floats) -> Floats:
    filled = np.where(np.isnan(X), fill, X).take(source, axis=1)
    return np.where(np.isnan(level), filled, filled == level)
