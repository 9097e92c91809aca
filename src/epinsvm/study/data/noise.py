"""The kinds of noise. Each takes the rows that it may touch, and returns their noisy copy.

None draws random numbers by the level, so the rows touched at 5% are among those at 10%.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from epinsvm.arrays import Floats, Indices

Noise = Callable[[Floats, Indices, float, RandomState], tuple[Floats, Indices]]


def flip_labels(X: Floats, y: Indices, level: float, random: RandomState) -> tuple[Floats, Indices]:
    """Random rows get another class, each other class as likely as the next."""
    rows, classes = _first(random.permutation(len(y)), level), y.max() + 1
    return X, _changed(y, rows, (y + random.randint(1, classes, len(y))) % classes)


def blur_features(
    X: Floats, y: Indices, level: float, random: RandomState
) -> tuple[Floats, Indices]:
    """Gaussian noise with `level` times each feature's variance."""
    return X + np.sqrt(level * X.var(axis=0)) * random.standard_normal(X.shape), y


def _first(order: Indices, level: float) -> Indices:
    return order[: round(level * len(order))]


def _changed(y: Indices, rows: Indices, wrong: Indices) -> Indices:
    changed = y.copy()
    changed[rows] = wrong[rows]
    return changed


NOISES: dict[str, Noise] = {"label": flip_labels, "feature": blur_features}
