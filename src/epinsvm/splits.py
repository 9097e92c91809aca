"""Stratified test rows, folds and samples. A group's rows are never parted."""

import hashlib
import json
import math

import numpy as np
from numpy.random import RandomState

from epinsvm.arrays import Floats, Indices, Mask


def seed_for(*names: object) -> int:
    """A seed made from names, so that no result depends on what else is in the study."""
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:4])


def held_out(y: Indices, groups: Indices | None, test_size: float, random: RandomState) -> Mask:
    if groups is not None:
        return np.asarray(
            _dealt_groups(y, groups, np.array([1 - test_size, test_size]), random) > 0
        )
    return _drawn(y, held_out_counts(np.bincount(y), test_size), random)


def held_out_counts(counts: Indices, test_size: float) -> Indices:
    """How many rows of each class a stratified split holds out: at least one of each."""
    return _shares(counts, math.ceil(round(test_size * int(counts.sum()), 9)), least=1)


def dealt_folds(y: Indices, groups: Indices | None, folds: int, random: RandomState) -> Indices:
    """The fold that holds out each row. Each class is dealt round the folds in a random order."""
    if groups is not None:
        return _dealt_groups(y, groups, np.ones(folds), random)
    fold = np.empty(len(y), np.intp)
    fold[np.lexsort([random.random(len(fold)), y])] = np.arange(len(fold)) % folds
    return fold


def sampled(y: Indices, size: int, random: RandomState) -> Mask:
    """A stratified sample, in which a rare class keeps enough rows to be split."""
    return _drawn(y, _shares(np.bincount(y), size, least=3), random)


def _drawn(y: Indices, counts: Indices, random: RandomState) -> Mask:
    order, drawn = random.permutation(len(y)), np.zeros(len(y), bool)
    for code, count in enumerate(counts):
        drawn[order[y[order] == code][:count]] = True
    return drawn


def _shares(counts: Indices, total: int, least: int) -> Indices:
    """Whole numbers in proportion to `counts`. They add up to `total`, if `least` allows."""
    rows, floor = counts.sum(), np.minimum(counts, least)
    shares = np.maximum(np.round(total * counts / rows).astype(np.intp), floor)
    while shares.sum() < total:
        shares[np.argmin(shares * rows - total * counts)] += 1
    while shares.sum() > max(total, floor.sum()):
        shares[np.argmax(np.where(shares > floor, shares * rows - total * counts, -np.inf))] -= 1
    return np.asarray(shares)


def _dealt_groups(y: Indices, groups: Indices, sizes: Floats, random: RandomState) -> Indices:
    """The part of each row. In random order, a group joins the part that most lacks its classes."""
    groups = np.unique(groups, return_inverse=True)[1]
    shares = np.zeros((groups.max() + 1, y.max() + 1))
    np.add.at(shares, (groups, y), 1 / np.bincount(y)[y])
    filled, part = np.zeros((len(sizes), shares.shape[1])), np.empty(len(shares), np.intp)
    for group in random.permutation(len(shares)):
        # Rounding lets the order of the parts break ties, and not the order of a sum.
        part[group] = np.lexsort([filled.sum(axis=1).round(9), (filled @ shares[group]).round(12)])[
            0
        ]
        filled[part[group]] += shares[group] / sizes[part[group]]
    return part[groups]
