"""The step that writes verdict.json: the one record behind prose, tables and diagram."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from epinsvm.study.analysis import statistics
from epinsvm.study.analysis.claims import judge
from epinsvm.study.analysis.finding import Record, finding
from epinsvm.study.analysis.results import read_table, relative_gaps
from epinsvm.study.vocabulary import CONTROL, main_selection


def run(inputs: list[Path], outputs: list[Path], **settings: Any) -> None:
    record = verdict(read_table(inputs[0]), read_table(inputs[1]), **settings)
    outputs[0].write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def verdict(
    runs: pd.DataFrame, curves: pd.DataFrame, protocol: str, noise_kind: str, test_size: float
) -> Record:
    models = list(runs.model.unique())
    control = CONTROL if CONTROL in models else models[0]
    record = {
        "size": {key: int(runs[key].nunique()) for key in ("dataset", "noise", "repeat")},
        "protocol": protocol,
        "selection": main_selection(protocol),
        "models": models,
        "control": control,
        "contests": [
            {"kernel": kernel, "selection": selection} | _contest(rows, models, control, test_size)
            for (kernel, selection), rows in runs.groupby(["kernel", "selection"], sort=False)
        ],
        "claims": judge(runs, curves, noise_kind),
        "inflation": _inflation(runs),
        "evidence": _evidence(runs),
    }
    return {"finding": finding(record)} | record


def _contest(runs: pd.DataFrame, models: list[str], control: str, test_size: float) -> Record:
    # Noise levels share their splits, so they are averaged before anything is tested.
    by_repeat = runs.pivot_table("accuracy", ["dataset", "repeat"], "model", sort=False)[models]
    scores = by_repeat.groupby("dataset", sort=False).mean()
    paired = by_repeat.drop(columns=control).sub(by_repeat[control], axis=0)
    return {
        "means": scores.mean().to_dict(),
        "comparisons": statistics.against_control(scores, control),
        "ranking": statistics.ranking(scores),
        "datasets": {
            dataset: [
                {
                    "difference": float(rows[model].mean()),
                    "interval": statistics.corrected_interval(rows[model].to_numpy(), test_size),
                }
                for model in rows
            ]
            for dataset, rows in paired.groupby("dataset", sort=False)
        },
    }


def _inflation(runs: pd.DataFrame) -> list[Record]:
    means = runs.pivot_table("accuracy", ["kernel", "model"], "selection", sort=False)
    return list(means.assign(gain=means["test"] - means["cv"]).reset_index().to_dict("records"))


def _evidence(runs: pd.DataFrame) -> Record:
    checked = runs[runs.solver == "cvxpy"]
    return {
        "fits": runs.solver.value_counts().to_dict(),
        "largest_gap": float(relative_gaps(runs).fillna(0).max()),
        "largest_difference": float(runs.objective_difference.fillna(0).max()),
        "other_accuracy": int(((checked.accuracy - checked.search_accuracy).abs() > 1e-9).sum()),
    }
