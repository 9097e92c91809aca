"""The SVMs that may join the blend, and their margins on rows that they did not see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.estimators.auto.views import SMOOTH, STEPPED, Views
from epinsvm.estimators.batches import PathBatch
from epinsvm.estimators.candidates import Candidates
from epinsvm.estimators.pinball import SVC

_COSTS = (0.125, 0.5, 2.0, 8.0, 32.0, 128.0)
_GAMMAS = {SMOOTH: (0.06, 0.25, 1.0, 3.0, 9.0), STEPPED: (0.15, 0.6, 2.0, 6.0)}
_TOL = 0.03  # A blend gains nothing from more.
_EXACT_ROWS, _EXACT_TOL = 100, 1e-10  # Few rows cost nothing to fit exactly.


class Member(NamedTuple):
    view: int
    gamma: float  # Times the mean squared distance between rows.
    C: float

    @property
    def kernel(self) -> tuple[int, float]:
        return self.view, self.gamma

    def neighbours(self) -> list[Member]:
        """Itself, and what more rows may favour: a narrower kernel, or another C."""
        narrower = next((x for x in _GAMMAS[self.view] if x > self.gamma), 3 * self.gamma)
        costs = [C for C in _COSTS if self.C / 4 <= C <= self.C * 4]
        return [self._replace(gamma=narrower), *(self._replace(C=C) for C in costs)]


def whole_grid(views: Views) -> list[Member]:
    used = [SMOOTH, STEPPED] if views.differ else [SMOOTH]
    return [Member(view, *point) for view in used for point in product(_GAMMAS[view], _COSTS)]


@dataclass(frozen=True)
class Sample:
    """Training rows, in the smooth view."""

    views: Views
    X: Floats
    codes: Indices
    weights: Floats
    n_classes: int
    cache_size: float

    def gamma(self, member: Member) -> float:
        return member.gamma / self._mean_squared_distances[member.view]

    def fit(self, members: Sequence[Member], rows: Mask) -> Iterator[tuple[Indices, PathBatch]]:
        """Models of some rows, in batches of one kernel, each with its places in `members`."""
        tol = _EXACT_TOL if len(self.X) <= _EXACT_ROWS else _TOL
        for view, X in enumerate(self._seen):
            places = np.flatnonzero([member.view == view for member in members])
            estimators = [
                SVC(
                    member.C,
                    gamma=self.gamma(member),
                    tol=tol,
                    cache_size=self.cache_size,
                )
                for member in members
                if member.view == view
            ]
            for batch in Candidates(estimators).fit(X[rows], self.codes[rows], self.weights[rows]):
                assert isinstance(batch, PathBatch)
                yield places[batch.candidates], batch

    def out_of_fold(self, members: Sequence[Member], folds: Indices) -> Floats:
        """For each member, row and class, its margin. A class that a fold lacks gets −1."""
        margins = np.full((len(members), len(self.X), self.n_classes), -1.0)
        for fold in np.unique(folds):
            held, rows = np.flatnonzero(folds == fold), (folds != fold) & (self.weights > 0)
            if len(classes := np.unique(self.codes[rows])) < 2:
                margins[:, held[:, None], classes] = 1
                continue
            for places, batch in self.fit(members, rows):
                X = self._seen[members[places[0]].view][held]
                margins[np.ix_(places, held, classes)] = batch.models.expansion.margins(X)[
                    batch.places
                ]
        return margins

    @cached_property
    def _seen(self) -> list[Floats]:
        return [self.views.seen(self.X, view) for view in (SMOOTH, STEPPED)]

    @cached_property
    def _mean_squared_distances(self) -> list[float]:
        shares = self.weights / self.weights.sum()
        return [2 * float((shares @ (X - shares @ X) ** 2).sum()) or 1.0 for X in self._seen]
