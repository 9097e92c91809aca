"""`GridSearchCV` for our estimators, along warm-started paths."""

import time
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, nullcontext
from threading import Event
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, ParameterGrid, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.validation import column_or_1d
from tqdm import tqdm

from epinsvm.arrays import Floats, Indices
from epinsvm.estimators.base import MarginSVC
from epinsvm.estimators.candidates import Family, Fold, families, variant
from epinsvm.search.scoring import Rows, Scorer
from epinsvm.solvers.stopping import drain_until
from epinsvm.solvers.threads import borrowed_blas_threads

Params = dict[str, Any]


class _Branch(NamedTuple):
    """Candidates that share the pipeline steps before the classifier, if there are any."""

    estimator: Any
    families: list[Family]


class _Split(NamedTuple):
    number: int
    parts: dict[str, Rows]
    fold: Fold
    pipeline: Pipeline | None  # With its earlier steps fitted.


class PathSearchCV(GridSearchCV):
    """`GridSearchCV` with one kernel matrix for each fold and γ, and warm starts along C and τ.

    The parameters and results are `GridSearchCV`'s. The estimator is one of this package's, or a
    `Pipeline` that ends in one. A candidate that is unbounded on some fold scores NaN, is marked
    in `cv_results_["unbounded"]`, and is never chosen; any other error in a fit is raised.
    `n_jobs` counts threads, and `verbose` shows a progress bar.
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Score every candidate on every split, and refit the best. Takes `groups` and weights."""
        prefix = f"{self.estimator.steps[-1][0]}__" if isinstance(self.estimator, Pipeline) else ""
        candidates = list(ParameterGrid(self.param_grid))
        branches = _branches(self.estimator, candidates, prefix)
        scorers = self._scorers()
        X, y, groups = indexable(X, y, params.pop("groups", None))
        if unknown := set(params) - {f"{prefix}sample_weight"}:
            raise ValueError(f"fit takes groups and {prefix}sample_weight, not {sorted(unknown)}.")
        data = Rows(X, column_or_1d(y, warn=True), params.get(f"{prefix}sample_weight"))
        splits = list(check_cv(self.cv, data.y, classifier=True).split(X, data.y, groups))
        self.n_splits_ = len(splits)
        tasks = (
            self._evaluate(split, family, scorers)
            for branch in branches
            for number, rows in enumerate(splits)
            for split in [_split(number, branch.estimator, data, *rows)]
            for family in branch.families
        )
        self.cv_results_ = _results(candidates, self._gather(tasks, len(candidates)))
        if self.refit or not self.multimetric_:
            self._choose(candidates)
        if self.refit:
            started = time.perf_counter()
            self.best_estimator_ = _with(self.estimator, self.best_params_).fit(X, y, **params)
            self.refit_time_ = time.perf_counter() - started
            if hasattr(self.best_estimator_, "feature_names_in_"):
                self.feature_names_in_ = self.best_estimator_.feature_names_in_
        return self

    def _scorers(self) -> dict[str, Scorer]:
        self.multimetric_ = isinstance(self.scoring, (list, tuple, set, dict))
        named = {"score": self.scoring}
        if self.multimetric_:
            named = self.scoring if isinstance(self.scoring, dict) else {s: s for s in self.scoring}
            if not (self.refit is False or callable(self.refit) or self.refit in named):
                raise ValueError(f"With several scores, refit is False or one of {list(named)}.")
        scorers = {key: Scorer(self.estimator, scoring) for key, scoring in named.items()}
        plain = {key: scorer.function for key, scorer in scorers.items()}
        self.scorer_ = plain if self.multimetric_ else plain["score"]
        return scorers

    def _evaluate(
        self, split: _Split, family: Family, scorers: Mapping[str, Scorer]
    ) -> Iterator[tuple[int, Indices, dict[str, Any]]]:
        started = time.perf_counter()
        for batch in family.fit(split.fold):
            fitted, values = time.perf_counter(), {"test": batch.pair_values}
            if self.return_train_score:
                values["train"] = batch.models.pair_values(batch.models.training.X)
            measured: dict[str, Any] = {"unbounded": batch.models.unbounded[batch.places]}
            for part, rows in ((part, split.parts[part]) for part in values):
                for key, scorer in scorers.items():
                    for name, scores in scorer(batch, split.pipeline, rows, values[part]).items():
                        measured[f"{part}_{name or key}"] = scores
            measured["fit_time"] = (fitted - started) / len(batch.candidates)
            started = time.perf_counter()
            measured["score_time"] = (started - fitted) / len(batch.candidates)
            yield split.number, batch.candidates, measured

    def _gather(self, tasks: Iterator[Any], size: int) -> dict[str, Floats]:
        """Run the tasks. Returns a table of candidates by splits for each quantity measured."""
        tables: dict[str, Floats] = defaultdict(lambda: np.full((size, self.n_splits_), np.nan))
        with (
            borrowed_blas_threads() if effective_n_jobs(self.n_jobs) > 1 else nullcontext(),
            tqdm(total=size * self.n_splits_, unit="fit", disable=not self.verbose) as progress,
            ExitStack() as on_exit,
        ):
            stop = Event()
            on_exit.callback(stop.set)
            pool = Parallel(
                self.n_jobs,
                require="sharedmem",
                return_as="generator",
                batch_size=1,
                pre_dispatch=self.pre_dispatch,
            )
            for batches in pool(delayed(drain_until)(stop, task) for task in tasks):
                for split, candidates, measured in batches:
                    for name, values in measured.items():
                        tables[name][candidates, split] = values
                    progress.update(len(candidates))
        return tables

    def _choose(self, candidates: list[Params]) -> None:
        results = self.cv_results_
        if results["unbounded"].all():
            raise ValueError(
                'Every candidate is unbounded. Raise tau, or use class_weight="balanced".'
            )
        if callable(self.refit):
            self.best_index_ = self.refit(results)
        else:
            key = "score" if "mean_test_score" in results else self.refit
            if f"mean_test_{key}" not in results:
                raise ValueError("With a scorer that returns several scores, refit must name one.")
            means = results[f"mean_test_{key}"]
            if np.isnan(means[~results["unbounded"]]).any():
                warnings.warn("Some test scores are NaN; those candidates rank last.", stacklevel=3)
            ranks = np.where(results["unbounded"], np.inf, results[f"rank_test_{key}"])
            self.best_index_ = int(ranks.argmin())
            self.best_score_ = float(means[self.best_index_])
        self.best_params_ = candidates[self.best_index_]


