"""The parameters that all estimators share: their checks, and their documentation."""

import inspect
import math
from numbers import Integral, Real
from typing import Any

from epinsvm.solvers.kernels import KERNELS

_CHOICES = {"solver": ("auto", "cvxpy"), "decision_function_shape": ("ovr", "ovo")}
_SHARED_DOCUMENTATION = """\
C : float, default=1.0
    The price of the loss, against ½‖w‖². `inf` asks for a model without any loss.
kernel : {"rbf", "linear", "poly", "precomputed"} or callable, default="rbf"
    A callable takes two sets of rows, and returns the matrix between them.
degree : int, default=3
    Of the polynomial kernel.
gamma : {"scale", "auto"} or float, default="scale"
    Of the Gaussian and polynomial kernels. "scale" is 1 / (features × the variance of X).
coef0 : float, default=0.0
    Of the polynomial kernel.
solver : {"auto", "cvxpy"}, default="auto"
    The fast solver, or the same dual through cvxpy.
tol : float, default=1e-3
    The violation of the optimality (KKT) conditions at which the solver stops.
cache_size : float, default=200
    Megabytes for the kernel's entries.
class_weight : dict or "balanced", default=None
    Multiplies C for each class.
max_iter : int, default=-1
    A limit on the solver's steps. −1 sets none.
decision_function_shape : {"ovr", "ovo"}, default="ovr"
    For more than two classes: a score for each class, or a value for each pair.
break_ties : bool, default=False
    Whether a tie of votes goes to the higher score, and not to the first class.
probability : bool, default=False
    True is refused. Use `CalibratedClassifierCV`.
shrinking, verbose, random_state
    Accepted as `SVC` does, and without effect: a fit is silent and deterministic.

Attributes
----------
classes_, class_weight_, n_features_in_, feature_names_in_, shape_fit_, fit_status_
    As in `SVC`.
support_, support_vectors_, n_support_, dual_coef_, intercept_, coef_, n_iter_
    As in `SVC`, with its layout and signs. Only the linear kernel has `coef_`.
gamma_ : float
    The γ that was used.
objective_ : float
    ½‖w‖² + Σ Cᵢ · L(uᵢ) of the fitted model, summed over the pairs of classes.
dual_gap_ : float
    How far at most that is above the optimum. NaN if no bound is known.
optimum_ : {"global", "local"}
    "local" if there is no such bound. A convex loss has no local optimum but the global one.
stationarity_ : float
    For a loss that is fitted from its formula, how far the model is from a stationary point, in
    the units of `tol`; of several pairs of classes, the farthest. NaN for a loss with a dual.
"""


def documented(docstring: str) -> str:
    """An estimator's docstring, which ends in its own parameters, with the shared ones added."""
    own = inspect.cleandoc(docstring)
    heading = "\n" if "\nParameters\n" in own else "\n\nParameters\n----------\n"
    return own + heading + _SHARED_DOCUMENTATION


def check_number(
    name: str,
    value: Any,
    above: float = -math.inf,
    least: float = -math.inf,
    most: float = math.inf,
) -> float:
    """A parameter as a float, if it is a finite number in range."""
    real = type(value) is float or isinstance(value, Real)
    if not (real and math.isfinite(value) and above < value and least <= value <= most):
        limits = {f" above {above}": above, f" of at least {least}": least}
        limits[f" and at most {most}"] = most
        limit = "".join(words for words, bound in limits.items() if math.isfinite(bound))
        raise ValueError(f"{name} must be a finite number{limit}, not {value!r}.")
    return float(value)


def check_shared(estimator: Any) -> None:
    if estimator.kernel == "sigmoid":
        raise ValueError(
            'kernel="sigmoid" is not positive semidefinite, so a fit has no one optimum. '
            'Use kernel="rbf", or pass sklearn.metrics.pairwise.sigmoid_kernel as the kernel.'
        )
    if estimator.probability not in (False, "deprecated"):
        raise ValueError(
            "probability=True is not supported. "
            "Use CalibratedClassifierCV(estimator, ensemble=False), as scikit-learn now advises."
        )
    for name, choices in (
        _CHOICES | ({} if callable(estimator.kernel) else {"kernel": KERNELS})
    ).items():
        if getattr(estimator, name) not in choices:
            raise ValueError(f"{name} must be one of {choices}, not {getattr(estimator, name)!r}.")
    for name, least in [("degree", 0), ("max_iter", -1)]:
        if not isinstance(getattr(estimator, name), Integral) or getattr(estimator, name) < least:
            raise ValueError(f"{name} must be a whole number of at least {least}.")
    if estimator.gamma not in ("scale", "auto"):
        check_number('gamma, unless "scale" or "auto",', estimator.gamma, least=0)
    check_number("coef0", estimator.coef0)
    check_number("tol", estimator.tol, above=0)
    check_number("cache_size", estimator.cache_size, above=0)
