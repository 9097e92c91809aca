"""The config: the defaults merged with the user's settings, checked, with every entry looked up."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator

from epinsvm.study.bundle import ROOT
from epinsvm.study.config.datasets import resolve_datasets, resolve_origin
from epinsvm.study.config.fields import Positive, checked, known_keys, listing, refusal
from epinsvm.study.config.models import BUILT_IN, resolve_model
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
    entries = {
        "datasets": _distinct("datasets", sources),
        "models": _distinct("models", [resolve_model(entry, grid) for entry in typed.models]),
    }
    labels = [model.label for model in entries["models"]]
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise StudyError(
            f"models: {repeated[0]!r} is the name of a built-in model. Choose another."
        )
    return Config.model_validate(typed.model_dump() | entries | {"grid": grid, "source": origin})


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
