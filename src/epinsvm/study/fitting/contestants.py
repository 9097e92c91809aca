"""From a model's entry in the config to its candidates, in the order that breaks ties."""

import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.base import clone, is_classifier
from sklearn.model_selection import ParameterGrid

from epinsvm.estimators.batches import variant
from epinsvm.estimators.candidates import check_parameters, problem_of
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.records import Contestant


class Candidate(NamedTuple):
    params: dict[str, Any]
    estimator: Any


def base_estimator(contestant: Contestant, **defaults: Any) -> Any:
    """Its estimator. `defaults` fill in the parameters that it has and its entry leaves open."""
    formula = {"formula": _imported(contestant.formula)} if contestant.formula else {}
    estimator = _imported(contestant.estimator)(**contestant.params | formula)
    if not (hasattr(estimator, "get_params") and is_classifier(estimator)):
        raise TypeError("it is not a scikit-learn classifier")
    unset = estimator.get_params().keys() - contestant.params.keys()
    return estimator.set_params(**{key: defaults[key] for key in unset & defaults.keys()})


def _imported(path: str) -> Any:
    module, _, name = path.rpartition(".")
    if not module:
        raise ValueError(f"name it with its module, such as mine.{name} for {name} in mine.py")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    # Python would trust cached bytecode after an edit of the same length in the same second.
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return getattr(import_module(module), name)
    finally:
        sys.dont_write_bytecode = usual


def vet(contestant: Contestant) -> Contestant:
    """Check its name, parameters and grid, and find out whether it is a margin model."""
    try:
        estimator = base_estimator(contestant)
        trials = [{key: value} for key, values in contestant.grid.items() for value in values]
        # A formula may have no defaults, so each trial needs a value on every axis.
        firsts = {key: values[0] for key, values in contestant.grid.items() if contestant.formula}
        for params in trials or [{}]:
            trial = clone(estimator).set_params(**firsts | params)
            check_parameters(trial)
        vetted = contestant.model_copy(update={"margin": problem_of(trial) is not None})
        if "precomputed" in vetted.own_kernels:
            raise ValueError("the study has rows of features, not a precomputed kernel")
    except Exception as error:  # A user's module can raise anything.
        cause = " ".join(str(error).split())
        raise StudyError(
            f"{contestant.name!r} ({contestant.formula or contestant.estimator}): {cause}"
        ) from error
    return vetted


def candidates(
    contestant: Contestant, estimator: Any, shared: Mapping[str, Any], kernel: str | None
) -> list[Candidate]:
    """A margin model also searches the `shared` C and γ. Other classifiers have only their grid."""
    if not contestant.margin:
        points = ParameterGrid(contestant.grid)
        return [Candidate(params, clone(estimator).set_params(**params)) for params in points]
    axes = {key: shared[key] for key in shared if key not in contestant.params} | contestant.grid
    found = []
    for each in contestant.own_kernels or [kernel]:
        used = {key: axes[key] for key in axes if key != "gamma" or each != "linear"}
        for params in ParameterGrid(used | ({"kernel": [each]} if contestant.own_kernels else {})):
            found.append(Candidate(params, variant(estimator, params | {"kernel": each})))
    return sorted(found, key=_simplicity)


def _simplicity(candidate: Candidate) -> tuple[float, ...]:
    gamma, slope = candidate.params.get("gamma", 0), candidate.estimator.loss().slope
    return 0 if gamma in ("scale", "auto") else gamma, candidate.estimator.C, abs(slope), slope
