"""Scoring many models at once. One call of a scikit-learn scorer costs fifty grid points."""

from collections import defaultdict
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import check_scoring
from sklearn.pipeline import Pipeline

from epinsvm.arrays import Floats, Labels
from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.candidates import Batch, variant
from epinsvm.estimators.training import class_scores, predicted_codes
from epinsvm.metrics import FROM_COUNTS, Confusion

_NEED_LABEL_ONE = ("precision", "recall", "f1")


class Rows(NamedTuple):
    X: Any
    y: Labels
    sample_weight: Any


class Scorer:
    """Any of scikit-learn's `scoring` values, applied to every candidate of a batch."""

    def __init__(self, estimator: Any, scoring: Any) -> None:
        self.name = scoring or "accuracy"
        self.function = check_scoring(estimator, scoring)
        accepts = getattr(self.function, "_accept_sample_weight", None)
        self.takes_weights = (
            accepts() if accepts else "sample_weight" in signature(self.function).parameters
        )

    def __call__(
        self, batch: Batch, pipeline: Pipeline | None, rows: Rows, pair_values: Floats
    ) -> dict[str, Floats]:
        """The scores under the key "", or under their own names if the scorer returns a dict."""
        classes, unbounded = batch.models.training.classes, batch.models.unbounded[batch.places]
        # As in GridSearchCV, weights reach the scorer unless they are meant for a pipeline's step.
        weighted = rows.sample_weight is not None and pipeline is None and self.takes_weights
        weights = {"sample_weight": rows.sample_weight} if weighted else {}
        if not weighted:
            scores = _at_once(self.name, classes, rows.y, class_scores(pair_values, len(classes)))
            if scores is not None:
                return {"": np.where(unbounded, np.nan, scores[batch.places])}
        tables: dict[str, Floats] = defaultdict(lambda: np.full(len(unbounded), np.nan))
        if not callable(self.name):
            tables[""] = np.full(len(unbounded), np.nan)  # Even if every candidate is unbounded.
        for index in np.flatnonzero(~unbounded).tolist():
            model: Any = batch.fitted(index)
            if pipeline is None:
                _remember(model, rows.X, pair_values[batch.places[index]])
            else:
                model = Pipeline([*pipeline.steps[:-1], (pipeline.steps[-1][0], model)])
            score = self.function(model, rows.X, rows.y, **weights)
            for name, value in score.items() if isinstance(score, dict) else [("", score)]:
                tables[name][index] = value
        return tables


def _remember(model: MarginSVC, X: Any, pair_values: Floats) -> None:
    """Let a scorer's call on the held-out rows reuse the values that the path computed."""
    compute = variant(model, {})._pair_values
    model.__dict__["_pair_values"] = lambda rows: pair_values if rows is X else compute(rows)


def _at_once(name: object, classes: Labels, y: Labels, scores: Floats) -> Floats | None:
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
