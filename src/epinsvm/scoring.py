"""Common scores for many models at once. A scikit-learn scorer costs more than fifty grid points."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from epinsvm.arrays import Floats, Labels, Mask
from epinsvm.training import predicted_codes


class Confusion(NamedTuple):
    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    @classmethod
    def of(cls, positive: Mask, predicted: Mask) -> "Confusion":
        """Counts along the last axis."""
        tp, fp = (predicted & positive).sum(axis=-1), (predicted & ~positive).sum(axis=-1)
        return cls(tp, fp, positive.sum() - tp, (~positive).sum() - fp)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(top / np.where(bottom == 0, 1, bottom))


def _matthews(c: Confusion) -> Floats:
    spread = (c.tp + c.fp) * 1.0 * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return _ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(spread))


FROM_COUNTS: dict[str, Callable[[Confusion], Floats]] = {
    "accuracy": lambda c: (c.tp + c.tn) / (c.tp + c.tn + c.fp + c.fn),
    "balanced_accuracy": lambda c: (c.tp / (c.tp + c.fn) + c.tn / (c.tn + c.fp)) / 2,
    "precision": lambda c: _ratio(c.tp, c.tp + c.fp),
    "recall": lambda c: _ratio(c.tp, c.tp + c.fn),
    "f1": lambda c: _ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn),
    "f1_macro": lambda c: c.tp / (2 * c.tp + c.fp + c.fn) + c.tn / (2 * c.tn + c.fp + c.fn),
    "matthews_corrcoef": _matthews,
}
_NEED_LABEL_ONE = ("precision", "recall", "f1")


def batch_scores(name: object, classes: Labels, y: Labels, scores: Floats) -> Floats | None:
    """The named score of each model, or None if scikit-learn's scorer has to compute it."""
    if name == "accuracy":
        return np.asarray((classes[predicted_codes(scores, len(classes))] == y).mean(axis=-1))
    if len(classes) != 2 or not np.array_equal(np.unique(y), classes):
        return None
    positive = y == classes[1]
    if name == "roc_auc":
        count = positive.sum()
        wins = rankdata(scores, axis=-1) @ positive - count * (count + 1) / 2
        return np.asarray(wins / (count * (len(y) - count)))
    if not isinstance(name, str) or name not in FROM_COUNTS:
        return None
    if name in _NEED_LABEL_ONE and classes[1] != 1:
        return None
    return FROM_COUNTS[name](Confusion.of(positive, scores > 0))
