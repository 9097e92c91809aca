"""The kinds of noise. Each takes the rows that it may touch, and returns their noisy copy.

None draws random numbers by the level, so the rows touched at 5% are among those at 10%.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from epinsvm.arrays import Floats, Indices

Noise = Callable[[Floats, Indices, float, RandomState], tuple[Floats, Indices]]
NO_NOISE = "none"  # The kind of level 0, which is the same under every kind.
_NEIGHBOURS = 5
_REFERENCE_ROWS = 2000  # Of a class. More would make the search for neighbours quadratic.


def flip_labels(X: Floats, y: Indices, level: float, random: RandomState) -> tuple[Floats, Indices]:
    """Random rows get another class, each other class as likely as the next."""
    rows, classes = _first(random.permutation(len(y)), level), y.max() + 1
    return X, _changed(y, rows, (y + random.randint(1, classes, len(y))) % classes)


def flip_one_way(
    X: Floats, y: Indices, level: float, random: RandomState
) -> tuple[Floats, Indices]:
    """`level` of each class but the first gets the class before it: positives become negative."""
    order = random.permutation(len(y))
    rows = [_first(order[y[order] == code], level) for code in range(1, y.max() + 1)]
    return X, _changed(y, np.concatenate(rows), y - 1)


def flip_at_boundary(
    X: Floats, y: Indices, level: float, random: RandomState
) -> tuple[Floats, Indices]:
    """The rows most nearly as close to another class as to their own get that class.

    Neighbours define the boundary, so that it is no contestant's.
    """
    order, rows = random.permutation(len(y)), np.arange(len(y))
    distances = np.column_stack(
        [_distance_to(X, order[y[order] == code]) for code in range(y.max() + 1)]
    )
    own = distances[rows, y]
    distances[rows, y] = np.inf
    other = distances.min(axis=1)
    # As an angle, the ratio is defined for distances of zero and infinity too.
    tilt = np.where(own == other, 0, np.abs(np.arctan2(own, other) - np.pi / 4)).round(9)
    nearest = order[np.argsort(tilt[order], kind="stable")]
    return X, _changed(y, _first(nearest, level), distances.argmin(axis=1))


def _distance_to(X: Floats, members: Indices) -> Floats:
    """Each row's mean distance to its nearest `members`, itself apart."""
    from scipy.spatial import KDTree  # noqa: PLC0415 (slow, and a config needs only the names)

    members = members[:_REFERENCE_ROWS]
    if not len(members):
        return np.full(len(X), np.inf)
    nearest = KDTree(X[members]).query(X, _NEIGHBOURS + 1)[0]
    nearest[members, :-1] = nearest[members, 1:]
    return np.asarray(nearest[:, : min(_NEIGHBOURS, max(len(members) - 1, 1))].mean(axis=1))


def blur_features(
    X: Floats, y: Indices, level: float, random: RandomState
) -> tuple[Floats, Indices]:
    """Gaussian noise with `level` times each feature's variance."""
    return X + np.sqrt(level * X.var(axis=0)) * random.standard_normal(X.shape), y


def throw_outliers(
    X: Floats, y: Indices, level: float, random: RandomState
) -> tuple[Floats, Indices]:
    """Random rows get Gaussian noise of five times each feature's standard deviation."""
    rows, thrown = _first(random.permutation(len(y)), level), X.copy()
    thrown[rows] += 5 * X.std(axis=0) * random.standard_normal(X.shape)[rows]
    return thrown, y


def _first(order: Indices, level: float) -> Indices:
    return order[: round(level * len(order))]


def _changed(y: Indices, rows: Indices, wrong: Indices) -> Indices:
    changed = y.copy()
    changed[rows] = wrong[rows]
    return changed


NOISES: dict[str, Noise] = {
    "label": flip_labels,
    "class": flip_one_way,
    "boundary": flip_at_boundary,
    "feature": blur_features,
    "outlier": throw_outliers,
}
