"""`epinsvm compare`: whether a run agrees with the published one, and where it does not."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from epinsvm.metrics import Confusion
from epinsvm.study.analysis.collect import runs_table
from epinsvm.study.analysis.results import RUN_KEY, read_table
from epinsvm.study.bundle import ROOT
from epinsvm.study.config.settings import Config
from epinsvm.study.data.noise import NO_NOISE
from epinsvm.study.errors import StudyError
from epinsvm.study.jobs import archive

PUBLISHED = ROOT / "docs" / "published"
_COMPARED = ["C", "tau", "gamma", "accuracy", "f1", *Confusion._fields]
_SETTINGS = ("protocol", "scoring", "seed", "folds", "test_size")
_VERSION = "version of "
_SHOWN = 30
_CONTEST = "the published contest"
_ROUNDING = (
    "A few runs of twin models and of losses fitted from a formula can differ on another "
    "processor, whose rounding leads the search to another point or local optimum."
)


def compare(results: Path, published: Path | None = None) -> tuple[bool, str]:
    """Whether every run that both have chose the same parameters and made the same errors.

    Without a folder, the other is the paper's study or the contest, whichever is more alike.
    """
    for name in ("runs.csv", "provenance.json"):
        if not (results / name).is_file():
            raise StudyError(
                f"there is no {results / name}. Run the study first, or name its results folder."
            )
    facts, mine = _facts(_provenance(results)), read_runs(results)
    reused = _reused(results, mine)
    if reused.all():
        return False, (
            "Every run was reused from the published contest, so there is nothing to compare. "
            "Fit them with --config reuse=false."
        )
    mine = mine[~reused]
    title, theirs, their_facts = _reference(facts, published)
    both = mine.merge(theirs, on=RUN_KEY, suffixes=("", "_published"))
    if both.empty:
        return False, f"Your fits share no data set, noise level and model with {title}."
    scope = (
        f"{len(both):,} runs compared; {len(mine) - len(both):,} of yours are not published, "
        f"and {len(theirs) - len(both):,} published ones are not in yours."
    )
    if reused.any():
        scope += f" {reused.sum():,} reused runs prove nothing, and are left out."
    unequal = [
        ~np.isclose(both[key], both[f"{key}_published"], rtol=1e-12, atol=0, equal_nan=True)
        for key in _COMPARED
    ]
    rest = both[["other_params", "other_params_published"]].astype("string").fillna("")
    other = (rest.other_params != rest.other_params_published).astype(bool)
    both["differs"] = np.any([*unequal, other], axis=0)
    if not both.differs.any():
        return True, f"Your run agrees with {title}.\n{scope}"
    headline = f"Your run differs from {title} in {both.differs.sum():,} runs."
    parts = [f"{headline}\n{scope}", _cells(both), _causes(facts, their_facts)]
    if title == _CONTEST:
        parts.append(_ROUNDING)
    return False, "\n\n".join(parts)


def _reference(
    mine: dict[str, Any], folder: Path | None
) -> tuple[str, pd.DataFrame, dict[str, Any]]:
    """The published run's name, runs and facts."""
    paper = _facts(_provenance(folder or PUBLISHED))
    if not folder:
        index = archive.read_index()
        contest = _facts(index.provenance)
        if _unlike(mine, contest) < _unlike(mine, paper):
            results = list(archive.read_results(set(index.keys)).values())
            runs = runs_table(results, Config(**index.provenance["config"]))
            return _CONTEST, runs.astype(dict.fromkeys(_COMPARED, float)), contest
    return "the published one", read_runs(folder or PUBLISHED), paper


def _unlike(mine: dict[str, Any], theirs: dict[str, Any]) -> int:
    """How many settings differ, or are of data sets and models that the other lacks."""
    return sum(theirs.get(key) != mine[key] for key in mine if not key.startswith(_VERSION))


def _reused(folder: Path, runs: pd.DataFrame) -> pd.Series:
    if not _provenance(folder).get("reused"):
        return pd.Series(False, runs.index)
    return runs.merge(read_table(folder / "times.csv"), how="left", on=RUN_KEY).reused


def read_runs(folder: Path) -> pd.DataFrame:
    """A folder's runs.csv, of any release. The first had no column for the kind of noise."""
    runs = read_table(folder / "runs.csv")
    if "noise_kind" not in runs:
        kind = _provenance(folder)["config"]["noise_kind"]
        runs["noise_kind"] = np.where(runs.noise > 0, kind, NO_NOISE)
    return runs


def _cells(both: pd.DataFrame) -> str:
    """Where the runs differ, with the largest difference in accuracy first."""
    cells = both.groupby([key for key in RUN_KEY if key != "repeat"], sort=False).agg(
        runs_that_differ=("differs", "sum"),
        yours=("accuracy", "mean"),
        published=("accuracy_published", "mean"),
    )
    cells = cells[cells.runs_that_differ > 0].reset_index()
    cells = cells.iloc[(-(cells.yours - cells.published).abs()).argsort(kind="stable")]
    percent = dict.fromkeys(["yours", "published"], "{:.2%}".format)
    table = str(cells.head(_SHOWN).to_string(index=False, formatters=percent))
    return table if len(cells) <= _SHOWN else f"{table}\n… and {len(cells) - _SHOWN} more cells."


def _causes(mine: dict[str, Any], theirs: dict[str, Any]) -> str:
    causes = "".join(
        f"\n  {key}: {value} here, {theirs[key]} published"
        for key, value in mine.items()
        if theirs.get(key, value) != value
    )
    return f"What else differs:{causes}" if causes else "Settings, data and versions are the same."


def _provenance(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "provenance.json").read_bytes()))


def _facts(record: dict[str, Any]) -> dict[str, Any]:
    config: dict[str, Any] = {"scoring": "accuracy"} | record["config"]
    return {
        **{key: config[key] for key in _SETTINGS},
        "noise_kind": ", ".join(np.atleast_1d(config["noise_kind"])),
        **{f"grid.{key}": axis for key, axis in config["grid"].items()},
        **{f"data of {name}": digest[:12] for name, digest in record["data"].items()},
        **{f"grid of {model['name']}": model.get("grid") for model in config["models"]},
        **{_VERSION + name: version for name, version in record["versions"].items()},
    }
