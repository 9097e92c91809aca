"""The config: the defaults merged with the user's settings, checked, with every entry looked up."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator

from epinsvm.study.bundle import ROOT
from epinsvm.study.config.datasets import resolve_datasets, resolve_origin
from epinsvm.study.config.fields import Positive, checked, choice, known_keys, listing, refusal
from epinsvm.study.config.models import BUILT_IN, Model, names_a_built_in, resolve_model
from epinsvm.study.config.settings import Config, Typed
from epinsvm.study.errors import StudyError

_MAX_GRID_POINTS = 200_000
_AXES: dict[str, Any] = {"C": Positive, "gamma": Positive} | {
    key: axis.values for model in BUILT_IN.values() for key, axis in model.axes.items()
}
_GridKeys = Annotated[Any, AfterValidator(lambda grid: known_keys(grid, _AXES))]


def resolve(overrides: Mapping[str, Any]) -> Config:
    """The complete config, or a one-line `StudyError` that names the key at fault."""
    given: dict[str, Any] = {"grid": {}}
    for layer in (_read(ROOT / "config.yaml"), _read(Path("config.yaml")), overrides):
        grid = given["grid"] | checked("grid", _GridKeys, layer.get("grid", {}))
        given = {**given, **layer, "grid": grid}
    typed = checked("", Typed, given)
    grid, origin = _grid(typed.grid), resolve_origin(typed.source)
    sources = [s for entry in typed.datasets for s in resolve_datasets(entry, origin, typed.seed)]
    models, entrants = _field(typed, grid)
    kernels = _kernels(typed.kernels, models)
    resolved = {
        "datasets": _distinct("datasets", sources),
        "models": models,
        "entrants": entrants,
        "kernels": kernels,
        "control": typed.control and _control(typed.control, models, kernels),
    }
    return Config.model_validate(typed.model_dump() | resolved | {"grid": grid, "source": origin})


def _field(typed: Typed, grid: dict[str, list[float]]) -> tuple[list[Model], list[str]]:
    """All models, and the entrants' names. An entrant can be one of `models`, or regrid one."""
    listed = [resolve_model("models", entry, grid, typed.scoring) for entry in typed.models]
    models = {model.name.casefold(): model for model in _distinct("models", listed)}
    entrants = []
    for entry in typed.entrants:
        named = None if isinstance(entry, dict) else models.get(str(entry).strip().casefold())
        entrant = named or resolve_model("entrants", entry, grid, typed.scoring)
        rival = models.get(entrant.name.casefold(), entrant)
        if rival != entrant and not (names_a_built_in(entry) and rival.label == entrant.label):
            raise StudyError(f"entrants: a rival is named {rival.name!r} already. Choose another.")
        entrants.append(entrant)
    entrants = _distinct("entrants", entrants)
    models |= {entrant.name.casefold(): entrant for entrant in entrants}
    labels = [model.label for model in models.values()]
    if repeated := [label for label in labels if labels.count(label) > 1]:
        key = "entrants" if repeated[0] in [entrant.label for entrant in entrants] else "models"
        raise StudyError(f"{key}: {repeated[0]!r} is the name of a built-in model. Choose another.")
    return list(models.values()), [entrant.name for entrant in entrants]


def _kernels(wanted: list[str], models: list[Model]) -> list[str]:
    """Those whose table has a model."""
    for model in models:
        if not set(model.kernels) & set(wanted):
            raise StudyError(
                f"kernels: the model {model.name!r} takes none of the study's: {', '.join(wanted)}."
            )
    return [kernel for kernel in wanted if any(kernel in model.kernels for model in models)]


def _control(name: str, models: list[Model], kernels: list[str]) -> str:
    """A model's label serves too, since that is what the report shows."""
    by_name = {model.name: model for model in models}
    name = next((each.name for each in models if each.label.casefold() == name.casefold()), name)
    known: Any = Annotated[str, choice(by_name)]
    control = by_name[checked("control", known, name)]
    if lacking := [kernel for kernel in kernels if kernel not in control.kernels]:
        raise StudyError(
            f"control: {control.name!r} does not take the kernel {lacking[0]}. "
            "Choose a model that is in every table, or change kernels."
        )
    return control.name


def _read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) if path.exists() else None
    except yaml.YAMLError as error:
        raise StudyError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content or {}, dict):
        raise StudyError(f"{path}: {refusal(content, 'a mapping')}")
    return content or {}


def _grid(given: dict[str, Any]) -> dict[str, list[float]]:
    grid = {}
    for key, kind in _AXES.items():
        axis: Any = Annotated[list[kind], listing("numbers", ordered=True)]  # type: ignore[valid-type]
        grid[key] = checked(f"grid.{key}", axis, given.get(key))
    if (points := len(grid["C"]) * len(grid["gamma"]) * len(grid["tau"])) > _MAX_GRID_POINTS:
        raise StudyError(f"grid: {points:,} points are past the limit of {_MAX_GRID_POINTS:,}.")
    return grid


def _distinct(key: str, entries: list[Any]) -> list[Any]:
    named: dict[str, Any] = {}
    for entry in entries:
        if named.setdefault(entry.name.casefold(), entry) != entry:
            raise StudyError(f"{key}: two entries are named {entry.name.casefold()!r}.")
    return list(named.values())
