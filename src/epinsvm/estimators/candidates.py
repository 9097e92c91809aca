"""Fit many classifiers on the same rows, and solve what they share once."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.batches import Batch, OwnBatch, PathBatch, Rows
from epinsvm.estimators.identity import Problem, Setting
from epinsvm.estimators.path import Route
from epinsvm.losses.base import Loss
from epinsvm.losses.shape import shape_of

# A subclass that overrides one of these is not the model that a path would give.
_INTERFACE = ("fit", "predict", "decision_function", "score")


def problem_of(classifier: Any) -> Problem | None:
    """What a classifier solves, or None if only its own `fit` can tell."""
    kind = type(classifier)
    if all(getattr(kind, name, None) is getattr(MarginSVC, name) for name in _INTERFACE):
        with suppress(ValueError):  # Its own `fit` will name the parameter at fault.
            return MarginSVC._problem(classifier)
    return None


def check_parameters(classifier: Any) -> None:
    """Raise the error that `fit` would for a bad parameter, as far as that needs no data."""
    if isinstance(classifier, MarginSVC):
        classifier._check_parameters()
        if (loss := classifier._setting().loss).is_formula:
            shape_of(loss)
    elif hasattr(classifier, "_parameter_constraints"):
        classifier._validate_params()


class Family:
    """Candidates that differ only in C and the loss, so that one path fits them all."""

    def __init__(self, estimators: Sequence[Any], settings: Mapping[int, Setting]) -> None:
        self.estimators, self.candidates = estimators, np.array(list(settings))
        seen: dict[Hashable, int] = {}
        self.places = np.array([seen.setdefault(s.identity, len(seen)) for s in settings.values()])
        self.firsts = self.candidates[np.unique(self.places, return_index=True)[1]]
        self.route = Route([settings[number] for number in self.firsts])

    def fit(self, rows: Rows) -> Iterator[PathBatch]:
        """Fit every candidate, in as many batches as `cache_size` asks for."""
        reader, training = rows.checked(self.estimators[self.candidates[0]])
        k = len(training.classes)
        values_each = len(training.codes) * (k - 1 if reader._kind() is Loss else k)
        if reader.kernel == "linear":
            values_each += training.design.X.shape[1] * k * (k - 1) // 2
        size = max(int(reader.cache_size * 2**20) // (4 * 8 * values_each), 1)
        for start in range(0, len(self.route), size):
            whole = size >= len(self.route)
            route = self.route if whole else Route(self.route.settings[start : start + size])
            inside = (self.places >= start) & (self.places < start + size)
            yield PathBatch(
                self.estimators,
                self.candidates[inside],
                self.places[inside] - start,
                reader._fit_route(training, route),
                reader,
                rows,
            )


class Candidates:
    """Classifiers to be fitted on the same rows, much faster than one by one.

    This package's estimators that differ only in C and the loss share a kernel matrix and start
    from each other's solutions. Those that pose the same problem are solved once. Any other
    classifier is cloned and fitted on its own.

    Parameters
    ----------
    estimators : sequence of unfitted classifiers
        They are not changed.

    Attributes
    ----------
    problems : ndarray of int
        For each candidate, the number of the first one that poses the same problem.
    families : list
        The groups that share a path.
    others : list of int
        The numbers of the candidates that are fitted on their own.
    """

    def __init__(self, estimators: Sequence[Any]) -> None:
        self.estimators, self.others = estimators, list[int]()
        self.problems = np.arange(len(estimators))
        groups: dict[Hashable, dict[int, Setting]] = {}
        for number, estimator in enumerate(estimators):
            if problem := problem_of(estimator):
                groups.setdefault(problem.family, {})[number] = problem.setting
            else:
                self.others.append(number)
        self.families = [Family(estimators, settings) for settings in groups.values()]
        for family in self.families:
            self.problems[family.candidates] = family.firsts[family.places]

    def __len__(self) -> int:
        return len(self.estimators)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[Batch]:
        """Yield the fitted models in batches, which together hold each candidate once."""
        rows = Rows(X, y, sample_weight)
        for family in self.families:
            yield from family.fit(rows)
        for number in self.others:
            yield OwnBatch(self.estimators[number], number, rows)
