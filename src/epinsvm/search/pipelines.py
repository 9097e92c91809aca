"""The classifier at the end of a pipeline, and the rows that reach it.

The pipeline itself runs its earlier steps, with a listener in the classifier's place. So nesting,
resampling and metadata routing work as they do without a search.
"""

from copy import copy
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from epinsvm.estimators.batches import Rows


def last_step(estimator: Any) -> tuple[str, Any]:
    """The prefix of the classifier's parameters, and the classifier."""
    if not isinstance(estimator, Pipeline):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, last = last_step(step)
    return f"{name}__{prefix}", last


def with_last_step(estimator: Any, classifier: Any) -> Any:
    """A shallow copy that ends in another classifier."""
    if not isinstance(estimator, Pipeline):
        return classifier
    (name, step), pipeline = estimator.steps[-1], copy(estimator)
    pipeline.steps = [*estimator.steps[:-1], (name, with_last_step(step, classifier))]
    return pipeline


class Head:
    """The steps before the classifier, if there are any, fitted on some rows."""

    rows: Rows  # What the classifier's `fit` would get.

    def __init__(self, estimator: Any, X: Any, y: Any, params: dict[str, Any]) -> None:
        self.estimator = clone(estimator)
        listener = last_step(self.estimator)[1]
        vars(listener).update(fit=self._listen, predict=lambda X: X)
        vars(listener).update(__sklearn_is_fitted__=lambda: True)
        self.estimator.fit(X, y, **params)

    def transform(self, X: Any) -> Any:
        """What the classifier's `predict` would get."""
        return self.estimator.predict(X)

    def _listen(self, X: Any, y: Any, sample_weight: Any = None) -> None:
        self.rows = Rows(X, y, sample_weight)
