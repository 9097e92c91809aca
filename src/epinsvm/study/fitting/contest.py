"""One match on one split: score every candidate, choose each model's best, and fit it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices
from epinsvm.estimators.batches import variant
from epinsvm.estimators.candidates import Candidates
from epinsvm.losses.base import Loss
from epinsvm.metrics import METRICS, metric_named
from epinsvm.search.choice import first_best
from epinsvm.search.scoring import batch_scores
from epinsvm.splits import seed_for
from epinsvm.study.data.prepare import Cell, Split
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.certify import final_fit
from epinsvm.study.fitting.contestants import Candidate, base_estimator, candidates
from epinsvm.study.fitting.records import Match, Outcome, Profile, Result, Run
from epinsvm.study.fitting.stopwatch import Stopwatch

# Rows that lie exactly on the boundary need a near-exact solution. Up to this size the solver
# pivots to one anyway; beyond it, the cost would be out of all proportion to a few such rows.
_EXACT_ROWS = 4000
_LOOSE_TOL = 1e-3
_CACHE_MB = 400


class _Scores(NamedTuple):
    """Of each candidate. `cv` never sees the test rows."""

    cv: Floats  # By the metric that tunes.
    test: Floats
    cv_accuracy: Floats
    test_accuracy: Floats

    def best(self, selection: str, numbers: Indices) -> int | None:
        """Candidates are in the order that breaks ties."""
        bounded = ~np.isnan(self.test_accuracy[numbers])
        if selection == "cv":  # It needs a model on every fold too.
            bounded &= ~np.isnan(self.cv_accuracy[numbers])
        place = first_best(getattr(self, selection)[numbers], bounded)
        return None if place is None else int(numbers[place])


class Contest:
    """The candidates of a match, for the cells of one data set."""

    def __init__(self, match: Match, cell: Cell, training_rows: int) -> None:
        self.match, self.entries = match, list[Candidate]()
        self.numbers: dict[str, Indices] = {}
        self.metrics = {"score": metric_named(match.scoring, match.beta)}
        if match.scoring != "accuracy":
            self.metrics["accuracy"] = METRICS["accuracy"]
        tol = 1e-8 if training_rows <= _EXACT_ROWS else _LOOSE_TOL
        searched = []
        for contestant in match.contestants:
            solving = {"solver": match.solver, "tol": tol, "cache_size": _CACHE_MB}
            solving["break_ties"] = True  # So that predictions agree with decision values.
            estimator = base_estimator(contestant, **solving if contestant.margin else {})
            if estimator.get_params().get("random_state", 0) is None:
                estimator.set_params(random_state=seed_for(cell.seed, cell.dataset))
            own = candidates(contestant, estimator, match.grid, match.kernel)
            self.numbers[contestant.name] = len(self.entries) + np.arange(len(own))
            self.entries += own
            loose = contestant.margin and "tol" not in {*contestant.params, *contestant.grid}
            searched += [_for_search(each.estimator) if loose else each.estimator for each in own]
        self.candidates = Candidates(searched)
        margins = [each.name for each in match.contestants if each.margin]
        self._by_tau = {model: self._grouped(model, "tau") for model in margins}
        self._by_point = {model: self._grouped(model, "C", "tau") for model in margins}
        self._by_value = {model: self._searched(model) for model in self.numbers}

    def play(self, cell: Cell, split: Split) -> Result:
        watch = Stopwatch()
        if self.match.contestants[0].tunes_itself:
            scores = _Scores(*np.full((4, 1), np.nan))
        else:
            with _naming(", ".join(self.numbers)), watch:
                scores = self._scores(split)
        return Result(
            cell=cell,
            kernel=self.match.kernel,
            n_classes=split.n_classes,
            labels=split.codes(split.y_test).tolist(),
            runs=list(self._runs(scores, split)),
            curves=[
                _profile(model, selection, ["tau"], groups, scores)
                for model, groups in self._by_tau.items()
                for selection in ("cv", "test")
                if groups
            ],
            surfaces=[
                _profile(model, "cv", ["C", "tau"], groups, scores)
                for model, groups in self._by_point.items()
                if groups
            ],
            sensitivities=[
                _profile(model, "cv", [parameter], groups, scores)
                for model, parameters in self._by_value.items()
                for parameter, groups in parameters.items()
            ],
            search_seconds=watch.seconds,
            searched_together=len(self.numbers),
        )

    def _scores(self, split: Split) -> _Scores:
        X, y = split.X_train, split.y_train
        held = [split.fold == fold for fold in np.unique(split.fold)]
        if self.metrics["score"].of_values:  # A fold of one class has no curve.
            held = [rows for rows in held if len(np.unique(y[rows])) > 1]
            if not held:
                raise StudyError(
                    f"{self.match.scoring} needs two classes in a fold. Use fewer folds."
                )
        folds = [self._scored(X[~rows], y[~rows], X[rows], y[rows]) for rows in held]
        test = self._scored(X, y, split.X_test, split.y_test)
        # Rounding makes equal scores equal, whatever the order of their terms.
        cv = np.mean(folds, axis=0).round(12)
        return _Scores(cv[0], test[0].round(12), cv[-1], test[-1])

    def _scored(self, X: Floats, y: Floats, X_held: Floats, y_held: Floats) -> Floats:
        """A row for each metric: the first is the one that tunes, and the last is accuracy."""
        scores = np.empty((len(self.metrics), len(self.candidates)))
        for batch in self.candidates.fit(X, y):
            found = batch_scores(batch, self.metrics, X_held, y_held)
            scores[:, batch.candidates] = list(found.values())
        return scores

    def _runs(self, scores: _Scores, split: Split) -> Iterator[Run]:
        outcomes: dict[int, Outcome] = {}
        for contestant in self.match.contestants:
            for selection in ("cv", "test"):
                numbers = self.numbers[contestant.name]
                number = 0 if contestant.tunes_itself else scores.best(selection, numbers)
                with _naming(contestant.name):
                    if number is None:
                        raise StudyError(
                            "every candidate is unbounded. Add a larger tau to the grid."
                        )
                    params, estimator = self.entries[number]
                    if (problem := self.candidates.problems[number]) not in outcomes:
                        outcomes[problem] = final_fit(estimator, split, contestant.margin)
                yield Run(
                    model=contestant.name,
                    selection=selection,
                    params=params,
                    cv_score=scores.cv[number],
                    cv_accuracy=scores.cv_accuracy[number],
                    search_accuracy=scores.test_accuracy[number],
                    outcome=outcomes[problem],
                )

    def _grouped(self, model: str, *keys: str) -> dict[tuple[float, ...], Indices]:
        groups = defaultdict(list)
        for number in self.numbers[model]:
            params = self.entries[number].params
            if all(key in params for key in keys):
                groups[tuple(params[key] for key in keys)].append(number)
        return {point: np.array(numbers) for point, numbers in sorted(groups.items())}

    def _searched(self, model: str) -> dict[str, dict[tuple[str], Indices]]:
        """For each parameter with several values, the candidates at each of them."""
        contestant = next(each for each in self.match.contestants if each.name == model)
        found = {}
        for key, values in (self.match.grid | contestant.grid).items():
            groups: dict[str, list[int]] = {repr(value): [] for value in values}
            for number in self.numbers[model]:
                if key in (params := self.entries[number].params):
                    groups[repr(params[key])].append(number)
            points = {
                (json.dumps(x),): np.array(groups[repr(x)]) for x in values if groups[repr(x)]
            }
            if len(points) > 1:
                found[key] = points
        return found


def _for_search(estimator: Any) -> Any:
    """Formulas and twin models have no path of exact pivots, so only their final fit is tight."""
    if estimator.loss().is_formula or estimator._kind() is not Loss:
        return variant(estimator, {"tol": _LOOSE_TOL})
    return estimator


def _profile(
    model: str,
    selection: str,
    axes: list[str],
    groups: Mapping[Any, Indices],
    scores: _Scores,
) -> Profile:
    chosen = [scores.best(selection, numbers) for numbers in groups.values()]
    return Profile(
        model=model,
        selection=selection,
        points={axis: [point[place] for point in groups] for place, axis in enumerate(axes)},
        accuracy=[np.nan if number is None else scores.test_accuracy[number] for number in chosen],
    )


@contextmanager
def _naming(models: str) -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        raise StudyError(f"model {models}: {error}") from error
    except Exception as error:  # A user's classifier can raise anything.
        raise StudyError.unexpected(f"model {models}", error) from error
