"""`GridSearchCV` for our estimators, along warm-started paths."""

import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from inspect import signature
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, ParameterGrid, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.validation import column_or_1d
from tqdm import tqdm

from epinsvm.arrays import Floats, Indices
from epinsvm.base import MarginSVC
from epinsvm.grid import Batch, Family, families, variant
from epinsvm.scoring import batch_scores
from epinsvm.threads import borrowed_blas_threads
from epinsvm.training import class_scores


@dataclass(frozen=True)
class _Rows:
    X: Any
    y: Any
    sample_weight: Any

    def take(self, rows: Indices, columns: Indices | None) -> "_Rows":
        X = (
            _safe_indexing(self.X, rows)
            if columns is None
            else np.asarray(self.X)[np.ix_(rows, columns)]
        )
        weights = None if self.sample_weight is None else self.sample_weight[rows]
        return _Rows(X, self.y[rows], weights)


class PathSearchCV(GridSearchCV):
    """`GridSearchCV` with one kernel matrix for each fold and γ, and warm starts along C and τ.

    The parameters and results are `GridSearchCV`'s. The estimator is one of this package's, or a
    `Pipeline` that ends in one. A candidate that is unbounded on some fold scores NaN, is marked
    in `cv_results_["unbounded"]`, and is never chosen. `n_jobs` counts threads, and `verbose`
    shows a progress bar. Any other error in a fit is raised.
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Score every candidate on every split, and refit the best. Takes `groups` and weights."""
        prefix = f"{self.estimator.steps[-1][0]}__" if isinstance(self.estimator, Pipeline) else ""
        candidates = list(ParameterGrid(self.param_grid))
        jobs = self._families(candidates, prefix)
        groups = params.pop("groups", None)
        if unknown := set(params) - {f"{prefix}sample_weight"}:
            raise ValueError(f"fit takes groups and {prefix}sample_weight, not {sorted(unknown)}.")
        weights = params.get(f"{prefix}sample_weight")
        X, y, groups = indexable(X, y, groups)
        data = _Rows(
            X, column_or_1d(y, warn=True), None if weights is None else np.asarray(weights)
        )
        splits = list(check_cv(self.cv, data.y, classifier=True).split(X, data.y, groups))
        self._set_scorers()
        self.n_splits_ = len(splits)
        self.cv_results_ = _results(
            candidates, self._cross_validate(data, splits, jobs, len(candidates))
        )
        self._choose(candidates)
        if self.refit:
            started = time.perf_counter()
            best = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
            self.best_estimator_ = best.fit(X, y, **params)
            self.refit_time_ = time.perf_counter() - started
            if hasattr(best, "feature_names_in_"):
                self.feature_names_in_ = best.feature_names_in_
        return self

    def _families(self, candidates: list[dict[str, Any]], prefix: str) -> list[tuple[Any, Family]]:
        """Each family of candidates, with the pipeline steps that come before it, if any."""
        outer: dict[tuple[tuple[str, int], ...], list[int]] = {}
        for number, params in enumerate(candidates):
            key = tuple(
                (name, id(value)) for name, value in params.items() if not name.startswith(prefix)
            )
            outer.setdefault(key, []).append(number)
        jobs = []
        for numbers in outer.values():
            whole = clone(self.estimator)
            # One candidate of each shape is enough for scikit-learn to refuse unknown names.
            for params in {tuple(candidates[n]): candidates[n] for n in numbers}.values():
                clone(whole).set_params(**clone(params, safe=False))
            first = candidates[numbers[0]]
            whole.set_params(
                **clone({k: v for k, v in first.items() if not k.startswith(prefix)}, safe=False)
            )
            head, last = (whole[:-1], whole[-1]) if prefix else (None, whole)
            if not isinstance(last, MarginSVC):
                raise TypeError(
                    f"PathSearchCV tunes epinsvm's estimators, not {type(last).__name__}. "
                    "Use GridSearchCV, or PinSVC(tau=0) in place of SVC."
                )
            members = {
                n: variant(
                    last,
                    {
                        k.removeprefix(prefix): v
                        for k, v in candidates[n].items()
                        if k.startswith(prefix)
                    },
                )
                for n in numbers
            }
            jobs += [(head, family) for family in families(members)]
        return jobs

    def _set_scorers(self) -> None:
        scoring = self.scoring
        self.multimetric_ = isinstance(scoring, (list, tuple, set, dict))
        if self.multimetric_:
            self._named = scoring if isinstance(scoring, dict) else {name: name for name in scoring}
            if (
                self.refit is not False
                and not callable(self.refit)
                and self.refit not in self._named
            ):
                raise ValueError(
                    f"With several scores, refit must be False or one of {list(self._named)}."
                )
        else:
            self._named = {"score": scoring}
        self._scorers = {
            key: check_scoring(self.estimator, spec) for key, spec in self._named.items()
        }
        self.scorer_ = self._scorers if self.multimetric_ else self._scorers["score"]

    def _cross_validate(
        self, data: _Rows, splits: list[Any], jobs: list[tuple[Any, Family]], size: int
    ) -> dict[str, Floats]:
        """A table of candidates by splits for each quantity measured."""
        tasks = [(number, *job) for number in range(len(splits)) for job in jobs]
        tables: dict[str, Floats] = {}
        threaded = effective_n_jobs(self.n_jobs) > 1
        with (
            borrowed_blas_threads() if threaded else nullcontext(),
            tqdm(total=size * len(splits), unit="fit", disable=not self.verbose) as progress,
        ):
            done = Parallel(self.n_jobs, require="sharedmem", return_as="generator")(
                delayed(list)(self._evaluate(data, *splits[split], head, family))
                for split, head, family in tasks
            )
            for (split, _, _), batches in zip(tasks, done, strict=True):
                for numbers, measured in batches:
                    for name, values in measured.items():
                        tables.setdefault(name, np.full((size, len(splits)), np.nan))[
                            numbers, split
                        ] = values
                    progress.update(len(numbers))
        return tables

    def _evaluate(
        self, data: _Rows, train: Indices, test: Indices, head: Any, family: Family
    ) -> Iterator[tuple[Indices, dict[str, Any]]]:
        started = time.perf_counter()
        columns = (
            train
            if get_tags(family.estimator if head is None else self.estimator).input_tags.pairwise
            else None
        )
        raw = {"test": data.take(test, columns), "train": data.take(train, columns)}
        ready = {part: rows.X for part, rows in raw.items()}
        if head is not None and len(head):
            head = clone(head)
            ready = {
                "train": head.fit_transform(ready["train"], raw["train"].y),
                "test": head.transform(ready["test"]),
            }
        for batch in family.fit(
            ready["train"], raw["train"].y, raw["train"].sample_weight, ready["test"]
        ):
            fitted, values = time.perf_counter(), {"test": batch.pair_values}
            if self.return_train_score:
                values["train"] = batch.models.pair_values(batch.models.training.X)
            measured: dict[str, Any] = {"unbounded": batch.models.unbounded[batch.places]}
            for part, pair_values in values.items():
                for key in self._named:
                    measured[f"{part}_{key}"] = self._score(
                        key, batch, family, head, raw[part], pair_values
                    )
            measured["fit_time"] = (fitted - started) / len(batch.candidates)
            started = time.perf_counter()
            measured["score_time"] = (started - fitted) / len(batch.candidates)
            yield batch.candidates, measured

    def _score(
        self, key: str, batch: Batch, family: Family, head: Any, rows: _Rows, values: Floats
    ) -> Floats:
        """One score for each candidate of a batch."""
        classes, unbounded = batch.models.training.classes, batch.models.unbounded[batch.places]
        # As in GridSearchCV, weights reach the scorer unless they are meant for a pipeline's step.
        weights = (
            {}
            if rows.sample_weight is None or head is not None
            else {"sample_weight": rows.sample_weight}
        )
        if not weights:
            name = self._named[key] or "accuracy"
            scores = batch_scores(name, classes, rows.y, class_scores(values, len(classes)))
            if scores is not None:
                return np.where(unbounded, np.nan, scores[batch.places])
        scorer, scores = self._scorers[key], np.full(len(unbounded), np.nan)
        if weights and not _takes_weights(scorer):
            weights = {}
        for index in np.flatnonzero(~unbounded):
            place = batch.places[index]
            model = variant(batch.estimator, vars(family.members[batch.candidates[index]]))._adopt(
                batch.models, place
            )
            if head is None:
                _remember(model, rows.X, values[place])
            else:
                model = Pipeline([*head.steps, (self.estimator.steps[-1][0], model)])
            scores[index] = scorer(model, rows.X, rows.y, **weights)
        return scores

    def _choose(self, candidates: list[dict[str, Any]]) -> None:
        if self.multimetric_ and not self.refit:
            return
        results = self.cv_results_
        if results["unbounded"].all():
            raise ValueError(
                'Every candidate is unbounded. Raise tau, or use class_weight="balanced".'
            )
        if callable(self.refit):
            self.best_index_ = self.refit(results)
        else:
            key = self.refit if self.multimetric_ else "score"
            means = results[f"mean_test_{key}"]
            if np.isnan(means[~results["unbounded"]]).any():
                warnings.warn("Some test scores are NaN; those candidates rank last.", stacklevel=3)
            ranks = np.where(results["unbounded"], np.inf, results[f"rank_test_{key}"])
            self.best_index_ = int(ranks.argmin())
            self.best_score_ = float(means[self.best_index_])
        self.best_params_ = candidates[self.best_index_]


