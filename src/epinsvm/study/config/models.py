"""The entries of `models`: the built-in ones, and any other classifier."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from epinsvm.study.config.fields import (
    Name,
    NotNegative,
    Section,
    Text,
    checked,
    choice,
    listing,
    number,
)
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.records import Contestant, Value
from epinsvm.study.labels import KERNELS


class Axis(NamedTuple):
    """A key of `grid` that a model searches."""

    values: Any = NotNegative  # The type that the key takes.
    least: float = -math.inf  # The model leaves out the values below it.


class BuiltIn(NamedTuple):
    label: str
    estimator: str  # Its module in epinsvm.estimators, and its class.
    params: Mapping[str, Any] = {}
    axes: Mapping[str, Axis] = {}  # Besides C and γ.


_ANY_TAU = Axis(Annotated[float, number("a number from -10 to 10", ge=-10, le=10)])
_TAU = _ANY_TAU._replace(least=0)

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
}
READINGS = ("epin", "epin-expm1")  # The two formulas that fit the paper's text.


class Model(Contestant):
    label: str
    takes_kernel: bool = True  # If not, it plays once and stands in every kernel's table.

    @property
    def shares_path(self) -> bool:
        """Whether it is a built-in pinball model. One walk along the slopes fits all of those."""
        return self.name in BUILT_IN and BUILT_IN[self.name].estimator.startswith("pinball.")


_OrEmpty = BeforeValidator(lambda mapping: mapping or {})
_Key = Annotated[str, choice(BUILT_IN)]


class _Entry(Section):
    name: Name
    estimator: Text
    params: Annotated[dict[str, Value], _OrEmpty] = {}
    grid: Annotated[dict[str, Annotated[list[Value], listing("values to try")]], _OrEmpty] = {}


def resolve_model(entry: Any, grid: Mapping[str, list[float]]) -> Model:
    if isinstance(entry, dict):
        return _outsider(checked("models", _Entry, entry))
    name = checked("models", _Key, entry)
    label, estimator, params, axes = BUILT_IN[name]
    searched = {key: [x for x in grid[key] if x >= axis.least] for key, axis in axes.items()}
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

    taken = {word.casefold() for name, each in BUILT_IN.items() for word in (name, each.label)}
    if entry.name.casefold() in taken:
        raise StudyError(f"models: {entry.name!r} is the name of a built-in model. Choose another.")
    contestant = vet(Contestant(**entry.model_dump(), margin=False))
    kernels = [KERNELS.get(kernel, kernel) for kernel in contestant.own_kernels]
    return Model(
        **contestant.model_dump(),
        label=f"{entry.name} ({' or '.join(kernels)} kernel)" if kernels else entry.name,
        takes_kernel=contestant.margin and not kernels,
    )
