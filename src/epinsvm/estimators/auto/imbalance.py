"""How much to favour the rare classes, for a metric other than accuracy."""

import numpy as np

from epinsvm.arrays import Floats, Indices
from epinsvm.metrics import Confusion, Metric


def tilted(probabilities: Floats, factors: Floats) -> Floats:
    products = probabilities * factors
    return np.asarray(products / products.sum(axis=1, keepdims=True))


def best_tilt(metric: Metric, balanced: Floats, codes: Indices, weights: Floats) -> Floats:
    """A factor for each class, from none (all are alike) to its share of the rows (as accuracy).

    `balanced` has probabilities as if the classes were equally common.
    """
    totals = np.bincount(codes, weights, balanced.shape[1]).astype(float)
    tilts = (totals / totals.max()) ** np.linspace(0, 1, 11)[:, None]
    if not metric.of_counts:
        return np.asarray(tilts[0])
    # A few rare rows give a jagged score. Counting half by the probabilities smooths it.
    classes = np.eye(len(totals))
    truth = (classes[codes] + tilted(balanced, totals)) * weights[:, None] / 2
    counts = np.array([truth.T @ classes[(balanced * each).argmax(axis=1)] for each in tilts])
    tp, true, predicted = counts.diagonal(0, 1, 2), counts.sum(axis=2), counts.sum(axis=1)
    confusion = Confusion(tp, predicted - tp, true - tp, weights.sum() - true - predicted + tp)
    return np.asarray(tilts[metric.of_counts(confusion).round(12).argmax()])
