"""The step that searches the grid for every model, and fits the chosen ones."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from epinsvm.arrays import Floats, Indices
from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.candidates import Fold, families
from epinsvm.metrics import FROM_COUNTS, Confusion
from epinsvm.study.data.prepare import Split, load_split, seed_for
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.certify import Outcome, final_fit
from epinsvm.study.fitting.contestants import Candidate, base_estimator, candidates

# Rows that lie exactly on the boundary need a near-exact solution. Up to this size the solver
# pivots to one anyway; beyond it, the cost would be out of all proportion to a few such rows.
_EXACT_ROWS = 4000
_CACHE_MB = 400

Record = dict[str, Any]


class Contest:
    """Every model's candidates for one kernel. Each distinct problem is solved once for all."""

    def __init__(self, entries: Mapping[str, list[Candidate]]) -> None:
        self.candidates = [candidate for entry in entries.values() for candidate in entry]
        ends = np.cumsum([len(entry) for entry in entries.values()])
        self.numbers = dict(zip(entries, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))
        everyone = dict(enumerate(candidate.estimator for candidate in self.candidates))
        self.others = {n: each for n, each in everyone.items() if not isinstance(each, MarginSVC)}
        self.families = families({n: each for n, each in everyone.items() if n not in self.others})
        self.by_tau = {model: self._grouped(model, "tau") for model in entries}
        self.by_point = {model: self._grouped(model, "C", "tau") for model in entries}

    def accuracy(self, X: Floats, y: Floats, X_held: Floats, y_held: Floats) -> Floats:
        """Each candidate's accuracy on the held-out rows; NaN where it is unbounded."""
        scores, fold = np.empty(len(self.candidates)), Fold(X, y, None, X_held)
        for family in self.families:
            for batch in family.fit(fold):
                right = ((batch.pair_values[..., 0] > 0) == (y_held > 0)).mean(axis=1)
                scores[batch.candidates] = np.where(batch.models.unbounded, np.nan, right)[
                    batch.places
                ]
        for number, estimator in self.others.items():
            scores[number] = (clone(estimator).fit(X, y).predict(X_held) == y_held).mean()
        return scores

    def scores(self, split: Split) -> dict[str, Floats]:
        """What each selection chooses by. `cv` never sees the test rows."""
        X, y = split.X_train, split.y_train
        held = [split.fold == fold for fold in np.unique(split.fold)]
        folds = [self.accuracy(X[~rows], y[~rows], X[rows], y[rows]) for rows in held]
        # Rounding makes equal means equal, whatever the order of their terms.
        return {
            "cv": np.mean(folds, axis=0).round(12),
            "test": self.accuracy(X, y, split.X_test, split.y_test),
        }

    def _grouped(self, model: str, *keys: str) -> dict[tuple[float, ...], Indices]:
        groups = defaultdict(list)
        for number in self.numbers[model]:
            params, estimator = self.candidates[number]
            if isinstance(estimator, MarginSVC) and all(key in params for key in keys):
                groups[tuple(params[key] for key in keys)].append(number)
        return {key: np.array(numbers) for key, numbers in sorted(groups.items())}


