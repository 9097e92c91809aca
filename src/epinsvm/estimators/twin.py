"""Twin SVMs: a plane or a sphere for each class. A row goes to the class that it is nearest to."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.identity import Setting
from epinsvm.estimators.parameters import check_number
from epinsvm.estimators.path import Route
from epinsvm.estimators.training import TrainingSet
from epinsvm.estimators.twin_models import TwinExpansion, TwinModels
from epinsvm.losses.twin import MarginTwin, SphereTwin, Twin


@dataclass(eq=False, repr=False)
class BaseTwinSVC(MarginSVC):
    """What twin models share. Each class has a function f, fitted against all other classes.

    So `dual_coef_`, `intercept_`, `coef_` and `scale_` have a row for each class, and
    `objective_` is summed over the classes. There are no pairs and no votes, and so no
    `decision_function_shape` or `break_ties`.
    """

    decision_function_shape: str = field(default="ovr", init=False)
    break_ties: bool = field(default=True, init=False)

    def loss(self) -> Twin:
        raise NotImplementedError(f"{type(self).__name__} must define loss().")

    def distances(self, X: Any) -> Floats:
        """How far each row is from each class, by the model's own measure. The least wins."""
        rows = self._new_rows(X)
        return np.asarray(self._expansion.distances(rows)[0])

    def _setting(self) -> Setting:
        return Setting(check_number("C", self.C, above=0), self.loss())

    def _kind(self) -> type:
        return type(self.loss())

    def _fit_route(self, training: TrainingSet, route: Route) -> Any:
        kernel = self._kernel(training)
        self._spread(training, kernel, route)
        models = TwinModels(training, kernel, route)
        models.fit(self._solvers(many=len(route) > 1, pinned=True))
        return models

    def _adopt(self, models: Any, place: int) -> None:
        self._adopt_solution(models, place)
        self.scale_, self.stationarity_ = models.scale[place].copy(), math.nan
        self._adopt_planes(
            models.planes[place].copy() if self.kernel == "linear" else None, models.origin
        )

    def _prepare_prediction(self) -> None:
        kernel, rows, intercept, planes = self._predictors()
        parts = self.dual_coef_[None], intercept[None], self.scale_[None]
        self._expansion = TwinExpansion(self.loss(), kernel, rows, *parts, planes)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"break_ties": True})  # Its absence marks the first format.


@dataclass(eq=False, repr=False)
class TwinSVC(BaseTwinSVC):
    """The twin SVM of Jayadeva et al. (2007): each class gets a plane through its own rows.

    It minimises ½‖w‖² + (c₁/2) Σ_own f² + C Σ_other max(1 + f, 0). The smaller |f| wins.

    Parameters
    ----------
    own_weight : float, default=1.0
        c₁/C: the price of the own rows' distance from the plane.
    """

    own_weight: float = 1.0

    def loss(self) -> Twin:
        return self._twin()

    def _twin(self, slope: float = 0.0, cap: float = 1.0, curvature: float = 0.0) -> Twin:
        return Twin(slope, cap, curvature, check_number("own_weight", self.own_weight, above=0))


@dataclass(eq=False, repr=False)
class SquaredTwinSVC(TwinSVC):
    """The least-squares twin SVM: `TwinSVC` with the squared loss for the other classes' rows.

    Parameters
    ----------
    own_weight : float, default=1.0
        c₁/C: the price of the own rows' distance from the plane.
    """

    def loss(self) -> Twin:
        return self._twin(math.inf, math.inf, 1.0)


@dataclass(eq=False, repr=False)
class PinTwinSVC(TwinSVC):
    """`TwinSVC` with the pinball loss for the other classes' rows (Tanveer et al. 2019).

    Parameters
    ----------
    own_weight : float, default=1.0
        c₁/C: the price of the own rows' distance from the plane.
    tau : float, default=0.5
        The slope: the price of lying beyond the margin. At least 0.
    """

    tau: float = 0.5

    def loss(self) -> Twin:
        return self._twin(check_number("tau", self.tau, least=0))


@dataclass(eq=False, repr=False)
class SmoothPinTwinSVC(PinTwinSVC):
    """`TwinSVC` with the Huberised pinball loss: a reconstruction of SpinNSVM (Liu et al.).

    Parameters
    ----------
    own_weight : float, default=1.0
        c₁/C: the price of the own rows' distance from the plane.
    tau : float, default=0.5
        The slope: the price of lying beyond the margin. At least 0.
    delta : float, default=0.5
        The width of the quadratic stretch. 0 gives the pinball loss.
    """

    delta: float = 0.5

    def loss(self) -> Twin:
        slope = check_number("tau", self.tau, least=0)
        return self._twin(slope, curvature=check_number("delta", self.delta, least=0))


@dataclass(eq=False, repr=False)
class _MeanTwinSVC(BaseTwinSVC):
    """Twin models that average over each side, so that a class's weight would cancel."""

    nu: float = 0.5
    tau: float = 0.5
    class_weight: Any = field(default=None, init=False)

    def _numbers(self) -> dict[str, float]:
        if not check_number("nu", self.nu, above=0) < 1:
            raise ValueError(f"nu must be below 1, not {self.nu!r}.")
        return {"slope": check_number("tau", self.tau, least=0), "ratio": float(self.nu)}


@dataclass(eq=False, repr=False)
class PinMarginTwinSVC(_MeanTwinSVC):
    """A reconstruction of Pin-TSVM (Xu, Yang and Pan 2017). The larger f/‖w‖ wins.

    It minimises ½‖w‖² + ν·mean_other f + C·mean_own max(−f, τf). C only scales f, and changes no
    prediction. Each class counts alike, so there is no `class_weight`.

    Parameters
    ----------
    nu : float, default=0.5
        ν/C, between 0 and 1.
    tau : float, default=0.5
        The slope: the price of an own row's lying beyond the plane. At least 0.
    """

    def loss(self) -> Twin:
        return MarginTwin(**self._numbers())


@dataclass(eq=False, repr=False)
class PinSphereTwinSVC(_MeanTwinSVC):
    """A reconstruction of TPSVH (Gong et al. 2016). The smaller ‖φ − a‖²/R² wins.

    With P the pinball loss, it minimises mean_own ‖φ − a‖² − νR² + C·mean_other P(R² − ‖φ − a‖²).
    Each class counts alike, so there is no `class_weight`. The kernel must be a named one.

    Parameters
    ----------
    nu : float, default=0.5
        ν as a share of its limit min(C, 1), between 0 and 1.
    tau : float, default=0.5
        The slope: the price of another class's row lying outside the sphere. At least 0.
    """

    def loss(self) -> Twin:
        return SphereTwin(**self._numbers())

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self._kernel_name == "precomputed":
            raise ValueError(
                "A sphere needs K(x, x) for each new row, which a precomputed or callable kernel "
                'does not give. Use kernel="rbf", "linear" or "poly".'
            )
