"""Fit many (C, loss) settings on one kernel matrix, each starting from its neighbour."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.estimators.identity import Setting, identity
from epinsvm.losses.base import Fit, Loss, slope_limit
from epinsvm.losses.hard_margin import hard_margin
from epinsvm.losses.shape import Shape, shape_of
from epinsvm.losses.starts import Starts, rescaled
from epinsvm.solvers.dual import Dual, Solution, Stops

_SWEEP_FROM = 4  # With fewer slopes, SMO crosses the gaps faster than pivots do.


class Solver(Protocol):
    tol: float

    def solve(self, dual: Dual, start: Solution | None = None) -> Solution: ...
    def sweep(self, first: Dual, last: Dual, stops: Stops) -> bool: ...
    def outputs(self, beta: Floats) -> Floats: ...


class _Leg(NamedTuple):
    """Settings that differ in their slope alone, by ascending slope."""

    C: float
    loss: Loss  # One of theirs.
    places: Indices
    slopes: Floats


class Route:
    """Distinct settings, grouped so that each can start from its neighbour."""

    def __init__(self, settings: Sequence[Setting]) -> None:
        self.settings = settings

    def __len__(self) -> int:
        return len(self.settings)

    @cached_property
    def series(self) -> list[list[_Leg]]:
        """For each form of loss, its legs by ascending C."""
        forms: dict[Hashable, dict[float, list[tuple[float, int]]]] = {}
        for place, (C, loss) in enumerate(self.settings):
            kind: type = type(loss)
            form = kind, identity(vars(loss) | {"slope": None})
            forms.setdefault(form, {}).setdefault(C, []).append((loss.slope, place))
        return [[self._leg(legs[C]) for C in sorted(legs)] for legs in forms.values()]

    @cached_property
    def slope_ratios(self) -> Floats:
        """Each setting's slope as a share of its cap, if it is negative."""
        losses = (loss for _, loss in self.settings)
        return np.array(
            [0 if each.is_formula else min(each.slope, 0) / each.cap for each in losses]
        )

    @cached_property
    def has_formula(self) -> bool:
        return any(loss.is_formula for _, loss in self.settings)

    @cached_property
    def shapes(self) -> list[Shape | None]:
        """Of each setting's formula. One is examined once, for all C and all sets of rows."""
        keys = [Setting(0, loss).identity for _, loss in self.settings]
        losses = {key: loss for key, (_, loss) in zip(keys, self.settings, strict=True)}
        found = {key: shape_of(loss) for key, loss in losses.items() if loss.is_formula}
        return [found.get(key) for key in keys]

    @cached_property
    def largest_C(self) -> float:
        return max(C for C, _ in self.settings)

    def _leg(self, points: list[tuple[float, int]]) -> _Leg:
        slopes, places = zip(*sorted(points), strict=True)
        C, loss = self.settings[places[0]]
        return _Leg(C, loss, np.array(places), np.array(slopes))


class PathFit(NamedTuple):
    """A row for each setting. An unbounded one has β = 0.

    Points passed in a sweep, or scaled from another, have no objective, gap or iterations.
    """

    beta: Floats
    intercept: Floats
    objective: Floats
    dual_gap: Floats
    stationarity: Floats
    iterations: Indices
    converged: Mask
    planes: dict[int, Floats]  # w, where the solver has a more exact one than Xᵀβ.


def fit_path(solver: Solver, y: Floats, weights: Floats, route: Route) -> PathFit:
    """Fit every setting of the route to labels ±1 with positive weights."""
    walk = _Walk(solver, y, weights, route)
    for series in route.series:
        # The first C is a guess at the largest one from which the smaller ones follow by scaling.
        costs = [leg.C for leg in series]
        first = max(bisect_right(costs, walk.scalable_C(series)) - 1, 0)
        for place in range(first, -1, -1):
            walk.visit(series[place])
            if place and walk.scale_down(series[place], series[:place]):
                break
        for leg in series[first + 1 :]:
            walk.visit(leg)
    return walk.path


