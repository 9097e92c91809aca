"""What all estimators share: everything but the loss."""

import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from epinsvm.arrays import Floats, Labels, Matrix
from epinsvm.estimators.expansion import Expansion, Planes
from epinsvm.estimators.identity import Problem, Setting, identity
from epinsvm.estimators.models import Models, warn_if_unfinished
from epinsvm.estimators.parameters import check_number, check_shared, documented
from epinsvm.estimators.path import Route, Solver
from epinsvm.estimators.pickles import upgraded
from epinsvm.estimators.precision import check_magnitude, kernel_spread
from epinsvm.estimators.training import TrainingSet
from epinsvm.estimators.voting import predicted_codes, squeezed
from epinsvm.losses.base import Loss
from epinsvm.solvers.fast import SINGLE_PRECISION_TOL, FastSolver
from epinsvm.solvers.kernels import Kernel, KernelMatrix
from epinsvm.solvers.pinned import PinnedSolver

# The parameters, other than C and the loss, that a model's predictions depend on.
_SHARED = (
    *("kernel", "degree", "gamma", "coef0", "class_weight", "solver", "tol", "cache_size"),
    *("max_iter", "decision_function_shape", "break_ties", "probability"),
)
_UNUSED = {
    "linear": {"gamma", "degree", "coef0"},
    "precomputed": {"gamma", "degree", "coef0"},
    "rbf": {"degree", "coef0"},
}
_CHECKED_ROWS = 1000  # Beyond this, testing a kernel matrix takes longer than a loose fit.


class UnboundedError(ValueError):
    """The slope is so negative that the primal has no minimum on these rows."""


