"""The entries of `models`: the built-in ones, and any other classifier."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator

from epinsvm.study.config.fields import (
    Name,
    NotNegative,
    Section,
    Text,
    checked,
    choice,
    known_keys,
    listing,
    number,
)
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.records import Contestant, Value
from epinsvm.study.labels import KERNELS


class Axis(NamedTuple):
    """A key of the study's `grid`, which several models may search."""

    values: Any = NotNegative  # The type that the key takes.
    least: float = -math.inf  # The model leaves out the values below it.


class BuiltIn(NamedTuple):
    label: str
    estimator: str  # Its module in epinsvm.estimators, and its class.
    params: Mapping[str, Any] = {}
    axes: Mapping[str, Axis] = {}  # Besides C and γ.
    grid: Mapping[str, list[float]] = {}  # Axes of its own, with their default values.


_ANY_TAU = Axis(Annotated[float, number("a number from -10 to 10", ge=-10, le=10)])
_TAU = _ANY_TAU._replace(least=0)
_SLOPES = [0.1, 0.5, 1]
_TWIN = {"own_weight": [1.0], "tau": _SLOPES}

BUILT_IN = {
    "svm": BuiltIn("SVM", "pinball.PinSVC", {"tau": 0.0}),
    "pin": BuiltIn("Pin-SVM", "pinball.PinSVC", {}, {"tau": _TAU}),
    "epin": BuiltIn("Epin-SVM (e^τ)", "pinball.EpinSVC", {"link": "exp"}, {"tau": _ANY_TAU}),
    "epin-expm1": BuiltIn(
        "Epin-SVM (e^τ − 1)", "pinball.EpinSVC", {"link": "expm1"}, {"tau": _ANY_TAU}
    ),
    "absolute": BuiltIn("Absolute", "pinball.AbsoluteSVC"),
    "huber": BuiltIn("Huberised pinball", "smooth.HuberPinSVC", {}, {"tau": _TAU, "delta": Axis()}),
    "squared": BuiltIn("LS-SVM", "smooth.SquaredSVC"),
    "insensitive": BuiltIn(
        "ε-insensitive pinball", "sparse.InsensitivePinSVC", {}, {"tau": _TAU, "epsilon": Axis()}
    ),
    "truncated": BuiltIn(
        "Truncated pinball", "sparse.TruncatedPinSVC", {}, {"tau": _TAU, "s": Axis()}
    ),
    "ramp": BuiltIn("Ramp", "bounded.RampSVC", grid={"s": [1, 1.5, 2]}),
    "rescaled-hinge": BuiltIn(
        "Rescaled hinge", "bounded.RescaledHingeSVC", grid={"eta": [0.2, 1, 3]}
    ),
    "bounded-quantile": BuiltIn(
        "Bounded quantile", "bounded.BoundedQuantileSVC", grid={"tau": [0, 0.5, 1], "lam": [1]}
    ),
    "correntropy": BuiltIn("Correntropy", "bounded.CorrentropySVC", grid={"sigma": [0.5, 1, 2]}),
    "roboss": BuiltIn("RoBoSS", "bounded.RoBoSSSVC", grid={"a": [1, 2, 5]}),
    "wave": BuiltIn("Wave", "bounded.WaveSVC", grid={"a": [0.5, 1.5, 3], "lam": [1]}),
    "linex": BuiltIn("LINEX", "convex.LinexSVC", grid={"a": [-2, -1, 1]}),
    "expectile": BuiltIn("Expectile", "convex.ExpectileSVC", grid={"p": [0.6, 0.8, 0.95]}),
    "squared-hinge": BuiltIn("Squared hinge", "smooth.SquaredHingeSVC"),
    "logistic": BuiltIn("Logistic loss", "convex.LogisticSVC"),
    "exponential": BuiltIn("Exponential loss", "convex.ExponentialSVC"),
    "twin": BuiltIn("Twin SVM", "twin.TwinSVC", grid={"own_weight": [0.25, 1, 4]}),
    "ls-twin": BuiltIn("LS twin SVM", "twin.SquaredTwinSVC", grid={"own_weight": [0.25, 1, 4]}),
    "pin-twin": BuiltIn("Pinball twin SVM", "twin.PinTwinSVC", grid=_TWIN),
    "smooth-pin-twin": BuiltIn(
        "Smooth pinball twin SVM", "twin.SmoothPinTwinSVC", grid=_TWIN | {"delta": [0.5]}
    ),
    # Its C changes no prediction, so ν takes that place in the search.
    "pin-margin-twin": BuiltIn(
        "Pinball margin twin",
        "twin.PinMarginTwinSVC",
        {"C": 1.0},
        grid={"nu": [0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9], "tau": _SLOPES},
    ),
    "pin-sphere-twin": BuiltIn(
        "Pinball sphere twin", "twin.PinSphereTwinSVC", grid={"nu": [0.2, 0.5], "tau": [0.1, 0.5]}
    ),
}
# The analysis knows these by name. Any other key is free in a study that lacks its model.
_PINBALL = [name for name, each in BUILT_IN.items() if each.estimator.startswith("pinball.")]
READINGS = ("epin", "epin-expm1")  # The two formulas that fit the paper's text.


