"""The kinds of noise. Each takes the rows that it may touch, and returns their noisy copy."""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from epinsvm.arrays import Floats, Mask

Noise = Callable[[Floats, Mask, float, RandomState], tuple[Floats, Mask]]


def flip_labels(X: Floats, y: Mask, level: float, random: RandomState) -> tuple[Floats, Mask]:
    """One order serves all levels, so the flips at 5% are among those at 10%."""
    flipped = y.copy()
    flipped[random.permutation(len(y))[: round(level * len(y))]] ^= True
    return X, flipped


def blur_features(X: Floats, y: Mask, level: float, random: RandomState) -> tuple[Floats, Mask]:
    """Gaussian noise with `level` times each feature's variance."""
    return X + np.sqrt(level * X.var(axis=0)) * random.standard_normal(X.shape), y


NOISES: dict[str, Noise] = {"label": flip_labels, "feature": blur_features}
