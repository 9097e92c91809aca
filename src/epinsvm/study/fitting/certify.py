"""The fits that the tables report: through cvxpy, and checked against the fast solver."""

from typing import Any, NamedTuple

from sklearn.base import clone

from epinsvm.arrays import Floats, Mask
from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.candidates import variant
from epinsvm.solvers.convex import memory_needed
from epinsvm.study.data.prepare import Split
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.contestants import decision_values

AGREEMENT = 1e-5
_CVXPY_BYTES = 700_000_000  # So that a job stays within 1 GB.


class Outcome(NamedTuple):
    """A model's verdicts on the test rows, and the evidence that its fit is right."""

    predicted: Mask
    values: Floats
    evidence: dict[str, Any]


def final_fit(estimator: Any, split: Split) -> Outcome:
    if not isinstance(estimator, MarginSVC):
        model = clone(estimator).fit(split.X_train, split.y_train)
        return Outcome(
            model.predict(split.X_test) > 0, decision_values(model, split.X_test), {"solver": "own"}
        )

    def fitted(**params: Any) -> MarginSVC:
        return variant(estimator, params).fit(split.X_train, split.y_train)

    model, evidence = fitted(solver="auto"), dict[str, Any](solver="auto")
    linear_entries = split.X_train.size if estimator.kernel == "linear" else None
    if memory_needed(len(split.y_train), linear_entries) <= _CVXPY_BYTES:
        fast, model = model, fitted(solver="cvxpy")
        if _difference(fast, model) > AGREEMENT:
            fast = fitted(solver="auto", tol=estimator.tol / 100)
        if not _difference(fast, model) <= AGREEMENT:
            raise StudyError(
                f"the solvers disagree on {estimator}: the objective is {model.objective_!r} "
                f"through cvxpy and {fast.objective_!r} through the fast solver. "
                "Please report this."
            )
        evidence = {"solver": "cvxpy", "objective_difference": _difference(fast, model)}
    evidence |= {
        "objective": model.objective_,
        "dual_gap": model.dual_gap_,
        "support_vectors": len(model.support_),
    }
    values = model.decision_function(split.X_test)
    return Outcome(values > 0, values, evidence)


def _difference(fast: MarginSVC, reference: MarginSVC) -> float:
    return abs(fast.objective_ - reference.objective_) / max(1, abs(reference.objective_))
