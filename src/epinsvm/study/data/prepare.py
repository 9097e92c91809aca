"""The step that splits, scales and adds noise. It needs NumPy alone, so it starts in an instant."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.errors import StudyError


class Split(NamedTuple):
    """One repeat. Labels are ±1, with +1 for the positive class."""

    X_train: Floats
    y_train: Floats
    X_test: Floats
    y_test: Floats
    fold: Indices  # The cross-validation fold that holds out each training row.


def run(inputs: list[Path], outputs: list[Path], repeats: list[int], **settings: Any) -> None:
    dataset = Dataset.load(inputs[0])
    arrays: dict[str, Any] = {}
    for repeat in repeats:
        arrays |= {
            f"{repeat}.{name}": values
            for name, values in prepare(dataset, repeat, **settings)._asdict().items()
        }
    np.savez(outputs[0], **arrays)


def load_split(path: Path, repeat: int) -> Split:
    with np.load(path) as arrays:
        return Split(*(arrays[f"{repeat}.{name}"] for name in Split._fields))


def seed_for(*names: object) -> int:
    """A seed made from names, so that no result depends on what else is in the study."""
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:4])


def check_splittable(dataset: Dataset, test_size: float, folds: int) -> None:
    rows, positives = len(dataset.X), int(dataset.positive.sum())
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


def prepare(
    dataset: Dataset,
    repeat: int,
    *,
    name: str,
    noise: float,
    noise_kind: str,
    protocol: str,
    test_size: float,
    folds: int,
    seed: int,
) -> Split:
    def random(purpose: str) -> np.random.RandomState:
        # NumPy promises that this generator's stream never changes, unlike default_rng's.
        return np.random.RandomState(seed_for(seed, name, repeat, purpose))

    positive = dataset.positive.copy()
    # The rows that scaling and noise may see. Only the literal protocol includes the test rows.
    test = _held_out(positive, test_size, random("split"))
    seen = np.flatnonzero(~test) if protocol == "strict" else np.arange(len(test))
    X = _scaled(_encoded(dataset, seen), seen)
    if noise_kind == "label":
        # One order for all levels, so the flips at 5% are among those at 10%.
        positive[random("noise").permutation(seen)[: round(noise * len(seen))]] ^= True
    else:
        X[seen] += np.sqrt(noise * X[seen].var(axis=0)) * random("noise").standard_normal(
            X[seen].shape
        )
    if protocol == "literal":
        test = _held_out(positive, test_size, random("split"))
    counts = np.bincount(positive[~test], minlength=2)
    if counts.min() < 2:
        raise StudyError(
            f"data set {name!r}: at noise {noise:g}, repeat {repeat} has {counts[1]} positive and "
            f"{counts[0]} negative training rows, too few to cross-validate. "
            "Use more rows or another level."
        )
    fold = np.empty(counts.sum(), np.intp)
    fold[np.lexsort([random("folds").random(len(fold)), positive[~test]])] = (
        np.arange(len(fold)) % folds
    )
    y = np.where(positive, 1.0, -1.0)
    return Split(X[~test], y[~test], X[test], y[test], fold)


def _held_out(positive: Mask, test_size: float, random: np.random.RandomState) -> Mask:
    order, test = random.permutation(len(positive)), np.zeros(len(positive), bool)
    for label, count in enumerate(_held_out_counts(len(positive), int(positive.sum()), test_size)):
        test[order[positive[order] == label][:count]] = True
    return test


def _encoded(dataset: Dataset, seen: Indices) -> Floats:
    """Impute the median or the commonest level, and give each level of the seen rows a column."""
    columns = []
    for column, categorical in zip(dataset.X.T, dataset.categorical, strict=True):
        known = column[seen][~np.isnan(column[seen])]
        if not len(known):
            columns.append(np.zeros((len(column), 1)))
        elif categorical:
            levels, counts = np.unique(known, return_counts=True)
            columns.append(np.nan_to_num(column, nan=levels[counts.argmax()])[:, None] == levels)
        else:
            columns.append(np.nan_to_num(column, nan=np.median(known))[:, None])
    return np.hstack(columns).astype(float)


def _scaled(X: Floats, seen: Indices) -> Floats:
    """Map the seen rows onto [0, 1]. A column that is constant there becomes 0 in every row."""
    spread = np.ptp(X[seen], axis=0)
    return np.asarray((X - X[seen].min(axis=0)) / np.where(spread > 0, spread, np.inf) + 0.0)
