"""The choice among scored candidates."""

import numpy as np

from epinsvm.arrays import Floats, Mask


def first_best(scores: Floats, bounded: Mask) -> int | None:
    """The first bounded candidate with the highest score, if any is bounded. NaN ranks last."""
    eligible = np.flatnonzero(bounded)
    if not len(eligible):
        return None
    return int(eligible[np.where(np.isnan(scores), -np.inf, scores)[eligible].argmax()])
