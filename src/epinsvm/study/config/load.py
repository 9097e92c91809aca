"""The config: defaults merged with the user's settings, every value coerced and then checked."""

import codecs
import sys
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from epinsvm.study.bundle import ROOT
from epinsvm.study.config import fields as values
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.errors import StudyError
from epinsvm.study.vocabulary import CONFUSION, KERNELS, METRICS, MODELS, READINGS

MAX_FILE_BYTES = 256 * 2**20
_MAX_GRID_POINTS = 200_000

Config = dict[str, Any]


def resolve(overrides: Mapping[str, Any]) -> Config:
    """The complete config, or a one-line `StudyError` that names the key at fault."""
    given = _read(ROOT / "config.yaml")
    for layer in (_read(Path("config.yaml")), overrides):
        grid = layer.get("grid", {})
        given = {
            **given,
            **layer,
            "grid": given.get("grid", {}) | grid if isinstance(grid, dict) else grid,
        }
        values.mapping("grid", given["grid"], _GRID)
    values.mapping(
        "config", given, [*_SIMPLE, "datasets", "models", "grid"], [*_SIMPLE, "datasets", "models"]
    )
    values.mapping("grid", given["grid"], _GRID, _GRID)
    config = {key: check(key, given[key]) for key, check in _SIMPLE.items()}
    config["noise_levels"].sort()
    config["grid"] = {
        key: sorted(values.listed(f"grid.{key}", given["grid"][key], check, "numbers"))
        for key, check in _GRID.items()
    }
    points = len(config["grid"]["C"]) * len(config["grid"]["gamma"]) * len(config["grid"]["tau"])
    if points > _MAX_GRID_POINTS:
        raise StudyError(f"grid: {points:,} points are past the limit of {_MAX_GRID_POINTS:,}.")
    dataset = partial(_dataset, source=config["source"])
    model = partial(_model, grid=config["grid"])
    config["datasets"] = values.listed("datasets", given["datasets"], dataset, ", ".join(CATALOGUE))
    config["models"] = values.listed("models", given["models"], model, ", ".join(MODELS))
    for key in ("datasets", "models"):
        names = [entry["name"].casefold() for entry in config[key]]
        if twice := [name for name in names if names.count(name) > 1]:
            raise StudyError(f"{key}: two entries are named {twice[0]!r}.")
    return config


def data_files(dataset: Mapping[str, Any]) -> list[Path]:
    """The local files that a data set is read from."""
    name, source = dataset["name"], dataset["source"]
    if source == "folder":
        return [Path(dataset["folder"]) / file for file in CATALOGUE[name].files]
    if source == "bundled":
        return [ROOT / "data" / "bundled" / f"{name}.csv"]
    return [Path(dataset["path"])] if source == "file" else []


def _read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) if path.exists() else None
    except yaml.YAMLError as error:
        raise StudyError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    return values.mapping(str(path), content or {}, None)


def _choices(options: Collection[str]) -> Callable[[str, Any], list[str]]:
    return partial(
        values.listed, check=partial(values.choice, choices=options), example=", ".join(options)
    )


def _level(key: str, value: Any) -> float:
    return values.number(
        key, value, lambda x: 0 <= x <= 1, "a fraction from 0 to 1, such as 0.05 for 5%"
    )


def _source(key: str, value: Any) -> str:
    source = values.text(key, value)
    if source.casefold() in ("bundled", "uci"):
        return source.casefold()
    if not Path(source).expanduser().is_dir():
        values.refuse(key, value, "bundled, uci, or a folder that exists")
    return str(Path(source).expanduser())


def _server(key: str, value: Any) -> str:
    if not str(value).startswith(("https://", "http://")):
        values.refuse(key, value, "an address that starts with https:// or http://")
    return str(value).rstrip("/")


_not_negative = partial(values.number, valid=lambda x: x >= 0, expected="a number of at least 0")
_SIMPLE: dict[str, Callable[[str, Any], Any]] = {
    "source": _source,
    "uci_server": _server,
    "uci_timeout": values.positive,
    "noise_levels": partial(values.listed, check=_level, example="fractions from 0 to 1"),
    "noise_kind": partial(values.choice, choices=("label", "feature")),
    "kernels": _choices(KERNELS),
    "protocol": partial(values.choice, choices=("strict", "literal")),
    "repeats": partial(values.whole, least=1, most=1000),
    "folds": partial(values.whole, least=2, most=100),
    "test_size": partial(
        values.number, valid=lambda x: 0 < x < 1, expected="a fraction between 0 and 1, such as 0.2"
    ),
    "seed": partial(values.whole, least=0, most=2**32 - 1),
    "search_solver": partial(values.choice, choices=("auto", "cvxpy")),
    "metrics": _choices([*(metric for metric in METRICS if metric not in CONFUSION), "confusion"]),
    "fbeta": values.positive,
}
_GRID: dict[str, Callable[[str, Any], float]] = {
    "C": values.positive,
    "gamma": values.positive,
    "tau": partial(values.number, valid=lambda x: abs(x) <= 10, expected="a number from -10 to 10"),
    "delta": _not_negative,
    "epsilon": _not_negative,
    "s": _not_negative,
}


