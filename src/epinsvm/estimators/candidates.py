"""Candidates grouped by the kernel matrix that they share. The search and the study both use it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from epinsvm.arrays import Floats, Indices, Matrix
from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.path import Route, Setting
from epinsvm.estimators.training import Models, TrainingSet

_SHARED = [field.name for field in fields(MarginSVC) if field.name != "C"]
_UNUSED = {
    "linear": {"gamma", "degree", "coef0"},
    "precomputed": {"gamma", "degree", "coef0"},
    "rbf": {"degree", "coef0"},
}


def variant(estimator: MarginSVC, params: Mapping[str, Any]) -> MarginSVC:
    """A shallow copy with other parameters. `clone` would cost more than a grid point's fit."""
    copy = object.__new__(type(estimator))
    copy.__dict__.update(estimator.__dict__, **params)
    return copy


class Fold:
    """Training and held-out rows, checked once for all the families that read them alike."""

    def __init__(self, X: Any, y: Any, sample_weight: Any, held_out: Any) -> None:
        self._training, self._held_out = (X, y, sample_weight), held_out
        self._checked: dict[str, tuple[dict[str, Any], TrainingSet, Matrix]] = {}

    def checked(self, estimator: MarginSVC) -> tuple[dict[str, Any], TrainingSet, Matrix]:
        """The attributes that describe the input, the training set, and the held-out rows."""
        key = repr([estimator.class_weight, estimator.kernel == "precomputed"])
        if key not in self._checked:
            reader = variant(estimator, {})
            training = reader._training_set(*self._training)
            seen = {name: value for name, value in vars(reader).items() if name.endswith("_in_")}
            self._checked[key] = seen, training, reader._checked_rows(self._held_out)
        return self._checked[key]


@dataclass(frozen=True)
class Batch:
    """Some candidates' models, and their decision values on the held-out rows."""

    members: Mapping[int, MarginSVC]
    seen: Mapping[str, Any]
    models: Models
    pair_values: Floats
    candidates: Indices
    places: Indices  # Each candidate's setting among the models. Equal candidates share one.

    def fitted(self, index: int) -> MarginSVC:
        """The estimator of the batch's `index`th candidate, as if it had been fitted alone."""
        member = variant(self.members[self.candidates[index]], self.seen)
        return member._adopt(self.models, self.places[index])


class Family:
    """Candidates that differ only in C and the loss, so that one path fits them all."""

    def __init__(self, members: Mapping[int, MarginSVC]) -> None:
        self.members, self.estimator = members, next(iter(members.values()))
        self.estimator._check_parameters()
        settings: dict[Setting, int] = {}
        places = [
            settings.setdefault(member._setting(), len(settings)) for member in members.values()
        ]
        self.candidates, self.places = np.array(list(members)), np.array(places)
        self.route = Route(list(settings))

    def fit(self, fold: Fold) -> Iterator[Batch]:
        """Fit every candidate, in as many batches as `cache_size` asks for."""
        estimator = self.estimator
        seen, training, held_out = fold.checked(estimator)
        n_classes = len(training.classes)
        values_each = (len(training.codes) + held_out.shape[0]) * n_classes * (n_classes - 1) // 2
        size = max(int(estimator.cache_size * 2**20) // (4 * 8 * values_each), 1)
        for start in range(0, len(self.route), size):
            whole = size >= len(self.route)
            route = self.route if whole else Route(self.route.settings[start : start + size])
            models = estimator._fit_route(training, route)
            inside = (self.places >= start) & (self.places < start + size)
            values = models.pair_values(held_out)
            yield Batch(
                self.members,
                seen,
                models,
                values,
                self.candidates[inside],
                self.places[inside] - start,
            )


def families(candidates: Mapping[int, MarginSVC]) -> list[Family]:
    """Group numbered candidates, of any of our estimators, by their kernel matrix."""
    groups: dict[str, dict[int, MarginSVC]] = {}
    for number, candidate in candidates.items():
        unused = _UNUSED.get(str(candidate.kernel), ())
        key = repr([getattr(candidate, name) for name in _SHARED if name not in unused])
        groups.setdefault(key, {})[number] = candidate
    return [Family(members) for members in groups.values()]
