"""Fitted models that answer together, and the rows that they were fitted on."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from sklearn.base import clone

from epinsvm.arrays import Floats, Indices, Labels, Mask, Matrix
from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.identity import identity
from epinsvm.estimators.models import Models
from epinsvm.estimators.training import TrainingSet
from epinsvm.estimators.voting import predicted_codes, squeezed


def variant[Estimator](estimator: Estimator, params: Mapping[str, Any]) -> Estimator:
    """A shallow copy with other parameters. `clone` would cost more than a grid point's fit."""
    copy = object.__new__(type(estimator))
    copy.__dict__.update(estimator.__dict__, **params)
    return copy


class Rows:
    """Training rows, and rows to predict, each checked once for all families that read alike."""

    def __init__(self, X: Any, y: Any, sample_weight: Any) -> None:
        self.X, self.y, self.sample_weight = X, y, sample_weight
        self._training: dict[Hashable, tuple[dict[str, Any], TrainingSet]] = {}
        self._new: dict[Hashable, tuple[Any, Matrix]] = {}

    def checked(self, estimator: MarginSVC) -> tuple[MarginSVC, TrainingSet]:
        """A copy of the estimator that has seen the rows, and what it made of them."""
        key = identity(estimator.class_weight), _reading(estimator)
        if key not in self._training:
            reader = variant(estimator, {})
            training = reader._training_set(self.X, self.y, self.sample_weight)
            self._training[key] = _seen(reader), training
        seen, training = self._training[key]
        reader = variant(estimator, seen)
        reader._check_parameters()
        return reader, training

    def checked_new(self, reader: MarginSVC, X: Any) -> Matrix:
        key = id(X), _reading(reader)
        if key not in self._new:
            self._new[key] = (
                X,
                reader._checked_rows(X, self.X),
            )  # Holding X keeps its id from reuse.
        return self._new[key][1]


def _reading(estimator: MarginSVC) -> Hashable:
    """What decides how an estimator reads X."""
    return (
        identity(estimator.kernel)
        if callable(estimator.kernel)
        else estimator.kernel == "precomputed"
    )


def _seen(reader: MarginSVC) -> dict[str, Any]:
    return {name: value for name, value in vars(reader).items() if name.endswith("_in_")}


class Batch(Protocol):
    """Some candidates' models. Every array has a row for each of them."""

    @property
    def candidates(self) -> Indices:
        """Their places in the list of candidates."""

    @property
    def classes(self) -> Labels: ...

    @property
    def unbounded(self) -> Mask:
        """Which have no model on these rows. Their predictions mean nothing."""

    def predict(self, X: Any) -> tuple[Indices, Floats]:
        """The predicted classes, as places in `classes`, and the decision values."""

    def fitted(self, index: int) -> Any:
        """The estimator of the batch's `index`th candidate, as if it had been fitted alone."""


@dataclass
class PathBatch:
    estimators: Sequence[MarginSVC]
    candidates: Indices
    places: Indices  # Each candidate's setting among the models. Equal candidates share one.
    models: Models
    reader: MarginSVC
    rows: Rows
    _last: tuple[Any, Floats] | None = field(default=None, init=False)

    @property
    def classes(self) -> Labels:
        return self.models.training.classes

    @property
    def unbounded(self) -> Mask:
        return self.models.unbounded[self.places]

    def predict(self, X: Any) -> tuple[Indices, Floats]:
        scores = self._scores(X)
        return predicted_codes(scores, self.reader.break_ties)[self.places], squeezed(scores)[
            self.places
        ]

    def fitted(self, index: int) -> MarginSVC:
        member: MarginSVC = variant(self.estimators[self.candidates[index]], _seen(self.reader))
        member._adopt(self.models, self.places[index])
        return member

    def fitted_for(self, index: int, X: Any) -> MarginSVC:
        """`fitted`, for a scorer: on X, it reuses the values that the whole batch computes."""
        model = self.fitted(index)
        compute = variant(model, {})._scores
        model.__dict__["_scores"] = lambda rows: (
            self._scores(X)[self.places[index]].copy() if rows is X else compute(rows)
        )
        return model

    def _scores(self, X: Any) -> Floats:
        if self._last is None or self._last[0] is not X:
            self._last = X, self.models.expansion.scores(self.rows.checked_new(self.reader, X))
        return self._last[1]


class OwnBatch:
    """Any classifier, fitted by its own `fit`."""

    def __init__(self, estimator: Any, number: int, rows: Rows) -> None:
        weights = {} if rows.sample_weight is None else {"sample_weight": rows.sample_weight}
        self.model = clone(estimator)
        self.model.fit(rows.X, rows.y, **weights)
        self.candidates, self.unbounded = np.array([number]), np.zeros(1, bool)
        self.classes = np.unique(rows.y)

    def predict(self, X: Any) -> tuple[Indices, Floats]:
        codes, values = answers(self.model, X, self.classes)
        return codes[None], values[None]

    def fitted(self, index: int) -> Any:
        return self.model


def answers(model: Any, X: Any, classes: Labels) -> tuple[Indices, Floats]:
    """A fitted classifier's predictions, as places in `classes`, and its decision values.

    Without a `decision_function`, the value for a class of probability p is 2p − 1.
    """
    predicted = np.asarray(model.predict(X))
    if not np.isin(predicted, classes).all():
        stray = predicted[~np.isin(predicted, classes)][0]
        raise ValueError(f"{type(model).__name__} predicted {stray}, which is none of the classes.")
    codes = np.searchsorted(classes, predicted)
    if hasattr(model, "decision_function"):
        values = np.asarray(model.decision_function(X), float)
    else:
        soft = hasattr(model, "predict_proba")
        values = 2.0 * (model.predict_proba(X) if soft else np.eye(len(classes))[codes]) - 1
        values = values[:, 1] if len(classes) == 2 else values
    if not np.isfinite(values).all():
        raise ValueError(f"{type(model).__name__} gave a decision value that is NaN or infinite.")
    return codes, values
