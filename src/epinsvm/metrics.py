"""Confusion counts and the scores that follow from them, for many models at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from epinsvm.arrays import Floats, Mask

Counts = NDArray[Any]


class Confusion(NamedTuple):
    tp: Counts
    fp: Counts
    fn: Counts
    tn: Counts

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
