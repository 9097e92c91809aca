"""The verdict's record in four sentences."""

from collections import defaultdict
from typing import Any

from epinsvm.study.analysis.statistics import MIN_DATASETS
from epinsvm.study.vocabulary import KERNELS, READINGS, SELECTIONS, model_label

Record = dict[str, Any]


def finding(record: Record) -> list[str]:
    contests = [each for each in record["contests"] if each["selection"] == record["selection"]]
    return [
        _leaders(record, contests),
        _significance(record, contests),
        _claims(record),
        _optimism(record),
    ]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _series(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _leaders(record: Record, contests: list[Record]) -> str:
    parts = []
    for contest in contests:
        means = {model: round(100 * mean, 1) for model, mean in contest["means"].items()}
        top = max(means.values())
        best = [model_label(model) for model, mean in means.items() if mean == top]
        if len(means) == 1:
            who = f"{best[0]} stands alone"
        elif len(best) == len(means):
            who = "all models are level"
        else:
            who = f"{_series(best)} lead{'s' * (len(best) == 1)}"
        parts.append(f"{who} in the {KERNELS[contest['kernel']]} table ({top:.1f}%)")
    nouns = {"dataset": "data set", "noise": "noise level", "repeat": "split"}
    size = _series([_count(record["size"][key], noun) for key, noun in nouns.items()])
    literal = " under the literal protocol" * (record["protocol"] == "literal")
    measure = f"{SELECTIONS[record['selection']]} mean accuracy{literal}"
    return f"In {measure} over {size}, {', and '.join(parts)}."


def _significance(record: Record, contests: list[Record]) -> str:
    if len(record["models"]) == 1:
        return "With one model, there is nothing to compare."
    if record["size"]["dataset"] < MIN_DATASETS:
        return (
            f"With fewer than {MIN_DATASETS} data sets, no test can say whether the models differ."
        )
    control, verdicts = model_label(record["control"]), defaultdict(list)
    for contest in contests:
        for row in contest["comparisons"]:
            name = f"{model_label(row['model'])} in the {KERNELS[contest['kernel']]} table"
            verdicts[row["verdict"]].append(name)
    unreachable = len(verdicts["significance cannot be reached"])
    total = sum(map(len, verdicts.values()))
    if unreachable == total:
        return (
            f"No comparison with {control} can reach significance: after Holm's correction, "
            "that takes more data sets on which the models differ."
        )
    found = ", while ".join(
        f"{_series(names)} {'are' if names[1:] else 'is'} significantly {side} than {control}"
        for side in ("better", "worse")
        if (names := verdicts[side])
    )
    found = found or f"no model differs significantly from {control}"
    if unreachable:
        found += f"; in {unreachable} of {total} comparisons significance cannot be reached"
    return f"By Wilcoxon's test with Holm's correction, {found}."


def _verdicts(record: Record, reading: str, selection: str) -> list[str]:
    return [
        outcome["verdict"]
        for claim in record["claims"]
        for outcome in claim["outcomes"]
        if (outcome["reading"], outcome["selection"]) == (reading, selection)
    ]


def _claims(record: Record) -> str:
    parts = []
    for reading in READINGS:
        verdicts = _verdicts(record, reading, record["selection"])
        tested = len(verdicts) - verdicts.count("not tested")
        parts.append(f"{verdicts.count('holds')} of {tested} hold for {model_label(reading)}")
    return f"Of the parts of the paper's claims that this run can test, {_series(parts)}."


def _optimism(record: Record) -> str:
    gains = [100 * row["gain"] for row in record["inflation"]]
    span = " to ".join(dict.fromkeys(f"{pick(gains):.1f}" for pick in (min, max)))
    reported, tuned = (
        [str(_verdicts(record, reading, selection).count("holds")) for reading in READINGS]
        for selection in (record["selection"], "test")
    )
    counts = f", and turns those counts into {_series(tuned)}" * (tuned != reported)
    return f"Tuning on the test rows adds {span} points to a model's accuracy{counts}."
