"""The step that writes verdict.json: the one record behind the prose, the tables and the diagram."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from epinsvm.study import statistics
from epinsvm.study.claims import judge
from epinsvm.study.results import read_table, relative_gaps
from epinsvm.study.vocabulary import (
    CONTROL,
    KERNELS,
    READINGS,
    SELECTIONS,
    main_selection,
    model_label,
)

Record = dict[str, Any]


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
    return {"finding": _finding(record)} | record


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


def _finding(record: Record) -> list[str]:
    contests = [
        contest for contest in record["contests"] if contest["selection"] == record["selection"]
    ]
    sentences = [
        _leaders(record, contests),
        _significance(record, contests),
        _claims(record),
        _optimism(record),
    ]
    return [sentence for sentence in sentences if sentence]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _series(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _leaders(record: Record, contests: list[Record]) -> str:
    parts = []
    for contest in contests:
        means = {model: round(100 * mean, 1) for model, mean in contest["means"].items()}
        best = [model_label(model) for model, mean in means.items() if mean == max(means.values())]
        if len(best) == len(means) > 1:
            who = "all models are level"
        else:
            who = f"{_series(best)} " + (
                "scores" if len(means) == 1 else "leads" if len(best) == 1 else "lead"
            )
        parts.append(
            f"{who} with the {KERNELS[contest['kernel']]} kernel ({max(means.values()):.1f}%)"
        )
    size = record["size"]
    literal = " under the literal protocol" * (record["protocol"] == "literal")
    return (
        f"In {SELECTIONS[record['selection']]} mean accuracy{literal} over {_count(size['dataset'], 'data set')}, "
        f"{_count(size['noise'], 'noise level')} and {_count(size['repeat'], 'split')}, {', and '.join(parts)}."
    )


def _significance(record: Record, contests: list[Record]) -> str:
    if len(record["models"]) == 1:
        return "With one model, there is nothing to compare."
    if record["size"]["dataset"] < statistics.MIN_DATASETS:
        return f"With fewer than {statistics.MIN_DATASETS} data sets, no test can say whether the models differ."
    control = model_label(record["control"])
    verdicts: dict[str, list[str]] = {}
    for contest in contests:
        for comparison in contest["comparisons"]:
            name = (
                f"{model_label(comparison['model'])} with the {KERNELS[contest['kernel']]} kernel"
            )
            verdicts.setdefault(comparison["verdict"], []).append(name)
    unreachable = len(verdicts.get("significance cannot be reached", []))
    total = sum(map(len, verdicts.values()))
    if unreachable == total:
        return (
            f"The models differ from {control} on too few data sets for significance to be reached."
        )
    found = [
        f"{_series(verdicts[side])} {'is' if len(verdicts[side]) == 1 else 'are'} significantly {side} than {control}"
        for side in ("better", "worse")
        if side in verdicts
    ]
    caveat = f"; in {unreachable} of {total} comparisons significance cannot be reached" * bool(
        unreachable
    )
    return f"By Wilcoxon's test with Holm's correction, {', while '.join(found) or f'no model differs significantly from {control}'}{caveat}."


def _claims(record: Record) -> str:
    parts = []
    for reading in READINGS:
        verdicts = [
            outcome["verdict"]
            for claim in record["claims"]
            for outcome in claim["outcomes"]
            if (outcome["reading"], outcome["selection"]) == (reading, record["selection"])
        ]
        tested = len(verdicts) - verdicts.count("not tested")
        parts.append(f"{verdicts.count('holds')} of {tested} for {model_label(reading)}")
    return f"Of the parts of the paper's claims that this run can test, those that hold are {_series(parts)}."


def _optimism(record: Record) -> str:
    low, high = (
        f"{100 * pick(row['gain'] for row in record['inflation']):.1f}" for pick in (min, max)
    )
    return f"Tuning on the test rows adds {low if low == high else f'{low} to {high}'} points to a model's accuracy."
