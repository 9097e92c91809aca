"""From the values of the pairs of classes to a score for each class, and to a class."""

import numpy as np

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.jit import compiled


def class_scores(pair_values: Floats, n_classes: int) -> Floats:
    """Along the last axis: of two classes, the one value; of more, votes plus a tie-break."""
    if n_classes == 2:
        return pair_values
    values = np.ascontiguousarray(pair_values).reshape(-1, pair_values.shape[-1])
    votes, confidence = np.zeros((2, len(values), n_classes))
    _tally(values, votes, confidence)
    scores = votes + confidence / (3 * (np.abs(confidence) + 1))
    return np.asarray(scores.reshape(*pair_values.shape[:-1], n_classes))


def class_margins(pair_values: Floats, n_classes: int) -> Floats:
    """Along the last axis: each class's value against the class that it does worst against."""
    if n_classes == 2:
        return np.concatenate([-pair_values, pair_values], axis=-1)
    margins, start = np.full((*pair_values.shape[:-1], n_classes), np.inf), 0
    for first in range(n_classes - 1):
        values, later = (
            pair_values[..., start : start + n_classes - first - 1],
            margins[..., first + 1 :],
        )
        np.minimum(margins[..., first], values.min(axis=-1), out=margins[..., first])
        np.minimum(later, -values, out=later)
        start += values.shape[-1]
    return margins


def squeezed(scores: Floats) -> Floats:
    """As `decision_function` returns them."""
    return scores[..., 0] if scores.shape[-1] == 1 else scores


def predicted_codes(scores: Floats, break_ties: bool) -> Indices:
    """Without `break_ties`, a tie of votes goes to the first class, as in libsvm."""
    if scores.shape[-1] == 1:
        return (scores[..., 0] > 0).astype(np.intp)
    return np.asarray((scores if break_ties else scores.round()).argmax(axis=-1))


@compiled
def _tally(pair_values: Floats, votes: Floats, confidence: Floats) -> None:
    for row in range(len(votes)):
        pair = 0
        for first in range(votes.shape[1]):
            for second in range(first + 1, votes.shape[1]):
                value = pair_values[row, pair]
                votes[row, first] += value >= 0
                votes[row, second] += value < 0
                confidence[row, first] += value
                confidence[row, second] -= value
                pair += 1