class Model(Contestant):
    label: str
    takes_kernel: bool = True  # If not, it plays once and stands in every kernel's table.

    @property
    def shares_path(self) -> bool:
        """Whether it is a built-in pinball model. One walk along the slopes fits all of those."""
        return self.name in _PINBALL


_FORMULA_SVC = "epinsvm.estimators.formula.FormulaSVC"
_OrEmpty = BeforeValidator(lambda mapping: mapping or {})
_Key = Annotated[str, choice(BUILT_IN)]


_Params = Annotated[dict[str, Value], _OrEmpty]
_Grid = Annotated[dict[str, Annotated[list[Value], listing("values to try")]], _OrEmpty]


class _Entry(Section):
    name: Name
    estimator: Text
    params: _Params = {}
    grid: _Grid = {}


class _FormulaEntry(Section):
    name: Name
    formula: Text
    params: _Params = {}
    grid: _Grid = {}


class _BuiltInEntry(Section):
    name: _Key
    grid: _Grid = {}


def resolve_model(entry: Any, grid: Mapping[str, list[float]]) -> Model:
    if not isinstance(entry, dict):
        return _built_in(checked("models", _Key, entry), grid, {})
    if "formula" in entry:
        given = checked("models", _FormulaEntry, entry)
        estimator, params = _FORMULA_SVC, given.params | {"formula": given.formula}
        return _outsider(
            _Entry(name=given.name, estimator=estimator, params=params, grid=given.grid)
        )
    if "estimator" not in entry and str(entry.get("name")).casefold() in BUILT_IN:
        return _regridded(checked("models", _BuiltInEntry, entry), grid)
    return _outsider(checked("models", _Entry, entry))


def _regridded(entry: _BuiltInEntry, grid: Mapping[str, list[float]]) -> Model:
    from epinsvm.study.fitting.contestants import vet  # noqa: PLC0415 (imports scikit-learn)

    axes = [*BUILT_IN[entry.name].axes, *BUILT_IN[entry.name].grid]
    if entry.grid and not axes:
        raise StudyError(f"models: {entry.name} has no axis of its own, only the study's C and γ.")
    keys: Any = Annotated[Any, AfterValidator(lambda given: known_keys(given, axes))]
    model = _built_in(entry.name, grid, checked(f"models.{entry.name}.grid", keys, entry.grid))
    vet(model)
    return model


def _built_in(name: str, grid: Mapping[str, list[float]], own: Mapping[str, list[Any]]) -> Model:
    label, estimator, params, axes, defaults = BUILT_IN[name]
    searched = {key: [x for x in grid[key] if x >= axis.least] for key, axis in axes.items()}
    searched = {**searched, **defaults, **own}
    for key, values in searched.items():
        if not values:
            raise StudyError(
                f"grid.{key}: the model {name} needs a value of at least {axes[key].least:g}."
            )
    return Model(
        name=name,
        label=label,
        estimator=f"epinsvm.estimators.{estimator}",
        params=dict(params),
        grid=searched,
        margin=True,
    )


def _outsider(entry: _Entry) -> Model:
    from epinsvm.study.fitting.contestants import vet  # noqa: PLC0415 (imports scikit-learn)

    taken = {word.casefold() for name in _PINBALL for word in (name, BUILT_IN[name].label)}
    if entry.name.casefold() in taken:
        raise StudyError(f"models: {entry.name!r} is the name of a built-in model. Choose another.")
    contestant = vet(Contestant(**entry.model_dump(), margin=False))
    kernels = [KERNELS.get(kernel, kernel) for kernel in contestant.own_kernels]
    return Model(
        **contestant.model_dump(),
        label=f"{entry.name} ({' or '.join(kernels)} kernel)" if kernels else entry.name,
        takes_kernel=contestant.margin and not kernels,
    )