@dataclass(eq=False, repr=False)
class MarginSVC(ClassifierMixin, BaseEstimator):
    """A support vector classifier: minimise ½‖w‖² + Σ Cᵢ · L(1 − yᵢ f(xᵢ)).

    A subclass adds its parameters as dataclass fields and returns L from `loss`. Its docstring
    lists only those: the shared parameters and attributes are added to it.
    """

    C: float = 1.0
    _: KW_ONLY
    kernel: Any = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    solver: str = "auto"
    tol: float = 1e-3
    cache_size: float = 200
    class_weight: Any = None
    max_iter: int = -1
    decision_function_shape: str = "ovr"
    break_ties: bool = False
    probability: bool = False
    shrinking: bool = True
    verbose: bool = False
    random_state: Any = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__doc__:
            cls.__doc__ = documented(cls.__doc__)

    def loss(self) -> Loss:
        """The loss that the parameters stand for."""
        raise NotImplementedError(f"{type(self).__name__} must define loss().")

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model. A row with weight k counts as k copies of it."""
        route, training = Route([self._setting()]), self._training_set(X, y, sample_weight)
        if route.slope_ratios[0] <= training.slope_limit:
            loss = route.settings[0].loss
            raise UnboundedError(
                f"The problem is unbounded: the slope {loss.slope:.4g} must be above "
                f"{loss.cap * training.slope_limit:.4g}, minus the ratio of the classes' weights. "
                'Raise tau, or use class_weight="balanced", which allows any slope above -1.'
            )
        models = self._fit_route(training, route)
        self._adopt(models, 0)
        if self._is_semidefinite(models):
            self.dual_gap_ = float(models.dual_gap.sum())
        return self

    def decision_function(self, X: Any) -> Floats:
        """For two classes f(x), positive for `classes_[1]`; for more, a score for each class."""
        if self.decision_function_shape == "ovo":
            rows = self._new_rows(X)
            return squeezed(self._expansion.pair_values(rows)[0])
        return squeezed(self._scores(X))

    def predict(self, X: Any) -> Labels:
        """The class of each row."""
        codes = predicted_codes(self._scores(X), self.break_ties)
        return self.classes_[codes]

    @property
    def optimum_(self) -> str:
        """ "global" if a duality gap vouches for the fit, and "local" if none does."""
        return "local" if np.isnan(self.dual_gap_) else "global"

    def _setting(self) -> Setting:
        return Setting(
            np.inf if np.inf == self.C else check_number("C", self.C, above=0), self.loss()
        )

    def _problem(self) -> Problem:
        unused = _UNUSED.get(self.kernel, ()) if isinstance(self.kernel, str) else ()
        shared = [identity(getattr(self, name)) for name in _SHARED if name not in unused]
        return Problem((self._kind(), *shared), self._setting())

    def _kind(self) -> type:
        """Estimators can share a path only if they are of one kind."""
        return Loss

    def _check_parameters(self) -> None:
        check_shared(self)

    def _training_set(self, X: Any, y: Any, sample_weight: Any) -> TrainingSet:
        self._check_parameters()
        originals = X if callable(self.kernel) else None
        if originals is not None:  # It may be anything that the kernel takes, such as texts.
            validate_data(self, X, y, skip_check_array=True)
            X, y = check_X_y(_dense(self.kernel(X, X)), y, dtype=np.float64)
        else:
            X, y = validate_data(self, X, y, **self._input_format())
        if self._kernel_name == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(f"A precomputed kernel must be a square matrix, not {X.shape}.")
        X = _canonical(X)
        check_magnitude(X, getattr(self, "feature_names_in_", None))
        return replace(TrainingSet.of(X, y, sample_weight, self.class_weight), originals=originals)

    def _checked_rows(self, X: Any, against: Any) -> Matrix:
        """New rows; with a callable kernel, its matrix between them and `against`."""
        if callable(self.kernel):
            return _dense(self.kernel(X, against))
        return _canonical(validate_data(self, X, reset=False, **self._input_format()))

    def _input_format(self) -> dict[str, Any]:
        return {"accept_sparse": self.kernel != "precomputed" and "csr", "dtype": np.float64}

    @property
    def _kernel_name(self) -> str:
        return "precomputed" if callable(self.kernel) else str(self.kernel)

    def _kernel(self, training: TrainingSet) -> Kernel:
        if self._kernel_name in ("linear", "precomputed"):
            return Kernel(self._kernel_name)
        gamma, n_features = self.gamma, training.X.shape[1]
        if gamma == "scale":
            variance = training.variance()
            gamma = 1 / (n_features * variance) if variance > 1e-300 else 1.0
        gamma = 1 / n_features if gamma == "auto" else float(gamma)
        return Kernel(self.kernel, gamma, int(self.degree), float(self.coef0))

    def _fit_route(self, training: TrainingSet, route: Route) -> Models:
        """Fit each setting of the route in place of this estimator's own C and loss."""
        kernel = self._kernel(training)
        models = Models(training, kernel, route, self._spread(training, kernel, route))
        if self.solver == "auto" and self.tol >= SINGLE_PRECISION_TOL:
            models.fit_small_pairs(self.tol, self.max_iter, self._budget)
        models.fit_pairs(self._solvers(len(route) > 1 or route.has_formula, route.has_formula))
        warn_if_unfinished(models.converged)
        return models

    @property
    def _budget(self) -> int:
        return int(self.cache_size * 2**20)

    def _solvers(self, many: bool, pinned: bool) -> Callable[[KernelMatrix], Solver]:
        if self.solver == "auto":
            kind = PinnedSolver if pinned else FastSolver
            return lambda gram: kind(gram, self.tol, self.max_iter, self._budget, many)
        from epinsvm.solvers.convex import CvxpySolver  # noqa: PLC0415 (slow to import)

        return lambda gram: CvxpySolver(gram, self.tol)

    def _spread(self, training: TrainingSet, kernel: Kernel, route: Route) -> float:
        X = training.design.X if kernel.name == "linear" else training.X
        total_cost = min(route.largest_C, 1e100) * float(training.weights.sum())
        return kernel_spread(kernel, X, total_cost, getattr(self, "feature_names_in_", None))

    def _is_semidefinite(self, models: Models) -> bool:
        """Whether the kernel matrix is known to be. If not, the dual bounds nothing."""
        kernel, X = models.kernel, models.X
        if kernel.is_semidefinite or self.solver == "cvxpy":
            return True
        n = X.shape[0]
        if n > _CHECKED_ROWS and (
            self.tol >= SINGLE_PRECISION_TOL or 8 * n**2 > self.cache_size * 2**20
        ):
            return False
        gram = kernel.between(X, np.arange(n) if kernel.name == "precomputed" else X)
        if gram.check_semidefinite(1e-9):
            return True
        message = "The kernel matrix is not positive semidefinite, so the fit may not be optimal."
        warnings.warn(message, stacklevel=3)
        return False

    def _adopt(self, models: Models, place: int) -> None:
        """Take one of the models as the fitted state."""
        self._adopt_solution(models, place)
        self.zero_band_ = models.expansion.band[place]
        self.stationarity_ = float(models.stationarity[place].max())
        if self.kernel == "linear":
            self._adopt_planes(models.coefficients(place), models.training.design.origin)
        else:
            self._adopt_planes(None, None)

    def _adopt_solution(self, models: Models, place: int) -> None:
        training, used = models.training, models.coef[place].any(axis=0)
        for name in ("coef_", "origin_intercept_"):
            self.__dict__.pop(name, None)
        by_class = [rows[used[rows]] for rows in training.members]
        self.classes_, self.class_weight_ = training.classes, training.class_weight
        self.shape_fit_, self.gamma_ = training.X.shape, models.kernel.gamma
        self.support_ = support = np.concatenate(by_class)
        self.n_support_ = np.array([len(rows) for rows in by_class])
        if training.originals is not None:
            self.support_vectors_ = _safe_indexing(training.originals, support)
        elif self.kernel == "precomputed":
            self.support_vectors_ = np.empty((0, 0))
        else:
            self.support_vectors_ = training.X[support]
        self.dual_coef_ = models.coef[place][:, support]
        self.intercept_ = models.intercept[place].copy()
        self.n_iter_, self.fit_status_ = (
            models.iterations[place].copy(),
            int(not models.converged[place].all()),
        )
        self.objective_ = float(models.objective[place].sum())
        self.dual_gap_ = (
            float(models.dual_gap[place].sum()) if models.kernel.is_semidefinite else np.nan
        )

    def _adopt_planes(self, coef: Matrix | None, origin: Floats | None) -> None:
        self.origin_ = origin
        if coef is not None:
            self.coef_ = coef
        if self.origin_ is not None:  # Predictions start from there, which keeps their digits.
            self.origin_intercept_ = self.intercept_
            self.intercept_ = self.intercept_ - self.coef_ @ self.origin_
        self._prepare_prediction()

    def _prepare_prediction(self) -> None:
        kernel, rows, intercept, planes = self._predictors()
        members = np.split(np.arange(len(self.support_)), self.n_support_.cumsum()[:-1])
        parts = self.dual_coef_[None], intercept[None], self.zero_band_[None]
        self._expansion: Any = Expansion(kernel, rows, members, *parts, planes)

    def _predictors(self) -> tuple[Kernel, Matrix, Floats, Planes | None]:
        """The kernel, its rows, the intercepts and the planes, as predictions use them."""
        rows = self.support_ if self.kernel == "precomputed" else self.support_vectors_
        return (
            Kernel(self._kernel_name, self.gamma_, self.degree, self.coef0),
            np.arange(len(self.support_)) if callable(self.kernel) else rows,
            self.intercept_ if self.origin_ is None else self.origin_intercept_,
            Planes(self.coef_.T, self.origin_) if self.kernel == "linear" else None,
        )

    def _new_rows(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self._checked_rows(X, self.support_vectors_)

    def _scores(self, X: Any) -> Floats:
        rows = self._new_rows(X)
        return np.asarray(self._expansion.scores(rows)[0])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "dual_coef_")

    def __getstate__(self) -> dict[str, Any]:
        """Pickle parameters and fitted arrays only, so that later releases can open the result."""
        return {key: value for key, value in super().__getstate__().items() if key != "_expansion"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgraded(state))
        if self.__sklearn_is_fitted__():
            self._prepare_prediction()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags


MarginSVC.__doc__ = documented(MarginSVC.__doc__ or "")


def _dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, float)


def _canonical(X: Matrix) -> Matrix:
    """SciPy would sort a sparse matrix's indices in place, and the caller's may be read-only."""
    if sparse.issparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X