def _takes_weights(scorer: Any) -> bool:
    accepts = getattr(scorer, "_accept_sample_weight", None)
    return bool(accepts() if accepts else "sample_weight" in signature(scorer).parameters)


def _remember(model: MarginSVC, X: Any, pair_values: Floats) -> None:
    """Let a scorer's call on the held-out rows reuse the values that the path computed."""
    compute = variant(model, {})._pair_values
    vars(model)["_pair_values"] = lambda rows: pair_values if rows is X else compute(rows)


def _results(candidates: list[dict[str, Any]], tables: Mapping[str, Floats]) -> dict[str, Any]:
    """`cv_results_`, laid out as `GridSearchCV` does."""
    results: dict[str, Any] = {"params": candidates}
    for name in sorted({name for params in candidates for name in params}):
        values = [params.get(name) for params in candidates]
        numeric = all(isinstance(value, (int, float, np.number)) for value in values)
        column = np.array(values) if numeric else np.fromiter(values, object, len(values))
        results[f"param_{name}"] = np.ma.masked_array(
            column, [name not in params for params in candidates]
        )
    for name, table in tables.items():
        if name == "unbounded":
            results[name] = table.any(axis=1)
            continue
        if not name.endswith("_time"):
            results |= {f"split{split}_{name}": column for split, column in enumerate(table.T)}
        results[f"mean_{name}"], results[f"std_{name}"] = table.mean(axis=1), table.std(axis=1)
        if name.startswith("test_"):
            shortfall = np.nan_to_num(-results[f"mean_{name}"], nan=np.inf)
            results[f"rank_{name}"] = rankdata(shortfall, method="min").astype(np.int32)
    return results
