"""Candidates grouped by the kernel matrix that they share. The search and the study both use it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from epinsvm.arrays import Floats, Indices
from epinsvm.base import MarginSVC
from epinsvm.path import Route, Setting
from epinsvm.training import Models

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


@dataclass(frozen=True)
class Batch:
    """Some candidates' models, and their decision values on held-out rows."""

    estimator: MarginSVC  # It has seen the training rows' shape and column names.
    models: Models
    pair_values: Floats
    candidates: Indices
    places: Indices  # Each candidate's setting among the models. Equal candidates share one.


class Family:
    """Candidates that differ only in C and the loss, so that one path fits them all."""

    def __init__(self, members: Mapping[int, MarginSVC]) -> None:
        self.members, self.estimator = members, next(iter(members.values()))
        settings: dict[Setting, int] = {}
        places = [
            settings.setdefault(member._setting(), len(settings)) for member in members.values()
        ]
        self.candidates, self.places = np.array(list(members)), np.array(places)
        self.route = Route(list(settings))

    def fit(self, X: Any, y: Any, sample_weight: Any, held_out: Any) -> Iterator[Batch]:
        """Fit every candidate, in as many batches as `cache_size` asks for."""
        estimator = variant(self.estimator, {})
        training = estimator._training_set(X, y, sample_weight)
        held_out = estimator._checked_rows(held_out)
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
                estimator, models, values, self.candidates[inside], self.places[inside] - start
            )


def families(candidates: Mapping[int, MarginSVC]) -> list[Family]:
    """Group numbered candidates, of any of our estimators, by what their kernel matrix depends on."""
    groups: dict[str, dict[int, MarginSVC]] = {}
    for number, candidate in candidates.items():
        unused = _UNUSED.get(str(candidate.kernel), ())
        key = repr([getattr(candidate, name) for name in _SHARED if name not in unused])
        groups.setdefault(key, {})[number] = candidate
    return [Family(members) for members in groups.values()]
