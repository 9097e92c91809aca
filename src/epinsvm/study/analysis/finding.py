"""The verdict's record in a few sentences."""

from collections import defaultdict

from epinsvm.study.analysis.records import Verdict
from epinsvm.study.analysis.statistics import MIN_DATASETS
from epinsvm.study.config.models import READINGS
from epinsvm.study.labels import KERNELS, SELECTIONS, dataset_label, separation


def finding(record: Verdict) -> list[str]:
    sentences = [_leaders(record), _significance(record), _claims(record), _optimism(record)]
    if leaks := [
        f"In {dataset_label(name)}, {separation(columns)}."
        for name, columns in record.separating.items()
    ]:
        sentences.append(" ".join([*leaks, "If such a column repeats the label, drop it."]))
    return sentences


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _series(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _leaders(record: Verdict) -> str:
    parts = []
    for contest in record.reported:
        means = {model: round(100 * mean, 1) for model, mean in contest.means.items()}
        top = max(means.values())
        best = [record.labels[model] for model, mean in means.items() if mean == top]
        if len(means) == 1:
            who = f"{best[0]} stands alone"
        elif len(best) == len(means):
            who = "all models are level"
        else:
            who = f"{_series(best)} lead{'s' if len(best) == 1 else ''}"
        parts.append(f"{who} in the {KERNELS[contest.kernel]} table ({top:.1f}%)")
    nouns = {"dataset": "data set", "noise": "noise level", "repeat": "split"}
    sizes = {key: _count(record.size[key], noun) for key, noun in nouns.items()}
    if record.size["noise_kind"] > 1:
        sizes["noise"] += f" of {record.size['noise_kind']} kinds"
    size = _series(list(sizes.values()))
    literal = " under the literal protocol" if record.protocol == "literal" else ""
    measure = f"{SELECTIONS[record.selection]} mean {record.measure}{literal}"
    return f"In {measure} over {size}, {', and '.join(parts)}."


def _significance(record: Verdict) -> str:
    if len(record.models) == 1:
        return "With one model, there is nothing to compare."
    if record.size["dataset"] < MIN_DATASETS:
        return (
            f"With fewer than {MIN_DATASETS} data sets, no test can say whether the models differ."
        )
    control, verdicts = record.labels[record.control], defaultdict(list)
    for contest in record.reported:
        for row in contest.comparisons:
            name = f"{record.labels[row.model]} in the {KERNELS[contest.kernel]} table"
            verdicts[row.verdict].append(name)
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


def _verdicts(record: Verdict, reading: str, selection: str) -> list[str]:
    return [
        outcome.verdict
        for claim in record.claims
        for outcome in claim.outcomes
        if (outcome.reading, outcome.selection) == (reading, selection)
    ]


def _claims(record: Verdict) -> str:
    parts = []
    for reading in READINGS:
        verdicts = _verdicts(record, reading, record.selection)
        tested = len(verdicts) - verdicts.count("not tested")
        parts.append(f"{verdicts.count('holds')} of {tested} hold for {record.labels[reading]}")
    return f"Of the parts of the paper's claims that this run can test, {_series(parts)}."


def _optimism(record: Verdict) -> str:
    gains = [100 * row.gain for row in record.inflation]
    span = " to ".join(dict.fromkeys(f"{pick(gains):.1f}" for pick in (min, max)))
    reported, tuned = (
        [str(_verdicts(record, reading, selection).count("holds")) for reading in READINGS]
        for selection in (record.selection, "test")
    )
    counts = f", and turns those counts into {_series(tuned)}" if tuned != reported else ""
    return f"Tuning on the test rows adds {span} points to a model's {record.measure}{counts}."
