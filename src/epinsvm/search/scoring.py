"""Scoring many models at once. One call of a scikit-learn scorer costs fifty grid points."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from epinsvm.arrays import Floats, Labels
from epinsvm.estimators.batches import Batch
from epinsvm.metrics import METRICS, Metric

# scikit-learn's names for our metrics.
_ANY_CLASSES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced_accuracy",
    "f1_macro": "f1_macro",
    "matthews_corrcoef": "mcc",
}
_OF_LABEL_ONE = ("precision", "recall", "f1")


def batch_scores(
    batch: Batch, metrics: Mapping[str, Metric], X: Any, y: Labels
) -> dict[str, Floats]:
    """Each metric for each candidate of the batch; NaN where it is unbounded."""
    classes, (predicted, values) = batch.classes, batch.predict(X)
    # A class that the training rows lack is one more, which no model predicts.
    known = np.isin(y, classes)
    truth = np.where(known, np.searchsorted(classes, y), len(classes))
    n_classes = len(classes) + (not known.all())
    return {
        name: np.where(batch.unbounded, np.nan, metric.score(truth, predicted, values, n_classes))
        for name, metric in metrics.items()
    }


def equivalent_metrics(scoring: Any, classes: Labels, y: Labels) -> dict[str, Metric] | None:
    """Our metrics for scikit-learn's `scoring`, if all give its results on these labels."""
    if isinstance(scoring, (list, tuple, set)):
        scoring = {name: name for name in scoring}
    names = scoring if isinstance(scoring, dict) else {"score": scoring or "accuracy"}
    ours = {"accuracy": "accuracy"}
    if y.ndim != 1 or (y.dtype.kind in "OUS") != (classes.dtype.kind in "OUS"):
        return None
    if np.array_equal(np.unique(y), classes):
        ours |= _ANY_CLASSES
        if len(classes) == 2:
            ours |= {
                name: name for name in ["roc_auc", *(_OF_LABEL_ONE if classes[1] == 1 else ())]
            }
    if not all(isinstance(name, str) and name in ours for name in names.values()):
        return None
    return {key: METRICS[ours[name]] for key, name in names.items()}