def _with(estimator: Any, params: Params) -> Any:
    return clone(estimator).set_params(**clone(params, safe=False))


def _branches(estimator: Any, candidates: list[Params], prefix: str) -> list[_Branch]:
    groups: dict[object, dict[int, Params]] = defaultdict(dict)
    for number, params in enumerate(candidates):
        outer = [(name, id(value)) for name, value in params.items() if not name.startswith(prefix)]
        groups[tuple(params), *outer][number] = params
    branches = []
    for group in groups.values():
        whole = _with(estimator, next(iter(group.values())))  # This also refuses unknown names.
        last = whole[-1] if prefix else whole
        if not isinstance(last, MarginSVC):
            raise TypeError(
                f"PathSearchCV tunes epinsvm's estimators, not {type(last).__name__}. "
                "Use GridSearchCV, or PinSVC(tau=0) in place of SVC."
            )
        members = {
            number: variant(last, _inner(params, prefix)) for number, params in group.items()
        }
        branches.append(_Branch(whole, families(members)))
    return branches


def _inner(params: Params, prefix: str) -> Params:
    return {name[len(prefix) :]: value for name, value in params.items() if name.startswith(prefix)}


def _split(number: int, estimator: Any, data: Rows, train: Indices, test: Indices) -> _Split:
    def take(rows: Indices) -> Rows:
        X, weights = _safe_indexing(data.X, rows), data.sample_weight
        if get_tags(estimator).input_tags.pairwise:
            X = _safe_indexing(np.asarray(X), train, axis=1)
        return Rows(X, data.y[rows], None if weights is None else np.asarray(weights)[rows])

    parts = {"train": take(train), "test": take(test)}
    (X, y, weights), held_out = parts["train"], parts["test"].X
    pipeline = clone(estimator) if isinstance(estimator, Pipeline) else None
    if pipeline is not None and len(pipeline) > 1:
        head = pipeline[:-1]
        X, held_out = head.fit_transform(X, y), head.transform(held_out)
        pipeline.steps[:-1] = head.steps
    return _Split(number, parts, Fold(X, y, weights, held_out), pipeline)


def _results(candidates: list[Params], tables: Mapping[str, Floats]) -> dict[str, Any]:
    """`cv_results_`, laid out as `GridSearchCV` does."""
    results: dict[str, Any] = {"params": candidates}
    for name in sorted({name for params in candidates for name in params}):
        filler = next(params[name] for params in candidates if name in params)
        values = [params.get(name, filler) for params in candidates]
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
