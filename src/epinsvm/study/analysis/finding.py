"""The sentences that follow the answer: its evidence, and its limits."""

from epinsvm.study.analysis.answer import by_kernel
from epinsvm.study.analysis.records import BETTER, UNREACHABLE, Standing, Verdict
from epinsvm.study.analysis.statistics import MIN_DATASETS
from epinsvm.study.labels import (
    KERNELS,
    SELECTIONS,
    count,
    dataset_label,
    points,
    separation,
    series,
    span,
)


def evidence(record: Verdict) -> list[str]:
    parts = _leaks, _leaders, _largest_gain, _limits, _claims, _optimism, _reused
    return [text for part in parts if (text := part(record))]


def _leaks(record: Verdict) -> str:
    leaks = [
        f"In {dataset_label(name)}, {separation(columns)}."
        for name, columns in record.separating.items()
    ]
    return " ".join([*leaks, "If such a column repeats the label, drop it."]) if leaks else ""


def _leaders(record: Verdict) -> str:
    parts = []
    for contest in record.reported:
        means = {model: round(100 * mean, 1) for model, mean in contest.means.items()}
        top = max(means.values())
        best = [model for model, mean in means.items() if mean == top]
        if len(means) > 1 and len(best) == len(means):
            who = "all models"
        else:
            who = series((_with_own_kernel(record, model) for model in best), 3)
        where = f" in the {KERNELS[contest.kernel]} table" if record.reported[1:] else ""
        control = f"; {record.labels[contest.control]} has {means[contest.control]:.1f}%"
        parts.append(f"{top:.1f}%{where}, for {who}{'' if contest.control in best else control}")
    nouns = {"dataset": "data set", "noise": "noise level", "repeat": "split"}
    sizes = {key: count(record.size[key], noun) for key, noun in nouns.items()}
    if record.size["noise_kind"] > 1:
        sizes["noise"] += f" of {record.size['noise_kind']} kinds"
    if record.size["noise"] == record.size["noise_kind"] == 1:
        del sizes["noise"]
    tuning = f"{SELECTIONS[record.selection]} parameters"
    return (
        f"Over {series(sizes.values())}, with {tuning}, the highest mean {record.measure} is "
        f"{'. It is '.join(parts)}."
    )


def _with_own_kernel(record: Verdict, model: str) -> str:
    outsider = record.reported[1:] and model in record.kernel_free
    return record.labels[model] + (" (not with that kernel)" if outsider else "")


def _largest_gain(record: Verdict) -> str:
    """A test that finds nothing proves no equality, and the interval says what is left open."""

    def clause(record: Verdict, contest: Standing) -> str:
        rows = [row for row in contest.comparisons if row.rival == contest.control]
        if record.about_paper:
            rows = [row for row in rows if row.model in record.readings]
        best = max(rows, key=lambda row: row.estimate, default=None)
        if not (best and best.interval):
            return ""
        model, control = record.labels[best.model], record.labels[best.rival]
        size = f"{points(best.estimate)} points (interval {span(best.interval)})"
        if rows[1:]:
            return f"the best typical difference from {control} is {size}, for {model}"
        return f"the typical difference of {model} from {control} is {size}"

    return by_kernel(record, clause) if record.size["dataset"] >= MIN_DATASETS else ""


def _limits(record: Verdict) -> str:
    rows = [row for contest in record.reported for row in contest.comparisons]
    if rows and record.size["dataset"] < MIN_DATASETS:
        these = "this data set" if record.size["dataset"] == 1 else "these data sets"
        return (
            f"The result is about {these} only: a verdict on other data takes at least "
            f"{MIN_DATASETS} sets. The splits share rows, so tests and intervals are approximate."
        )
    if unreachable := sum(row.verdict == UNREACHABLE for row in rows):
        return (
            f"In {unreachable} of {count(len(rows), 'comparison')}, the two models differ on too "
            "few data sets: even a win on each of them would not be significant."
        )
    return ""


def _held(record: Verdict, selection: str) -> str:
    parts = []
    for reading in record.readings:
        verdicts = [
            outcome.verdict
            for claim in record.claims
            for outcome in claim.outcomes
            if (outcome.reading, outcome.selection) == (reading, selection)
        ]
        tested = len(verdicts) - verdicts.count("not tested")
        parts.append(f"{record.labels[reading]} meets {verdicts.count('holds')} of {tested}")
    return series(parts)


def _claims(record: Verdict) -> str:
    if not record.about_paper or record.size["dataset"] < MIN_DATASETS:
        return ""
    held, tuned = _held(record, record.selection), _held(record, "test")
    text = f"Of the paper's claims that this run can test, {held}."
    if tuned != held:
        text += f" If tuned on the test rows, {tuned}."
    return text


def _optimism(record: Verdict) -> str:
    if not (gains := [100 * row.gain for row in record.inflation]):
        return ""
    reach = " to ".join(dict.fromkeys(f"{pick(gains):.1f}" for pick in (min, max)))
    text = f"Tuning on the test rows adds {reach} points to a model's mean {record.measure}."
    if flattered := _ahead(record, "test") - _ahead(record, record.selection):
        names = [label for model, label in record.labels.items() if model in dict(flattered)]
        control = record.labels[record.control]
        text += f" It would make {series(names, 4)} look significantly better than {control}."
    return text


def _ahead(record: Verdict, selection: str) -> set[tuple[str, str]]:
    """Each model that beats the control over all data sets, with the table's kernel."""
    return {
        (row.model, contest.kernel)
        for contest in record.contests
        for row in contest.comparisons
        if (contest.selection, row.rival, row.verdict) == (selection, record.control, BETTER)
        and not row.dataset
    }


def _reused(record: Verdict) -> str:
    if not (models := [model for each in record.reused for model in each.models]):
        return ""
    whole = all(each.runs == each.of for each in record.reused)
    fresh = [record.labels[model] for model in record.models if model not in models]
    text = f"{'The' if whole else 'Some'} runs of {count(len(models), 'model')} are published ones"
    if whole and fresh:
        return f"{text}; only {series(fresh, 4)} {'were' if fresh[1:] else 'was'} fitted here."
    return f"{text}, and were not fitted here."
