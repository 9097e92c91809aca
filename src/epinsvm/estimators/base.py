"""What all estimators share: everything but the loss."""

import math
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from epinsvm.arrays import Floats, Labels, Matrix
from epinsvm.estimators.identity import Problem, Setting, identity
from epinsvm.estimators.path import PathFit, Route, Solver, fit_path
from epinsvm.estimators.training import (
    Models,
    TrainingSet,
    class_scores,
    predicted_codes,
    snapped,
    zero_band,
)
from epinsvm.losses.base import Loss, slope_limit
from epinsvm.solvers.fast import FastSolver
from epinsvm.solvers.kernels import KERNELS, Kernel, KernelMatrix

# The parameters that a kernel matrix and its solver depend on.
_SHARED = (
    *("kernel", "degree", "gamma", "coef0", "class_weight"),
    *("solver", "tol", "cache_size", "max_iter"),
)
_UNUSED = {
    "linear": {"gamma", "degree", "coef0"},
    "precomputed": {"gamma", "degree", "coef0"},
    "rbf": {"degree", "coef0"},
}


class UnboundedError(ValueError):
    """The slope is so negative that the primal has no minimum on these rows."""


def check_number(
    name: str, value: Any, above: float = -math.inf, least: float = -math.inf
) -> float:
    """A parameter as a float, if it is a finite number in range."""
    if not (isinstance(value, Real) and math.isfinite(value) and above < float(value) >= least):
        limit = f" above {above}" if above > least else f" of at least {least}" * (least > above)
        raise ValueError(f"{name} must be a finite number{limit}, not {value!r}.")
    return float(value)


