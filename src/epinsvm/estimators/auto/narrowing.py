"""The search for a blend: on the whole grid, which on large data is first narrowed on samples."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d

from epinsvm.arrays import Floats, Indices
from epinsvm.estimators.auto.blend import Blend, best_blend
from epinsvm.estimators.auto.members import Member, Sample, whole_grid
from epinsvm.splits import dealt_folds, sampled

_WHOLE_GRID_ROWS, _SHORTLIST_ROWS = 2000, 8000
_SHORTLIST, _FINALISTS = 3, 2
_KERNELS = 4  # A prediction costs one kernel matrix for each.


class Folds:
    """Folds for all rows or for a sample: the user's if there are any, else drawn."""

    def __init__(self, X: Floats, codes: Indices, groups: Any, cv: Any, random_state: Any) -> None:
        self.codes, self.random = codes, check_random_state(random_state)
        self.groups = None if groups is None else column_or_1d(groups)
        check_consistent_length(codes, self.groups)
        if self.groups is not None and len(np.unique(self.groups)) < 2:
            raise ValueError("groups has one group, and cross-validation needs two or more.")
        splitter = check_cv(cv, codes, classifier=True)
        self.count, self.given = (int(cv) if isinstance(cv, Integral) else None), None
        if cv is not None and self.count is None:
            self.given = _fold_numbers(splitter.split(X, codes, groups), len(codes))

    def of(self, rows: Indices, count: int) -> Indices:
        if self.given is not None:
            return self.given[rows]
        groups = None if self.groups is None else self.groups[rows]
        return dealt_folds(self.codes[rows], groups, self.count or count, self.random)


def search(sample: Sample, folds: Folds) -> tuple[list[Member], Blend, Floats]:
    """The blend, its members, and its out-of-fold probabilities for all rows."""
    members, rows = whole_grid(sample.views), len(sample.X)
    if rows > _WHOLE_GRID_ROWS:
        best = _best_on_part(members, _SHORTLIST, sample, folds, _WHOLE_GRID_ROWS, 5)
        members = sorted({each for member in best for each in member.neighbours()})
    if rows > _SHORTLIST_ROWS:
        members = _best_on_part(members, _FINALISTS, sample, folds, _SHORTLIST_ROWS, 3)
    count = 10 if rows <= _WHOLE_GRID_ROWS else 5 if rows <= _SHORTLIST_ROWS else 3
    margins = sample.out_of_fold(members, folds.of(np.arange(rows), count))
    kernels = [member.kernel for member in members]
    places, blend = best_blend(margins, sample.codes, sample.weights, kernels, _KERNELS)
    return [members[place] for place in places], blend, blend.probabilities(margins[places])


def _best_on_part(
    members: list[Member], most: int, sample: Sample, folds: Folds, size: int, count: int
) -> list[Member]:
    rows = np.flatnonzero(sample.weights > 0)
    rows = rows[sampled(sample.codes[rows], min(size, len(rows)), folds.random)]
    part = replace(sample, X=sample.X[rows], codes=sample.codes[rows], weights=sample.weights[rows])
    margins = part.out_of_fold(members, folds.of(rows, count))
    places, _ = best_blend(margins, part.codes, part.weights, members, most)
    # Where a sample shows no pattern, all rows still may.
    return [members[place] for place in places] or [members[len(members) // 2]]


def _fold_numbers(splits: Any, rows: int) -> Indices:
    held = [np.arange(rows)[test] for _, test in splits]
    if len(held) < 2 or not np.array_equal(np.sort(np.concatenate(held)), np.arange(rows)):
        raise ValueError("cv must hold out each row exactly once, in two folds or more.")
    return np.repeat(np.arange(len(held)), list(map(len, held)))[np.concatenate(held).argsort()]