def run(
    inputs: list[Path],
    outputs: list[Path],
    dataset: str,
    noise: float,
    repeats: list[int],
    kernels: list[str],
    models: Sequence[Mapping[str, Any]],
    grid: Mapping[str, Any],
    search_solver: str,
    seed: int,
) -> None:
    tol = 1e-8 if len(load_split(inputs[0], repeats[0]).y_train) <= _EXACT_ROWS else 1e-3
    ours, others = {}, {}
    for model in models:
        estimator = base_estimator(model)
        if isinstance(estimator, MarginSVC):
            estimator.set_params(solver=search_solver, tol=tol, cache_size=_CACHE_MB)
            shared = {key: values for key, values in grid.items() if key not in model["params"]}
            ours[model["name"]] = estimator, model["grid"], shared
            continue
        if estimator.get_params().get("random_state", 0) is None:
            estimator.set_params(random_state=seed_for(seed, dataset))
        others[model["name"]] = candidates(estimator, model["grid"], {}, "")
    # Other classifiers have no kernel of ours: they play once and stand in every kernel's table.
    contests = [
        ([kernel], Contest({name: candidates(*entry, kernel) for name, entry in ours.items()}))
        for kernel in kernels
        if ours
    ]
    contests += [(kernels, Contest(others))] if others else []

    results: dict[str, list[Record]] = {"runs": [], "curves": [], "surfaces": []}
    for repeat in repeats:
        split = load_split(inputs[0], repeat)
        for played_for, contest in contests:
            try:
                records = list(_play(contest, split))
            except (StudyError, MemoryError) as error:
                raise StudyError(
                    f"data set {dataset!r}, noise {noise:g}, repeat {repeat}: {error}"
                ) from error
            for kind, record in records:
                cell = {"dataset": dataset, "noise": noise, "repeat": repeat}
                results[kind] += [cell | {"kernel": kernel} | record for kernel in played_for]
    outputs[0].write_text(json.dumps(results), encoding="utf-8")


def _play(contest: Contest, split: Split) -> Iterator[tuple[str, Record]]:
    scores = contest.scores(split)
    # A candidate that is unbounded on any rows loses to every other; its own accuracy stays NaN.
    usable = {
        key: np.nan_to_num(values + 0 * scores["test"], nan=-1) for key, values in scores.items()
    }
    fitted: dict[object, Outcome] = {}

    def best(selection: str, numbers: Indices) -> int:
        """Candidates are in tie-breaking order, and argmax takes the first."""
        return int(numbers[usable[selection][numbers].argmax()])

    def accuracies(selection: str, groups: Mapping[Any, Indices]) -> list[float]:
        chosen = [best(selection, numbers) for numbers in groups.values()]
        return list(np.where(usable[selection][chosen] < 0, np.nan, scores["test"][chosen]))

    for model, numbers in contest.numbers.items():
        for selection in scores:
            number = best(selection, numbers)
            if usable[selection][number] < 0:
                raise StudyError(
                    f"every candidate of {model} is unbounded. Add a larger value to grid.tau."
                )
            params, estimator = contest.candidates[number]
            problem = (
                (estimator._setting(), params.get("gamma"), estimator.class_weight and number)
                if isinstance(estimator, MarginSVC)
                else number
            )
            if problem not in fitted:
                fitted[problem] = final_fit(estimator, split)
            key = {"model": model, "selection": selection}
            searched = {
                "cv_accuracy": scores["cv"][number],
                "search_accuracy": scores["test"][number],
            }
            yield "runs", key | _run_record(params, fitted[problem], split) | searched
            if taus := contest.by_tau[model]:
                yield (
                    "curves",
                    key
                    | {"tau": [tau for (tau,) in taus], "accuracy": accuracies(selection, taus)},
                )
        if points := contest.by_point[model]:
            C, tau = zip(*points, strict=True)
            yield (
                "surfaces",
                {"model": model, "C": C, "tau": tau, "accuracy": accuracies("cv", points)},
            )


def _run_record(params: Mapping[str, Any], outcome: Outcome, split: Split) -> Record:
    counts = Confusion.of(split.y_test > 0, outcome.predicted)
    rest = {key: value for key, value in params.items() if key not in ("C", "tau", "gamma")}
    return {
        **{key: params.get(key) for key in ("C", "tau", "gamma")},
        "other_params": json.dumps(rest, sort_keys=True) if rest else None,
        **{metric: float(FROM_COUNTS[metric](counts)) for metric in ("accuracy", "f1")},
        **{name: int(count) for name, count in counts._asdict().items()},
        **outcome.evidence,
        "values": outcome.values.tolist(),
        "labels": split.y_test.astype(int).tolist(),
    }
