"""The step that checks the data sets together, before anything is fitted."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from epinsvm.splits import held_out_counts
from epinsvm.study.data.summary import Summaries, Summary
from epinsvm.study.errors import StudyError

_LEAST_GROUPS = 3  # Of a class: one to test on, and two to cross-validate between.


def run(summaries: list[Path], checked: Path, test_size: float, folds: int) -> None:
    datasets = [Summary.read(path) for path in summaries]
    faults = [
        f"{each.where}: {fault}"
        for each in datasets
        if (fault := _why_unsplittable(each, test_size, folds))
    ]
    if faults := [*faults, *_repeats(datasets)]:
        raise StudyError("\n".join(faults))
    Summaries(datasets=datasets).write(checked)


def _why_unsplittable(data: Summary, test_size: float, folds: int) -> str | None:
    counts = np.array(data.counts)
    left = counts - (data.test_counts or held_out_counts(counts, test_size))
    # Of many classes, some may be rare. With only two large ones, the rest may be mistyped labels.
    needed = min(len(counts), 3)
    if (left >= folds).sum() < needed:
        listing = ", ".join(f"{name!r} ({n:,})" for name, n in zip(data.classes, left, strict=True))
        merge = " or merge classes with positive," if len(counts) > 2 else ""
        return (
            f"the training rows of its classes are {listing}: too few for {folds} folds. "
            f"Add rows,{merge} or lower folds or test_size."
        )
    if data.group_counts and sum(n >= _LEAST_GROUPS for n in data.group_counts) < needed:
        return (
            f"its classes occur in {', '.join(map(str, data.group_counts))} groups, and a split "
            f"that keeps groups whole needs {_LEAST_GROUPS} of each. Name a finer group."
        )
    return None


def _repeats(datasets: list[Summary]) -> Iterator[str]:
    names = defaultdict(list)
    for each in datasets:
        names[each.fingerprint].append(repr(each.name))
    for same in names.values():
        if len(same) > 1:
            yield (
                f"the data sets {', '.join(same)} have the same rows and classes, and the "
                "statistics would count them as separate evidence. Keep one."
            )
