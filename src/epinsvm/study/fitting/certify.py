"""The fits that the tables report, each checked by a second method."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from epinsvm.arrays import Floats, Indices
from epinsvm.estimators.batches import answers
from epinsvm.losses.base import Loss
from epinsvm.solvers.convex import NoSolutionError, memory_needed
from epinsvm.study.data.prepare import Split
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.records import Evidence, Outcome
from epinsvm.study.fitting.second_opinion import second_opinion
from epinsvm.study.fitting.stopwatch import Stopwatch

AGREEMENT = 1e-5
_LOCAL_TOL = 1e-6
_ROUNDING = 1e-7
_CVXPY_BYTES = 700_000_000  # So that a job stays within 1 GB.


def final_fit(estimator: Any, split: Split, margin: bool) -> Outcome:
    watch = Stopwatch()  # Times one fit as a user would make it, and none of the checks.
    if margin and estimator.loss().is_formula:
        model, evidence = _descended(estimator, split, watch)
    elif margin:
        model, evidence = _certified(estimator, split, watch)
    else:
        with watch:
            model, evidence = _fitted(estimator, split), Evidence(solver="own")
    labels = np.unique(split.y_train)
    places, values = answers(model, split.X_test, labels)
    known = split.codes(labels)
    if len(known) < split.n_classes:
        values = _for_all_classes(values, known, split.n_classes)
    return Outcome(
        predicted=known[places].tolist(),
        values=values.tolist(),
        evidence=evidence,
        seconds=watch.seconds,
    )


def _for_all_classes(values: Floats, known: Indices, n_classes: int) -> Floats:
    """Noise can take a rare class's last training row. That class then ranks last in every row."""
    values = np.column_stack([-values, values]) if values.ndim == 1 else values
    complete = np.full((len(values), n_classes), values.min() - 1)
    complete[:, known] = values
    return complete


def _fitted(estimator: Any, split: Split, **params: Any) -> Any:
    model = clone(estimator).set_params(**params)
    model.fit(split.X_train, split.y_train)
    return model


def _certified(estimator: Any, split: Split, watch: Stopwatch) -> tuple[Any, Evidence]:
    with watch:
        model, difference = _fitted(estimator, split, solver="auto"), None
    by_pairs = estimator._kind() is Loss  # A twin model sets each class against all others.
    rows = _rows_of_a_pair(split) if by_pairs else len(split.y_train)
    linear_entries = rows * split.X_train.shape[1] if estimator.kernel == "linear" else None
    small = memory_needed(rows, linear_entries) <= _CVXPY_BYTES
    if small and (reference := _through_cvxpy(estimator, split)) is not None:
        fast, model = model, reference
        if _difference(fast, model) > AGREEMENT:
            fast = _fitted(estimator, split, solver="auto", tol=estimator.tol / 100)
        if not (difference := _difference(fast, model)) <= AGREEMENT:
            raise StudyError(
                f"the solvers disagree on {estimator}: the objective is {model.objective_!r} "
                f"through cvxpy and {fast.objective_!r} through the fast solver. "
                "Please report this."
            )
    _check_gap(model, len(split.y_train) * (split.n_classes - by_pairs))
    return model, Evidence(
        solver=model.solver,
        optimum=model.optimum_,
        objective=model.objective_,
        dual_gap=model.dual_gap_,
        objective_difference=difference,
        support_vectors=len(model.support_),
    )


def _through_cvxpy(estimator: Any, split: Split) -> Any:
    """None if it stalls, as on a singular K. The duality gap then vouches for the fast solver."""
    with warnings.catch_warnings(action="error", category=ConvergenceWarning):
        try:
            return _fitted(estimator, split, solver="cvxpy")
        except ConvergenceWarning, NoSolutionError:
            return None


def _descended(estimator: Any, split: Split, watch: Stopwatch) -> tuple[Any, Evidence]:
    """A formula has no dual. Its evidence is stationarity, and that L-BFGS finds no way down."""
    with watch:
        model = _fitted(estimator, split, solver="auto", tol=max(estimator.tol, _LOCAL_TOL))
    difference = None
    if estimator.kernel == "linear" or 16 * _rows_of_a_pair(split) ** 2 <= _CVXPY_BYTES:
        opinion = second_opinion(model, split.X_train, split.y_train)
        scale, off = max(1, abs(opinion.objective)), abs(opinion.objective - model.objective_)
        if not off + opinion.downhill <= (10 * AGREEMENT + 10 * model.tol) * scale:
            raise StudyError(
                f"the methods disagree on {estimator}: the objective is {model.objective_!r} by "
                f"descent, and L-BFGS takes it from {opinion.objective!r} to "
                f"{opinion.objective - opinion.gain!r}. If the loss is your own, check that it "
                "is continuous and treats each u alone."
            )
        difference = (off + opinion.gain) / scale
    return model, Evidence(
        solver="descent",
        optimum=model.optimum_,
        objective=model.objective_,
        stationarity=model.stationarity_,
        objective_difference=difference,
        support_vectors=len(model.support_),
    )


def _rows_of_a_pair(split: Split) -> int:
    return int(np.sort(np.unique(split.y_train, return_counts=True)[1])[-2:].sum())


def _difference(fast: Any, reference: Any) -> float:
    return float(abs(fast.objective_ - reference.objective_) / max(1, abs(reference.objective_)))


def _check_gap(model: Any, rows: int) -> None:
    """No true gap is negative, and `tol` leaves each row a gap of about tol × C at most."""
    scale = max(1, abs(model.objective_))
    if not -_ROUNDING * scale <= model.dual_gap_ <= AGREEMENT * scale + model.tol * model.C * rows:
        raise StudyError(
            f"{model} has a duality gap of {model.dual_gap_:.3g} at an objective of "
            f"{model.objective_:.6g}, so it is not the optimum of its loss. If the loss is "
            "your own, check that its formula and its dual agree."
        )
