"""How well a model will do, from rows that had no part in it, and whether that beats guessing."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

from epinsvm.arrays import Floats, Indices
from epinsvm.metrics import METRICS
from epinsvm.splits import dealt_folds, seed_for
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.errors import StudyError

FOLDS = 5
_ENOUGH_ROWS = 2_000  # To score. They give the accuracy to about 2 points.
_ENOUGH_GROUPS = 30
_ENOUGH_OF_A_CLASS = 30
_RESAMPLES = 400
_TAIL = 0.025


class Scored(NamedTuple):
    """Rows that a model was not fitted to."""

    y: Indices
    probabilities: Floats
    groups: Indices  # From 0. Without groups, each row is its own.
    folds: int  # How many models scored them.

    @classmethod
    def of(cls, rows: Dataset, probabilities: Floats, folds: int = 1) -> Scored:
        groups = np.arange(len(rows.y)) if rows.groups is None else rows.groups
        return cls(rows.y, probabilities, np.unique(groups, return_inverse=True)[1], folds)

    @property
    def commonest(self) -> int:
        return int(np.bincount(self.y).argmax())


class Score(NamedTuple):
    value: float
    low: float  # The ends of a 95% interval.
    high: float
    guessing: float  # The score of always giving the commonest class.


def cross_validated(
    data: Dataset, fit: Callable[[Dataset], Callable[[Floats], Floats]], seed: int
) -> Scored:
    """One fold after another, until enough rows are scored. Large data need only one."""
    fold = dealt_folds(
        data.y, data.groups, FOLDS, np.random.RandomState(seed_for(seed, "estimate"))
    )
    used = np.unique(fold)
    if any(len(np.unique(data.y[fold != each])) < 2 for each in used):
        raise StudyError("some fold leaves only one class to learn from. Use more rows or groups.")
    probabilities = np.zeros((len(fold), data.n_classes))
    for count, each in enumerate(used, 1):
        probabilities[fold == each] = fit(data.take(fold != each))(data.X[fold == each])
        scored = Scored.of(data.take(fold <= each), probabilities[fold <= each], count)
        if (
            len(scored.y) >= _ENOUGH_ROWS
            and scored.groups.max() + 1 >= _ENOUGH_GROUPS
            and (np.bincount(scored.y) >= _ENOUGH_OF_A_CLASS).sum() >= 2
        ):
            break
    return scored


def score(scored: Scored, metric: str, seed: int) -> Score:
    value, guessing = _scores(scored, metric, np.arange(len(scored.y)))
    if metric == "accuracy":
        return Score(value, *_wilson(scored, value), guessing)
    low, high = np.quantile(_resampled(scored, metric, seed)[:, 0], [_TAIL, 1 - _TAIL])
    return Score(value, low, high, guessing)


def beats_guessing(scored: Scored, scoring: str, seed: int) -> bool:
    """A one-sided test at 2.5% of a lead in accuracy or, for rare classes, in a second measure.

    That is not `scoring` itself, since on F1 and its kin even a coin beats the commonest class.
    """
    measures = ["accuracy"]
    if scoring != "accuracy":
        measures.append("roc_auc" if METRICS[scoring].of_values else "balanced_accuracy")
    quantile = _quantile(scored, _TAIL / len(measures))
    # A chance likeness of two rows helps to predict each from the other. So with all folds
    # scored, luck has up to twice the variance that it has on independent rows. Resampling a
    # lead in accuracy gives that much already, since it lets the guess vary too.
    inflation = 1 + (scored.folds - 1) / (FOLDS - 1)

    def leads(metric: str) -> bool:
        value, guessing = _scores(scored, metric, np.arange(len(scored.y)))
        variance = (_resampled(scored, metric, seed) @ [1, -1]).var()
        variance *= 1 if metric == "accuracy" else inflation
        return bool(value - guessing > quantile * np.sqrt(variance) + 1e-12)

    return any(map(leads, measures))


def _scores(scored: Scored, metric: str, rows: Indices) -> tuple[float, float]:
    """The model's, and that of guessing."""
    n_classes = scored.probabilities.shape[1]
    both = np.zeros((2, len(rows), n_classes))
    both[0], both[1, :, scored.commonest] = scored.probabilities[rows], 1
    values = both[..., 1] if n_classes == 2 else both
    model, guess = METRICS[metric].score(scored.y[rows], both.argmax(axis=-1), values, n_classes)
    return float(model), float(guess)


def _resampled(scored: Scored, metric: str, seed: int) -> Floats:
    """`_scores` on bootstrap samples of whole groups."""
    random = np.random.RandomState(seed_for(seed, "interval"))
    count, found = scored.groups.max() + 1, []
    for _ in range(_RESAMPLES):
        times = np.bincount(random.randint(count, size=count), minlength=count)
        rows = np.repeat(np.arange(len(scored.y)), times[scored.groups])
        if np.ptp(scored.y[rows]):
            found.append(_scores(scored, metric, rows))
    return np.array(found)


def _wilson(scored: Scored, accuracy: float) -> tuple[float, float]:
    """Wilson's interval, for as many independent rows as these are worth."""
    right = scored.probabilities.argmax(axis=1) == scored.y
    variance = (np.bincount(scored.groups, right - accuracy) ** 2).sum() / len(right) ** 2
    rows = float(scored.groups.max() + 1)
    if variance > 0:
        rows = min(accuracy * (1 - accuracy) / variance, len(right))
    pull = _quantile(scored, _TAIL) ** 2 / rows
    half = np.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4)
    return (accuracy + pull / 2 - half) / (1 + pull), (accuracy + pull / 2 + half) / (1 + pull)


def _quantile(scored: Scored, tail: float) -> float:
    """Student's, since there may be few groups."""
    return float(stats.t.isf(tail, scored.groups.max()))
