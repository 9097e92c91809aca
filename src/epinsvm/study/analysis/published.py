"""`epinsvm compare`: whether a run agrees with the published one, and where it does not."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from epinsvm.metrics import Confusion
from epinsvm.study.analysis.results import RUN_KEY, read_table
from epinsvm.study.bundle import ROOT
from epinsvm.study.data.noise import NO_NOISE
from epinsvm.study.errors import StudyError

PUBLISHED = ROOT / "docs" / "published"
_COMPARED = ["C", "tau", "gamma", "accuracy", "f1", *Confusion._fields]
_SETTINGS = ("protocol", "scoring", "seed", "folds", "test_size")
_SHOWN = 30


def compare(results: Path, published: Path = PUBLISHED) -> tuple[bool, str]:
    """Whether every run that both have chose the same parameters and made the same errors."""
    for name in ("runs.csv", "provenance.json"):
        if not (results / name).is_file():
            raise StudyError(
                f"there is no {results / name}. Run the study first, or name its results folder."
            )
    mine, theirs = read_runs(results), read_runs(published)
    both = mine.merge(theirs, on=RUN_KEY, suffixes=("", "_published"))
    if both.empty:
        return False, "The run shares no data set, noise level and model with the published one."
    scope = (
        f"{len(both):,} runs compared; {len(mine) - len(both):,} of yours are not published, "
        f"and {len(theirs) - len(both):,} published ones are not in yours."
    )
    unequal = [
        ~np.isclose(both[key], both[f"{key}_published"], rtol=1e-12, atol=0, equal_nan=True)
        for key in _COMPARED
    ]
    both["differs"] = np.any(unequal, axis=0)
    if not both.differs.any():
        return True, f"Your run agrees with the published one.\n{scope}"
    headline = f"Your run differs from the published one in {both.differs.sum():,} runs."
    return False, "\n\n".join([f"{headline}\n{scope}", _cells(both), _causes(results, published)])


def read_runs(folder: Path) -> pd.DataFrame:
    """A folder's runs.csv, of any release. The first had no column for the kind of noise."""
    runs = read_table(folder / "runs.csv")
    if "noise_kind" not in runs:
        runs["noise_kind"] = np.where(runs.noise > 0, _facts(folder)["noise_kind"], NO_NOISE)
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


def _causes(results: Path, published: Path) -> str:
    mine, theirs = _facts(results), _facts(published)
    causes = "".join(
        f"\n  {key}: {value} here, {theirs[key]} published"
        for key, value in mine.items()
        if theirs.get(key, value) != value
    )
    return f"What else differs:{causes}" if causes else "Settings, data and versions are the same."


def _facts(folder: Path) -> dict[str, Any]:
    record = json.loads((folder / "provenance.json").read_text(encoding="utf-8"))
    config: dict[str, Any] = {"scoring": "accuracy"} | record["config"]
    return {
        **{key: config[key] for key in _SETTINGS},
        "noise_kind": ", ".join(np.atleast_1d(config["noise_kind"])),
        **{f"grid.{key}": axis for key, axis in config["grid"].items()},
        **{f"data of {name}": digest[:12] for name, digest in record["data"].items()},
        **record["versions"],
    }
