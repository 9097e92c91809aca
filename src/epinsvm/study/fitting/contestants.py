"""From a model's entry in the config to its candidates, in the order that breaks ties."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import ParameterGrid

from epinsvm.arrays import Floats
from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.candidates import variant
from epinsvm.study.errors import StudyError


class Candidate(NamedTuple):
    params: dict[str, Any]
    estimator: Any


def base_estimator(model: Mapping[str, Any]) -> Any:
    """The entry's estimator, once its name, its parameters and its grid are known to be valid."""
    module, _, name = model["estimator"].rpartition(".")
    try:
        estimator = getattr(import_module(module), name)(**model["params"])
        if not (isinstance(estimator, BaseEstimator) and is_classifier(estimator)):
            raise TypeError("it is not a scikit-learn classifier")
        for key, values in model["grid"].items():
            for value in values:
                trial = clone(estimator).set_params(**{key: value})
                if isinstance(trial, MarginSVC):
                    trial._setting()
                elif hasattr(trial, "_parameter_constraints"):
                    trial._validate_params()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise StudyError(
            f"models: {model['name']!r} ({model['estimator']}): {' '.join(str(error).split())}"
        ) from error
    return estimator


def candidates(
    estimator: Any, grid: Mapping[str, Any], shared: Mapping[str, Any], kernel: str
) -> list[Candidate]:
    """Our estimators also search the shared C and γ. Other classifiers have only their grid."""
    if not isinstance(estimator, MarginSVC):
        return [
            Candidate(params, clone(estimator).set_params(**params))
            for params in ParameterGrid(dict(grid))
        ]
    axes = {
        key: values
        for key, values in {**shared, **grid}.items()
        if key != "gamma" or kernel == "rbf"
    }
    found = [
        Candidate(params, variant(estimator, params | {"kernel": kernel}))
        for params in ParameterGrid(axes)
    ]

    def simplicity(candidate: Candidate) -> tuple[float, ...]:
        gamma, slope = candidate.params.get("gamma", 0), candidate.estimator.loss().slope
        return 0 if isinstance(gamma, str) else gamma, candidate.estimator.C, abs(slope), slope

    return sorted(found, key=simplicity)


def decision_values(model: Any, X: Floats) -> Floats:
    """Decision values; or, from probabilities, the expected label."""
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(X), float)
    if hasattr(model, "predict_proba"):
        return np.asarray(2 * model.predict_proba(X)[:, 1] - 1, float)
    return np.asarray(model.predict(X), float)