class _Walk:
    def __init__(self, solver: Solver, y: Floats, weights: Floats, route: Route) -> None:
        self.solver, self.y, self.weights, self.route = solver, y, weights, route
        size = len(route)
        self.path = PathFit(
            beta=np.zeros((size, len(y))),
            intercept=np.zeros(size),
            objective=np.full(size, np.nan),
            dual_gap=np.full(size, np.nan),
            stationarity=np.full(size, np.nan),
            iterations=np.zeros(size, int),
            converged=np.ones(size, bool),
            planes={},
        )
        self._limit = slope_limit(y, weights)
        self._last: tuple[float, Fit] | None = None  # With its C.
        self._starts = Starts(solver, y, weights, searching=size > 1)
        self._upwards = False

    def visit(self, leg: _Leg) -> None:
        """Each leg runs the other way from the last, so that it starts where that one ended."""
        self._upwards = not self._upwards
        order = np.flatnonzero(self._bounded(leg))[:: 1 if self._upwards else -1]
        places, slopes = leg.places[order], leg.slopes[order]
        if leg.loss.is_pinball and len(places) >= _SWEEP_FROM and leg.C < np.inf:
            ends = (self.route.settings[places[end]].loss for end in (0, -1))
            first, last = (loss.dual(self.y, leg.C * self.weights) for loss in ends)
            shares = (slopes - slopes[0]) / (slopes[-1] - slopes[0])
            if self.solver.sweep(first, last, Stops(shares, places, *self.path[:2])):
                return
        for place in places:
            self._solve(place)

    def scalable_C(self, series: list[_Leg]) -> float:
        """About where the lighter class first reaches its margin, with all of it at its cap."""
        if len(series) < 3 or not series[0].loss.is_pinball:
            return 0.0
        y, weights = self.y, self.weights
        totals = np.where(y > 0, weights @ (y > 0), weights @ (y < 0))
        outputs = self.solver.outputs(y * weights * totals.min() / totals * series[0].loss.cap)
        return float(2 / (np.ptp(outputs) + 1e-300))

    def scale_down(self, solved: _Leg, smaller: list[_Leg]) -> bool:
        """While all rows of one class are at their cap, a smaller C only scales β.

        The other class keeps its place relative to its margin, so b follows too.
        """
        path, bounded = self.path, self._bounded(solved)
        places = solved.places[bounded]
        if not all(np.array_equal(leg.slopes, solved.slopes) for leg in smaller):
            return False
        beta, caps = path.beta[places], solved.C * solved.loss.cap * self.weights
        short = self.y * beta < caps * (1 - 1e-12)
        has_slack = [short[:, self.y == label].any(axis=1) for label in (-1, 1)]
        if (has_slack[0] & has_slack[1]).any() or not path.converged[places].all():
            return False
        margin = has_slack[1] * 1.0 - has_slack[0]
        for leg in smaller:
            ratio, targets = leg.C / solved.C, leg.places[bounded]
            path.beta[targets] = ratio * beta
            path.intercept[targets] = margin + ratio * (path.intercept[places] - margin)
            for place, target in zip(places, targets, strict=True) if path.planes else ():
                if place in path.planes:
                    path.planes[target] = ratio * path.planes[place]
        return True

    def _bounded(self, leg: _Leg) -> Mask:
        return np.asarray(self.route.slope_ratios[leg.places] > self._limit)

    def _solve(self, place: int) -> None:
        (C, loss), path = self.route.settings[place], self.path
        if C == np.inf:
            fit = hard_margin(loss, self.solver.solve, self.y, self.weights)
        else:
            before, last = self._last or (C, None)
            if loss.is_formula and (shape := self.route.shapes[place]):
                # The rounding errors of a larger C's β could pass for a lower objective.
                neighbour = last if before <= C else None
                fit = self._starts.minimise(loss, shape, C, neighbour)
            else:
                start = rescaled(last.solution, C / before, self.y) if last else None
                fit = loss.minimise(self.solver.solve, self.y, C * self.weights, start)
            self._last = (C, fit) if fit.solution.converged else None
        path.stationarity[place] = fit.stationarity
        solution = fit.solution
        path.beta[place], path.intercept[place] = solution.beta, fit.intercept
        path.objective[place], path.dual_gap[place] = fit.objective, fit.dual_gap
        path.iterations[place], path.converged[place] = solution.iterations, solution.converged
        if solution.plane:
            path.planes[place] = solution.plane.w
