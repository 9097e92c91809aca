"""From the members' margins to one probability for each class.

A member's probabilities are a softmax of its margins, mixed with a uniform floor. The floor stands
for wrong labels: without it, they would make a sharp and right member look like a bad one.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls
from scipy.special import softmax

from epinsvm.arrays import Floats, Indices

_SHARPNESS = (1, 2, 4, 8)  # For each standard deviation of a member's margins.
_LEAST_FLOOR = 1e-3  # No class is ever impossible.
_RIDGE = 0.005  # As a share of the best member's error. It spreads weight over like members.


class Blend(NamedTuple):
    sharpness: Floats
    weights: Floats
    floor: Floats  # Each class's probability before any member speaks.

    def probabilities(self, margins: Floats) -> Floats:
        """From the margins of the members that it uses."""
        votes = softmax(margins * self.sharpness[:, None, None], axis=-1)
        return np.asarray(self.floor + np.einsum("m,mik->ik", self.weights, votes))


def best_blend(
    margins: Floats, codes: Indices, weights: Floats, kinds: Sequence[Hashable], most: int
) -> tuple[Indices, Blend]:
    """The blend with the least squared error, and the places of its members, heaviest first.

    They are of at most `most` kinds.
    """
    n_classes, shares = margins.shape[-1], weights / weights.sum()
    truth, uniform = np.eye(n_classes)[codes], 1 / n_classes
    prior = shares @ truth
    # The last contender always answers with the classes' shares.
    errors = np.empty((len(margins) + 1, *truth.shape))
    sharpness, trust = np.empty((2, len(margins)))
    for place, each in enumerate(margins):
        sharpness[place], trust[place], errors[place] = _calibrated(each, truth, shares)
    errors[-1] = prior - truth
    errors *= np.sqrt(shares)[:, None]
    flat = errors.reshape(len(errors), -1)
    mixture = _few_kinds(flat @ flat.T, kinds, most)
    own = mixture[:-1] * trust
    places = np.argsort(-own, kind="stable")[: np.count_nonzero(own)]
    floor = mixture[-1] * prior + (mixture[:-1].sum() - own.sum()) * uniform
    return places, Blend(sharpness[places], own[places], floor)


def _calibrated(margins: Floats, truth: Floats, shares: Floats) -> tuple[float, float, Floats]:
    """The best sharpness, the share that is left beside the floor, and the errors then."""
    spread = np.sqrt((shares @ (margins - shares @ margins) ** 2).mean()) + 1e-6
    uniform, sharpness = 1 / truth.shape[1], np.array(_SHARPNESS) / spread
    leans = softmax(margins * sharpness[:, None, None], axis=-1) - uniform
    agreement = np.einsum("sik,ik->s", leans, (truth - uniform) * shares[:, None])
    size = np.einsum("sik,sik->si", leans, leans) @ shares + 1e-12
    trust = (agreement / size).clip(0, 1 - _LEAST_FLOOR)
    best = (trust * (2 * agreement - trust * size)).round(12).argmax()
    return sharpness[best], trust[best], uniform + trust[best] * leans[best] - truth


def _few_kinds(products: Floats, kinds: Sequence[Hashable], most: int) -> Floats:
    """Drop the lightest kind until few are left. The last contender is of no kind."""
    numbers = np.array([list(kinds).index(kind) for kind in kinds])
    products = products + (_RIDGE * products.diagonal().min() + 1e-9) * np.eye(len(products))
    allowed = np.ones(len(products), bool)
    while True:
        mixture = np.zeros(len(products))
        mixture[allowed] = _least_on_simplex(products[np.ix_(allowed, allowed)])
        totals = np.bincount(numbers, mixture[:-1])
        if np.count_nonzero(totals) <= most:
            return mixture
        lightest = totals[totals > 0].min()
        allowed[:-1] = (totals[numbers] > 0) & (numbers != np.flatnonzero(totals == lightest)[-1])


def _least_on_simplex(products: Floats) -> Floats:
    """The w ≥ 0 of sum 1 with the least wᵀPw. It is a multiple of that with least wᵀPw − 2Σw."""
    factor = np.linalg.cholesky(products)
    target = solve_triangular(factor, np.ones(len(factor)), lower=True)
    found = nnls(factor.T, target, maxiter=100 * len(factor))[0]
    return np.asarray(found / found.sum())
