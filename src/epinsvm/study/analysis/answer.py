"""The question that a run asks, and its answer in plain words."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from epinsvm.study.analysis.records import (
    BETTER,
    NO_TEST,
    UNREACHABLE,
    WORSE,
    Comparison,
    Standing,
    Verdict,
)
from epinsvm.study.analysis.statistics import MIN_DATASETS
from epinsvm.study.labels import KERNELS, count, dataset_label, series, span

_NAMED = 4  # Longer lists of names are cut short.


def question(record: Verdict) -> str:
    labels, control = record.labels, record.labels[record.control]
    others = [model for model in record.models if model != record.control]
    if not others:
        return f"How well does {control} do?"
    if record.entrants and len(record.models) > 2:
        verb = "do" if record.entrants[1:] else "does"
        return f"How {verb} {_names(record, record.entrants)} compare?"
    if record.about_paper:
        return f"Does Epin-SVM beat {control}?"
    return f"Does {'any model' if others[1:] else labels[others[0]]} beat {control}?"


def answer(record: Verdict) -> str:
    if not record.models[1:]:
        return "With one model, there is nothing to compare."
    if not any(contest.comparisons for contest in record.reported):
        return "No model has a rival in its table, so there is nothing to compare."
    if record.size["dataset"] < MIN_DATASETS:
        sentences = by_kernel(record, _on_few_datasets)
    else:
        sentences = by_kernel(record, _of_entrants if record.entrants else _against_control)
    if record.selection == "test":
        sentences += " The models were tuned on the test rows, which flatters the larger grids."
    return sentences


def by_kernel(record: Verdict, clause: Callable[[Verdict, Standing], str]) -> str:
    """A sentence for each kernel, or one for both if they agree. An empty clause makes none."""
    kernels = defaultdict(list)
    for contest in record.reported:
        if contest.comparisons and (text := clause(record, contest)):
            kernels[text].append(KERNELS[contest.kernel])
    return " ".join(f"{_opening(record, names)}, {text}." for text, names in kernels.items())


def _opening(record: Verdict, kernels: list[str]) -> str:
    if not record.reported[1:]:
        return "In this run"
    if record.kernel_free:  # Such a model does nothing "with a kernel".
        return "In both kernels' tables" if kernels[1:] else f"In the {kernels[0]} table"
    return "With either kernel" if kernels[1:] else f"With the {kernels[0]} kernel"


def _names(record: Verdict, models: Iterable[str]) -> str:
    return series((record.labels[model] for model in models), _NAMED)


def _with(verdict: str, rows: list[Comparison]) -> list[Comparison]:
    """The largest differences come first."""
    return sorted((row for row in rows if row.verdict == verdict), key=lambda x: -abs(x.estimate))


def _against_control(record: Verdict, contest: Standing) -> str:
    control, rows = record.labels[contest.control], contest.comparisons
    nobody = "no model is" if rows[1:] else f"{record.labels[rows[0].model]} is not"
    if record.about_paper and (readings := [row for row in rows if row.model in record.readings]):
        rows, nobody = readings, "Epin-SVM is not"
    if all(row.verdict == UNREACHABLE for row in rows):
        return _too_few(control)
    better, worse = ([row.model for row in _with(side, rows)] for side in (BETTER, WORSE))
    if worse and not rows[1:]:
        return f"{_are(record, worse)} significantly worse than {control}"
    text = f"{_are(record, better) if better else nobody} significantly better than {control}"
    if len(better) == 1 and len(rows) > _NAMED:
        text = f"only {text}"
    if len(worse) > 2:
        return f"{text}, and {len(worse)} of the {len(rows)} compared are significantly worse"
    return f"{text}, and {_are(record, worse)} significantly worse" if worse else text


def _too_few(rival: str) -> str:
    return f"too few data sets differ for any test to show a difference from {rival}"


def _are(record: Verdict, models: list[str]) -> str:
    return f"{_names(record, models)} {'are' if models[1:] else 'is'}"


def _of_entrants(record: Verdict, contest: Standing) -> str:
    entrants = [model for model in contest.ranks if model in record.entrants]
    return ". ".join(_of_entrant(record, contest, model) for model in entrants)


def _place(record: Verdict, contest: Standing, model: str) -> str:
    ranks = list(contest.ranks.values())
    verb = "shares" if ranks.count(contest.ranks[model]) > 1 else "takes"
    place = 1 + ranks.index(contest.ranks[model])
    return f"{record.labels[model]} {verb} place {place} of {len(ranks)}"


def _of_entrant(record: Verdict, contest: Standing, entrant: str) -> str:
    rivals = defaultdict(list)
    for row in sorted(contest.comparisons, key=lambda row: -abs(row.estimate)):
        if row.model == entrant:
            rivals[row.verdict].append(row.rival)
        elif row.rival == entrant:
            rivals[{BETTER: WORSE, WORSE: BETTER}.get(row.verdict, row.verdict)].append(row.model)
    total, control = len(contest.ranks) - 1, record.labels[contest.control]
    text = _place(record, contest, entrant)
    if len(rivals[UNREACHABLE]) == total:
        return f"{text}, but {_too_few('a rival')}"

    def than(side: str) -> str:
        few = len(rivals[side]) < _NAMED
        return (
            (_names(record, rivals[side]) or "no rival") if few else f"{len(rivals[side])} rivals"
        )

    text += f". It is significantly better than {than(BETTER)}, and worse than {than(WORSE)}"
    if entrant == contest.control or total == 1:
        return text
    outcomes = {BETTER: f"It beats {control}", WORSE: f"It loses to {control}"}
    found = [words for side, words in outcomes.items() if contest.control in rivals[side]]
    return f"{text}. {found[0] if found else f'No difference from {control} is shown'}"


def _on_few_datasets(record: Verdict, contest: Standing) -> str:
    rows = contest.comparisons
    if not rows[1:]:
        return _single(record, rows[0])
    places = [_place(record, contest, model) for model in contest.ranks if model in record.entrants]
    return "; ".join(filter(None, [series(places), _against_luck(record, contest)]))


def _against_luck(record: Verdict, contest: Standing) -> str:
    rows = contest.comparisons
    clear = [*_with(BETTER, rows), *_with(WORSE, rows)]
    if all(row.verdict == NO_TEST for row in rows):
        return "the splits give no measure of chance, so no difference can be tested"
    if not clear:
        rival = "a rival" if record.entrants else record.labels[contest.control]
        return f"no difference from {rival} is larger than the luck of the splits could explain"
    found = [
        f"{record.labels[row.model]} is {'ahead of' if row.verdict == BETTER else 'behind'} "
        f"{record.labels[row.rival]} on {dataset_label(row.dataset or '')}"
        for row in clear[: _NAMED - 1]
    ]
    shown = "" if len(found) == len(clear) else "for example, "
    return (
        f"the luck of the splits is unlikely to explain {len(clear)} of "
        f"{count(len(rows), 'difference')}: {shown}{series(found)}"
    )


def _single(record: Verdict, row: Comparison) -> str:
    size, side = f"{abs(100 * row.difference):.2f}", "above" if row.difference > 0 else "below"
    gap = "the same as" if size == "0.00" else f"{size} points {side}"
    text = (
        f"{record.labels[row.model]} scores {gap} {record.labels[row.rival]} "
        f"in {record.measure} on {dataset_label(row.dataset or '')}"
    )
    if row.interval is None:
        return f"{text}. The splits give no measure of chance, so that cannot be tested"
    if size == "0.00":
        return f"{text} (95% interval of the difference {span(row.interval)})"
    luck = "is unlikely to" if row.verdict in (BETTER, WORSE) else "could"
    return f"{text} (95% interval {span(row.interval)}). The luck of the splits {luck} explain that"
