"""From a data set to one repeat's rows: split, preprocessed and noisy."""

from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.splits import dealt_folds, held_out, seed_for
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.noise import NOISES
from epinsvm.study.data.preprocess import encoded, scaled
from epinsvm.study.errors import StudyError
from epinsvm.study.records import Record


class Cell(Record):
    """One data set, noise level and repeat, with all else that its rows depend on."""

    dataset: str
    noise: float
    noise_kind: str
    repeat: int
    protocol: str
    test_size: float
    folds: int
    seed: int

    def __str__(self) -> str:
        noise = f"{self.noise_kind} noise {self.noise:g}" if self.noise else "no noise"
        return f"data set {self.dataset!r}, {noise}, repeat {self.repeat}"


class Split(NamedTuple):
    """One repeat. Two classes are labelled ±1, with +1 for the positive one; more, from 0."""

    X_train: Floats
    y_train: Floats
    X_test: Floats
    y_test: Floats
    fold: Indices  # The cross-validation fold that holds out each training row.
    n_classes: int = 2

    def codes(self, labels: Floats) -> Indices:
        """The class numbers of some labels."""
        return np.maximum(labels, 0).astype(np.intp)


def prepare(dataset: Dataset, cell: Cell) -> Split:
    def random(purpose: str) -> np.random.RandomState:
        # NumPy promises that this generator's stream never changes, unlike default_rng's.
        return np.random.RandomState(seed_for(cell.seed, cell.dataset, cell.repeat, purpose))

    def test_rows(y: Indices) -> Mask:
        if dataset.test is not None:
            return dataset.test
        return held_out(y, dataset.groups, cell.test_size, random("split"))

    y, n_classes = dataset.y.astype(np.intp), dataset.n_classes
    test = test_rows(y)
    # The rows that scaling and noise may see. Only the literal protocol includes the test rows.
    seen = np.flatnonzero(~test) if cell.protocol == "strict" else np.arange(len(test))
    X = scaled(encoded(dataset, seen), seen)
    if cell.noise:
        X[seen], y[seen] = NOISES[cell.noise_kind](X[seen], y[seen], cell.noise, random("noise"))
    if cell.protocol == "literal":
        test = test_rows(y)
    groups = None if dataset.groups is None else dataset.groups[~test]
    fold = dealt_folds(y[~test], groups, cell.folds, random("folds"))
    _check_classes(y[~test], fold, y[test], n_classes)
    labels = 2.0 * y - 1 if n_classes == 2 else 1.0 * y
    return Split(X[~test], labels[~test], X[test], labels[test], fold, n_classes)


def _check_classes(train: Indices, fold: Indices, test: Indices, n_classes: int) -> None:
    if any(len(np.unique(train[fold != each])) < 2 for each in np.unique(fold)):
        counts = ", ".join(map(str, np.bincount(train, minlength=n_classes)))
        raise StudyError(
            f"the classes have {counts} training rows, and some fold leaves only one class to "
            "learn from. Use more rows or groups, or a lower level."
        )
    if len(np.unique(test)) < 2:
        raise StudyError(
            "the test rows are all of one class. Use more groups or a larger test_size."
        )