@dataclass(eq=False, repr=False)
class MarginSVC(ClassifierMixin, BaseEstimator):
    """A support vector classifier: minimise ½‖w‖² + Σ Cᵢ · L(1 − yᵢ f(xᵢ)).

    A subclass adds its parameters as dataclass fields and returns L from `loss`.
    `kernel`, `degree`, `gamma`, `coef0`, `tol`, `cache_size`, `class_weight` and `max_iter` mean
    what they do in `sklearn.svm.SVC`. `solver` is "auto" or "cvxpy".
    """

    C: float = 1.0
    _: KW_ONLY
    kernel: str = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    solver: str = "auto"
    tol: float = 1e-3
    cache_size: float = 200
    class_weight: Any = None
    max_iter: int = -1

    def loss(self) -> Loss:
        """The loss that the parameters stand for."""
        raise NotImplementedError(f"{type(self).__name__} must define loss().")

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model. A row with weight k counts as k copies of it."""
        setting = self._setting()
        models = self._fit_route(self._training_set(X, y, sample_weight), Route([setting]))
        if models.unbounded[0]:
            limit = setting.loss.cap * max(
                slope_limit(*pair[1:]) for pair in models.training.pairs()
            )
            raise UnboundedError(
                f"The problem is unbounded: the slope {setting.loss.slope:.4g} must be above "
                f"{limit:.4g}, minus the ratio of the classes' weights. Raise tau, or use "
                'class_weight="balanced", which allows any slope above -1.'
            )
        return self._adopt(models, 0)

    def decision_function(self, X: Any) -> Floats:
        """For two classes f(x), positive for `classes_[1]`; for more, a score for each class."""
        return class_scores(self._pair_values(X), len(self.classes_))

    def predict(self, X: Any) -> Labels:
        """The class of each row."""
        codes = predicted_codes(self.decision_function(X), len(self.classes_))
        return self.classes_[codes]

    @property
    def coef_(self) -> Floats:
        """w, for the linear kernel."""
        if self.kernel != "linear" or not hasattr(self, "dual_coef_"):
            raise AttributeError("coef_ exists only after a fit with the linear kernel.")
        return np.asarray(self._weights.T)

    def _setting(self) -> Setting:
        return Setting(check_number("C", self.C, above=0), self.loss())

    def _problem(self) -> Problem:
        unused = _UNUSED.get(str(self.kernel), ())
        shared = [identity(getattr(self, name)) for name in _SHARED if name not in unused]
        return Problem(tuple(shared), self._setting())

    def _training_set(self, X: Any, y: Any, sample_weight: Any) -> TrainingSet:
        self._check_parameters()
        X, y = validate_data(self, X, y, **self._input_format())
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(f"A precomputed kernel must be a square matrix, not {X.shape}.")
        return TrainingSet.of(X, y, sample_weight, self.class_weight)

    def _checked_rows(self, X: Any) -> Matrix:
        return validate_data(self, X, reset=False, **self._input_format())

    def _input_format(self) -> dict[str, Any]:
        return {"accept_sparse": self.kernel != "precomputed" and "csr", "dtype": np.float64}

    def _check_parameters(self) -> None:
        for name, choices in [("kernel", KERNELS), ("solver", ("auto", "cvxpy"))]:
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")
        for name, least in [("degree", 0), ("max_iter", -1)]:
            if not isinstance(getattr(self, name), Integral) or getattr(self, name) < least:
                raise ValueError(f"{name} must be a whole number of at least {least}.")
        if self.gamma not in ("scale", "auto"):
            check_number('gamma, unless "scale" or "auto",', self.gamma, least=0)
        check_number("coef0", self.coef0)
        check_number("tol", self.tol, above=0)
        check_number("cache_size", self.cache_size, above=0)

    def _kernel(self, training: TrainingSet) -> Kernel:
        if self.kernel in ("linear", "precomputed"):
            return Kernel(self.kernel)
        gamma, n_features = self.gamma, training.X.shape[1]
        if gamma == "scale":
            variance = training.variance()
            gamma = 1 / (n_features * variance) if variance > 0 else 1.0
        gamma = 1 / n_features if gamma == "auto" else float(gamma)
        return Kernel(self.kernel, gamma, int(self.degree), float(self.coef0))

    def _solver(self, gram: KernelMatrix) -> Solver:
        if self.solver == "auto":
            return FastSolver(gram, self.tol, self.max_iter, int(self.cache_size * 2**20))
        from epinsvm.solvers.convex import CvxpySolver  # noqa: PLC0415 (cvxpy is slow to import)

        return CvxpySolver(gram, self.tol)

    def _fit_route(self, training: TrainingSet, route: Route) -> Models:
        """Fit each setting of the route in place of this estimator's own C and loss."""
        kernel, X = self._kernel(training), training.X
        n, paths = X.shape[0], []
        for rows, y, weights in training.pairs():
            if kernel.name == "precomputed":
                gram = KernelMatrix(kernel, X, rows, rows)
            else:
                points = X if len(rows) == n else X[rows]
                gram = kernel.between(points, points)
            path = fit_path(self._solver(gram), y, weights, route)
            paths.append(path if len(rows) == n else path.among(rows, n))
        models = Models(training, kernel, PathFit.side_by_side(paths))
        models.warn_if_unfinished()
        return models

    def _adopt(self, models: Models, place: int) -> Self:
        """Take one of the models as the fitted state."""
        training, fits = models.training, models.fits
        support = np.flatnonzero(fits.beta[place].any(axis=0))
        support = support[np.argsort(training.codes[support].astype(np.int16), kind="stable")]
        self.classes_ = training.classes
        self.class_weight_ = training.class_weight
        self.gamma_ = models.kernel.gamma
        self.support_ = support
        self.n_support_ = np.bincount(training.codes[support], minlength=len(self.classes_))
        precomputed = self.kernel == "precomputed"
        self.support_vectors_ = np.empty((0, 0)) if precomputed else training.X[support]
        self.dual_coef_ = fits.beta[place][:, support]
        self.intercept_ = fits.intercept[place].copy()
        self.n_iter_ = fits.iterations[place].copy()
        self.objective_ = float(fits.objective[place].sum())
        self.dual_gap_ = float(fits.dual_gap[place].sum())
        self._prepare_prediction()
        return self

    def _prepare_prediction(self) -> None:
        """Do once what every call of `predict` would repeat."""
        kernel = Kernel(self.kernel, self.gamma_, self.degree, self.coef0)
        self._band, self._weights = zero_band(self.dual_coef_), self.dual_coef_.T
        if self.kernel == "linear":
            self._weights = self.support_vectors_.T @ self._weights
            return
        basis = self.support_ if self.kernel == "precomputed" else self.support_vectors_
        centre = kernel.centre(basis)
        self._expansion = kernel, centre, kernel.factor(basis, centre, right=True)

    def _pair_values(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = self._checked_rows(X)
        if self.kernel == "linear":
            return snapped(X @ self._weights + self.intercept_, self._band)
        kernel, centre, basis = self._expansion
        if centre is not None and sparse.issparse(X):  # Centring would make X dense.
            centre, basis = None, kernel.factor(self.support_vectors_, None, right=True)
        matrix = KernelMatrix(kernel, kernel.factor(X, centre, right=False), basis)
        return snapped(matrix.dot(self._weights) + self.intercept_, self._band)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "dual_coef_")

    def __getstate__(self) -> dict[str, Any]:
        """Pickle parameters and fitted arrays only, so that later releases can open the result."""
        derived = ("_band", "_weights", "_expansion")
        return {key: value for key, value in super().__getstate__().items() if key not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.__sklearn_is_fitted__():
            self._prepare_prediction()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags
