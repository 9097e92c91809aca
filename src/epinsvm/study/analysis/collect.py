"""The step that gathers the fits into runs.csv and its companions."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from epinsvm.study.analysis.results import RUN_KEY
from epinsvm.study.vocabulary import CONFUSION

_RUN_COLUMNS = [
    *RUN_KEY,
    *("C", "tau", "gamma", "other_params"),
    *("accuracy", "f1", *CONFUSION, "cv_accuracy", "search_accuracy"),
    *("solver", "objective", "dual_gap", "objective_difference", "support_vectors"),
]


def run(
    inputs: list[Path],
    outputs: list[Path],
    datasets: list[str],
    kernels: list[str],
    models: list[str],
) -> None:
    runs_path, curves_path, surfaces_path, decisions_path = outputs
    found: dict[str, list[dict[str, Any]]] = {"runs": [], "curves": [], "surfaces": []}
    for path in inputs:
        for kind, records in json.loads(path.read_text(encoding="utf-8")).items():
            found[kind] += [
                {
                    key: np.array(value) if isinstance(value, list) else value
                    for key, value in record.items()
                }
                for record in records
            ]
    for records in found.values():
        records.sort(
            key=lambda r: (
                datasets.index(r["dataset"]),
                r["noise"],
                r["repeat"],
                kernels.index(r["kernel"]),
                models.index(r["model"]),
            )
        )
    runs = found["runs"]
    pd.DataFrame(runs, columns=_RUN_COLUMNS).astype({"support_vectors": "Int64"}).to_csv(
        runs_path, index=False
    )
    np.savez(
        decisions_path,
        labels=np.concatenate([run["labels"] for run in runs]).astype(np.int8),
        values=np.concatenate([run["values"] for run in runs]),
        ends=np.cumsum([len(run["labels"]) for run in runs]),
    )
    cell = ["dataset", "noise", "kernel", "model"]
    _over_repeats(found["curves"], [*cell, "selection"], ["tau"]).to_csv(curves_path, index=False)
    _over_repeats(found["surfaces"], cell, ["C", "tau"]).to_csv(surfaces_path, index=False)


def _over_repeats(records: list[dict[str, Any]], keys: list[str], axes: list[str]) -> pd.DataFrame:
    """The mean and sd of test accuracy at each point; NaN if some repeat is unbounded."""
    groups: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
    for record in records:
        groups.setdefault(tuple(record[key] for key in keys), []).append(record)
    rows: list[tuple[Any, ...]] = []
    for key, repeats in groups.items():
        accuracy = np.array([record["accuracy"] for record in repeats])
        spread = (
            accuracy.std(axis=0, ddof=1) if len(repeats) > 1 else np.full(accuracy.shape[1], np.nan)
        )
        columns = [
            *(repeats[0][axis] for axis in axes),
            accuracy.mean(axis=0).round(12),
            spread.round(12),
        ]
        rows += [(*key, *point) for point in zip(*columns, strict=True)]
    return pd.DataFrame(rows, columns=[*keys, *axes, "accuracy", "sd"])
