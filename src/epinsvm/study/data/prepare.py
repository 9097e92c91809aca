"""From a data set to one repeat's rows: split, preprocessed and noisy."""

import hashlib
import json
from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.noise import NOISES
from epinsvm.study.data.preprocess import encoded, scaled
from epinsvm.study.data.split import dealt_folds, held_out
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
        return f"data set {self.dataset!r}, noise {self.noise:g}, repeat {self.repeat}"


class Split(NamedTuple):
    """One repeat. Labels are ±1, with +1 for the positive class."""

    X_train: Floats
    y_train: Floats
    X_test: Floats
    y_test: Floats
    fold: Indices  # The cross-validation fold that holds out each training row.


def seed_for(*names: object) -> int:
    """A seed made from names, so that no result depends on what else is in the study."""
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:4])


def prepare(dataset: Dataset, cell: Cell) -> Split:
    def random(purpose: str) -> np.random.RandomState:
        # NumPy promises that this generator's stream never changes, unlike default_rng's.
        return np.random.RandomState(seed_for(cell.seed, cell.dataset, cell.repeat, purpose))

    positive = dataset.positive.copy()
    test = held_out(positive, cell.test_size, random("split"))
    # The rows that scaling and noise may see. Only the literal protocol includes the test rows.
    seen = np.flatnonzero(~test) if cell.protocol == "strict" else np.arange(len(test))
    X = scaled(encoded(dataset, seen), seen)
    add_noise = NOISES[cell.noise_kind]
    X[seen], positive[seen] = add_noise(X[seen], positive[seen], cell.noise, random("noise"))
    if cell.protocol == "literal":
        test = held_out(positive, cell.test_size, random("split"))
    counts = np.bincount(positive[~test], minlength=2)
    if counts.min() < 2:
        raise StudyError(
            f"{counts[1]} positive and {counts[0]} negative training rows are too few to "
            "cross-validate. Use more rows or another level."
        )
    y, fold = (
        np.where(positive, 1.0, -1.0),
        dealt_folds(positive[~test], cell.folds, random("folds")),
    )
    return Split(X[~test], y[~test], X[test], y[test], fold)
