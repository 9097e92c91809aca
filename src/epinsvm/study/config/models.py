"""The entries of `models`: the built-in ones, and any other classifier."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator

from epinsvm.study.config.fields import (
    Name,
    NotNegative,
    Positive,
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
    tunes_itself: bool = False  # By the study's `scoring`, and with the Gaussian kernel.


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
    "auto": BuiltIn("AutoSVC", "auto.AutoSVC", tunes_itself=True),
}
# The analysis knows these by name. Any other key is free in a study that lacks its model.
_PINBALL = [name for name, each in BUILT_IN.items() if each.estimator.startswith("pinball.")]
READINGS = ("epin", "epin-expm1")  # The two formulas that fit the paper's text.


class Model(Contestant):
    label: str
    takes_kernel: bool = True  # If not, it plays once and stands in each of its tables.
    kernels: list[str] = list(KERNELS)  # It stands in their tables, as far as the study has them.

    @property
    def shares_path(self) -> bool:
        """Whether it is a built-in pinball model. One walk along the slopes fits all of those."""
        return self.name in _PINBALL


_FORMULA_SVC = "epinsvm.estimators.formula.FormulaSVC"
_OrEmpty = BeforeValidator(lambda mapping: mapping or {})
_Key = Annotated[str, choice(BUILT_IN)]
_Positives: Any = Annotated[list[Positive], listing("numbers", ordered=True)]
Kernels = Annotated[list[Annotated[str, choice(KERNELS)]], listing(", ".join(KERNELS))]
_Params = Annotated[dict[str, Value], _OrEmpty]
_Grid = Annotated[dict[str, Annotated[list[Value], listing("values to try")]], _OrEmpty]


class _AnyEntry(Section):
    name: Name
    grid: _Grid = {}
    kernels: Kernels = list(KERNELS)


class _Entry(_AnyEntry):
    estimator: Text
    params: _Params = {}


class _FormulaEntry(_AnyEntry):
    formula: Text
    params: _Params = {}


class _BuiltInEntry(_AnyEntry):
    name: _Key


def names_a_built_in(entry: Any) -> bool:
    """Whether the entry is meant for a built-in model, and not for the user's own."""
    if not isinstance(entry, dict):
        return True
    own = {"estimator", "formula"} & entry.keys()
    return not own and str(entry.get("name")).casefold() in BUILT_IN


def resolve_model(key: str, entry: Any, grid: Mapping[str, list[float]], scoring: str) -> Model:
    """`key` is the setting that lists the entry."""
    if not isinstance(entry, dict):
        return _built_in(_BuiltInEntry(name=checked(key, _Key, entry)), grid, scoring)
    if names_a_built_in(entry):
        model = _built_in(_regridded(key, checked(key, _BuiltInEntry, entry)), grid, scoring)
        _vetted(key, model)
        return model
    if "formula" not in entry:
        return _outsider(key, checked(key, _Entry, entry))
    given = checked(key, _FormulaEntry, entry)
    formula = {"estimator": _FORMULA_SVC, "params": given.params | {"formula": given.formula}}
    return _outsider(key, _Entry.model_validate(given.model_dump(exclude={"formula"}) | formula))


def _regridded(key: str, entry: _BuiltInEntry) -> _BuiltInEntry:
    """The entry with its axes checked. Its C and γ are read as the study's are."""
    built_in, where = BUILT_IN[entry.name], f"{key}.{entry.name}.grid"
    if entry.grid and built_in.tunes_itself:
        raise StudyError(f"{where}: {entry.name} tunes itself, and takes no grid.")
    shared = [axis for axis in ("C", "gamma") if axis not in built_in.params]
    axes = [*shared, *built_in.axes, *built_in.grid]
    keys: Any = Annotated[Any, AfterValidator(lambda given: known_keys(given, axes))]
    grid = dict(checked(where, keys, entry.grid))
    for axis in grid.keys() & shared:
        grid[axis] = checked(f"{where}.{axis}", _Positives, grid[axis])
    return entry.model_copy(update={"grid": grid})


def _built_in(entry: _BuiltInEntry, grid: Mapping[str, list[float]], scoring: str) -> Model:
    label, estimator, params, axes, defaults, tunes_itself = BUILT_IN[entry.name]
    searched = {key: [x for x in grid[key] if x >= axis.least] for key, axis in axes.items()}
    searched = {**searched, **defaults, **entry.grid}
    for key, values in searched.items():
        if not values:
            raise StudyError(
                f"grid.{key}: the model {entry.name} needs a value of at least {axes[key].least:g}."
            )
    return Model(
        name=entry.name,
        label=label,
        estimator=f"epinsvm.estimators.{estimator}",
        params={"scoring": scoring} if tunes_itself else dict(params),
        grid=searched,
        margin=not tunes_itself,
        tunes_itself=tunes_itself,
        takes_kernel=not tunes_itself,
        kernels=[kernel for kernel in entry.kernels if kernel == "rbf" or not tunes_itself],
    )


def _outsider(key: str, entry: _Entry) -> Model:
    taken = {word.casefold() for name in _PINBALL for word in (name, BUILT_IN[name].label)}
    if entry.name.casefold() in taken:
        raise StudyError(f"{key}: {entry.name!r} is the name of a built-in model. Choose another.")
    contestant = _vetted(key, Contestant(**entry.model_dump(exclude={"kernels"}), margin=False))
    kernels = [KERNELS.get(kernel, kernel) for kernel in contestant.own_kernels]
    return Model(
        **contestant.model_dump(),
        label=f"{entry.name} ({' or '.join(kernels)} kernel)" if kernels else entry.name,
        takes_kernel=contestant.margin and not kernels,
        kernels=entry.kernels,
    )


def _vetted(key: str, contestant: Contestant) -> Contestant:
    from epinsvm.study.fitting.contestants import vet  # noqa: PLC0415 (imports scikit-learn)

    try:
        return vet(contestant)
    except StudyError as error:
        raise StudyError(f"{key}: {error}") from error
