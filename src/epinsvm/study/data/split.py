"""Stratified test rows and folds."""

import math

import numpy as np

from epinsvm.arrays import Indices, Mask
from epinsvm.study.errors import StudyError


def held_out(positive: Mask, test_size: float, random: np.random.RandomState) -> Mask:
    order, test = random.permutation(len(positive)), np.zeros(len(positive), bool)
    for label, count in enumerate(_held_out_counts(len(positive), int(positive.sum()), test_size)):
        test[order[positive[order] == label][:count]] = True
    return test


def dealt_folds(positive: Mask, folds: int, random: np.random.RandomState) -> Indices:
    """The fold that holds out each row. Each class is dealt round the folds in a random order."""
    fold = np.empty(len(positive), np.intp)
    fold[np.lexsort([random.random(len(fold)), positive])] = np.arange(len(fold)) % folds
    return fold


def check_splittable(rows: int, positives: int, test_size: float, folds: int) -> None:
    held_negative, held_positive = _held_out_counts(rows, positives, test_size)
    left = min(rows - positives - held_negative, positives - held_positive)
    if left < folds:
        raise StudyError(
            f"its {positives} positive and {rows - positives} negative rows leave {max(left, 0)} "
            f"training rows in a class, too few for {folds} folds. "
            "Add rows, or lower folds or test_size."
        )


def _held_out_counts(rows: int, positives: int, test_size: float) -> tuple[int, int]:
    """How many negative and positive rows a stratified split holds out: at least one of each."""
    total = max(math.ceil(round(test_size * rows, 9)), 2)
    positive = min(max(round(total * positives / rows), 1), total - 1)
    return total - positive, positive