def _encoding(key: str, value: Any) -> str:
    try:
        return codecs.lookup(str(value)).name
    except LookupError:
        values.refuse(key, value, "an encoding such as utf-8, cp1252, gb18030 or utf-16")


def _columns(key: str, value: Any) -> list[str]:
    return values.listed(key, value, values.text, "column names") if value not in ([], None) else []


_DATASET: dict[str, Callable[[str, Any], Any]] = {
    "name": values.name,
    "path": lambda key, value: str(Path(values.text(key, value)).expanduser()),
    "uci_id": partial(values.whole, least=1, most=1_000_000),
    "target": values.text,
    "positive": values.text,
    "drop": _columns,
    "categorical": _columns,
    "sheet": values.text,
    "decimal": partial(values.choice, choices=(".", ",")),
    "encoding": _encoding,
}


def _dataset(key: str, entry: Any, source: str) -> dict[str, Any]:
    if isinstance(entry, dict):
        dataset = _own_dataset(key, entry)
    else:
        dataset = {"name": values.choice(key, entry, CATALOGUE), "source": source}
        if source not in ("bundled", "uci"):
            dataset |= {"source": "folder", "folder": source}
        elif source == "bundled" and not data_files(dataset)[0].exists():
            dataset["source"] = "uci"
    for path in data_files(dataset):
        if not path.is_file():
            raise StudyError(
                f"{key}: {dataset['name']!r} needs the file {path.resolve()}, which does not exist."
            )
        if path.stat().st_size > MAX_FILE_BYTES:
            raise StudyError(
                f"{key}: {path} is past the limit of {MAX_FILE_BYTES >> 20} MB. "
                "Use a sample of its rows."
            )
    return dataset


def _own_dataset(key: str, entry: dict[str, Any]) -> dict[str, Any]:
    values.mapping(key, entry, _DATASET, ["name"])
    dataset = {
        option: _DATASET[option](f"{key}.{option}", value) for option, value in entry.items()
    }
    where = f"{key}: {dataset['name']!r}"
    if dataset["name"].casefold() in CATALOGUE:
        raise StudyError(
            f"{where} is the name of a catalogue set. List it by name alone, or choose another."
        )
    if ("path" in dataset) == ("uci_id" in dataset):
        raise StudyError(f"{where} needs either path or uci_id.")
    if "uci_id" in dataset:
        values.mapping(where, dataset, ["name", "uci_id", "positive", "drop", "categorical"])
    elif "target" not in dataset and (
        set(dataset) - {"name", "path", "positive"}
        or dataset["path"].lower().endswith((".csv", ".tsv", ".xlsx"))
    ):
        raise StudyError(
            f"{where} needs target, the name of its label column. Only a LIBSVM file has none."
        )
    return dataset | {"source": "file" if "path" in dataset else "uci"}


def _model(key: str, entry: Any, grid: Mapping[str, list[float]]) -> dict[str, Any]:
    if isinstance(entry, dict):
        return _contestant(key, entry)
    name = values.choice(key, entry, MODELS)
    model = MODELS[name]
    axes = {axis: [x for x in grid[axis] if x >= 0 or name in READINGS] for axis in model.axes}
    if not all(axes.values()):
        raise StudyError(f"grid.tau: the model {name} needs a value of at least 0.")
    return {
        "name": name,
        "estimator": f"epinsvm.estimators.{model.estimator}",
        "params": model.params,
        "grid": axes,
    }


def _contestant(key: str, entry: dict[str, Any]) -> dict[str, Any]:
    from epinsvm.study.fitting.contestants import base_estimator  # noqa: PLC0415 (imports scikit-learn)

    values.mapping(key, entry, ["name", "estimator", "params", "grid"], ["name", "estimator"])
    params, grid = (
        values.mapping(f"{key}.{part}", entry.get(part) or {}, None) for part in ("params", "grid")
    )
    model = {
        "name": values.name(f"{key}.name", entry["name"]),
        "estimator": values.text(f"{key}.estimator", entry["estimator"]),
        "params": {name: values.literal(value) for name, value in params.items()},
        "grid": {
            name: values.listed(
                f"{key}.grid.{name}", axis, lambda _, value: values.literal(value), "values to try"
            )
            for name, axis in grid.items()
        },
    }
    if str(model["name"]).casefold() in {
        spelling.casefold() for name, each in MODELS.items() for spelling in (name, each.label)
    }:
        raise StudyError(
            f"{key}: {model['name']!r} is the name of a built-in model. Choose another."
        )
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))  # The jobs find a module in the working folder too.
    base_estimator(model)
    return model
