"""`GridSearchCV` along warm-started paths. All but the fitting is scikit-learn's own code."""

import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext
from threading import Event
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone, is_classifier
from sklearn.metrics._scorer import _MultimetricScorer
from sklearn.model_selection import GridSearchCV, ParameterGrid, check_cv
from sklearn.model_selection._validation import (
    _insert_error_scores,
    _warn_or_raise_about_fit_failures,
)
from sklearn.utils import indexable
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import _check_method_params
from tqdm import tqdm

from epinsvm.arrays import Indices
from epinsvm.estimators.batches import variant
from epinsvm.estimators.candidates import Candidates
from epinsvm.estimators.identity import identity
from epinsvm.search.choice import first_best
from epinsvm.search.evaluation import Params, Record, SplitEvaluator, Task
from epinsvm.search.pipelines import last_step
from epinsvm.solvers.stopping import drain_until
from epinsvm.solvers.threads import borrowed_blas_threads


class _Branch(NamedTuple):
    """Candidates that share the pipeline steps before the classifier, if there are any."""

    estimator: Any
    numbers: list[int]  # Their places in the whole grid.
    classifiers: Candidates


class PathSearchCV(GridSearchCV):
    """`GridSearchCV` with one kernel matrix for each fold and γ, and warm starts along C and τ.

    Parameters
    ----------
    estimator : classifier or Pipeline
        Paths are used for this package's estimators, alone or at the end of a pipeline.
        Anything else is fitted one candidate at a time.
    param_grid, scoring, refit, cv, pre_dispatch, error_score, return_train_score
        As in `GridSearchCV`.
    n_jobs : int, default=None
        The number of threads, each with its own `cache_size`.
    verbose : int, default=0
        Above 0, show a progress bar.

    Attributes
    ----------
    cv_results_ : dict
        As in `GridSearchCV`, with the key "unbounded" added. It marks the candidates that have no
        model on some fold. They score NaN there, and are never chosen.
    best_estimator_, best_params_, best_score_, best_index_, scorer_, n_splits_, refit_time_
        As in `GridSearchCV`.
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Score every candidate on every split, and refit the best."""
        self._validate_params()
        scorer, _ = self._get_scorers()
        X, y = indexable(X, y)
        routed = self._get_routed_params_for_fit(_check_method_params(X, params))
        splitter = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        splits = list(splitter.split(X, y, **routed.splitter.split))
        candidates = list(ParameterGrid(self.param_grid))
        if not (splits and candidates):
            raise ValueError("No fits were performed: cv or param_grid is empty.")
        self.n_splits_ = len(splits)
        task = Task(self, X, y, scorer, routed.estimator.fit, routed.scorer.score)
        self._summarise(candidates, self._evaluate(task, candidates, splits))
        self.scorer_ = scorer._scorers if isinstance(scorer, _MultimetricScorer) else scorer
        if self.refit or not self.multimetric_:
            self._choose()
        if self.refit:
            started = time.perf_counter()
            self.best_estimator_ = _with(self.estimator, self.best_params_)
            self.best_estimator_.fit(X, y, **task.fit_params)
            self.refit_time_ = time.perf_counter() - started
            if hasattr(self.best_estimator_, "feature_names_in_"):
                self.feature_names_in_ = self.best_estimator_.feature_names_in_
        return self

    def _evaluate(
        self, task: Task, candidates: list[Params], splits: list[tuple[Indices, Indices]]
    ) -> list[Record]:
        """A record for each candidate and, within it, each split."""
        records: list[Record] = [{}] * (len(candidates) * len(splits))
        with (
            borrowed_blas_threads() if effective_n_jobs(self.n_jobs) > 1 else nullcontext(),
            tqdm(total=len(records), unit="fit", disable=not self.verbose) as progress,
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
            pieces = _pieces(task, candidates, splits)
            for done in pool(delayed(drain_until)(stop, piece) for piece in pieces):
                for place, record in done:
                    records[place] = record
                progress.update(len(done))
        return records

    def _summarise(self, candidates: list[Params], records: list[Record]) -> None:
        unbounded = np.reshape([each["unbounded"] for each in records], (len(candidates), -1))
        if unbounded.any(axis=1).all():
            raise ValueError(
                'Every candidate is unbounded. Raise tau, or use class_weight="balanced".'
            )
        _warn_or_raise_about_fit_failures(records, self.error_score)
        scored = [each for each in records if not each["unbounded"]]
        if callable(self.scoring):
            _insert_error_scores(scored, self.error_score)
        example = scored[0]["test_scores"]
        self.multimetric_ = isinstance(example, dict)
        if self.multimetric_:
            self._check_refit_for_multimetric(example)
        none = dict.fromkeys(example, np.nan) if self.multimetric_ else np.nan
        for place in np.flatnonzero(unbounded):
            records[place] |= {key: none for key in records[place] if key.endswith("_scores")}
        with warnings.catch_warnings():
            if unbounded.any():
                warnings.filterwarnings("ignore", "One or more of the .* scores are non-finite")
            self.cv_results_ = self._format_results(candidates, self.n_splits_, records)
        self.cv_results_["unbounded"] = unbounded.any(axis=1)

    def _choose(self) -> None:
        results = self.cv_results_
        if callable(self.refit):
            self.best_index_ = self._select_best_index(self.refit, None, results)
        else:
            means = results[f"mean_test_{self.refit if self.multimetric_ else 'score'}"]
            self.best_index_ = first_best(means, ~results["unbounded"])
            self.best_score_ = means[self.best_index_]
        self.best_params_ = results["params"][self.best_index_]


def _with(estimator: Any, params: Params) -> Any:
    return clone(estimator).set_params(**clone(params, safe=False))


def _pieces(
    task: Task, candidates: list[Params], splits: list[tuple[Indices, Indices]]
) -> Iterator[Iterator[tuple[int, Record]]]:
    """The work, cut up for threads. Each piece yields records with their places in the list."""

    def placed(work: Any, numbers: list[int], split: int) -> Iterator[tuple[int, Record]]:
        return ((numbers[number] * len(splits) + split, record) for number, record in work)

    for estimator, numbers, classifiers in _branches(task.search.estimator, candidates):
        for split, rows in enumerate(splits):
            evaluator = SplitEvaluator(task, estimator, [candidates[n] for n in numbers], *rows)
            for family in classifiers.families:
                yield placed(evaluator.on_path(family), numbers, split)
            for other in classifiers.others:
                yield placed(evaluator.alone(other), numbers, split)


def _branches(estimator: Any, candidates: list[Params]) -> Iterator[_Branch]:
    prefix = last_step(estimator)[0]
    groups: dict[object, list[int]] = defaultdict(list)
    for number, params in enumerate(candidates):
        inner = _inner(params, prefix)
        own = {prefix + name for name in inner}
        outer = [identity(value) for name, value in params.items() if name not in own]
        # The kernel decides how a split cuts X.
        groups[tuple(params), identity(inner.get("kernel")), *outer].append(number)
    for numbers in groups.values():
        whole = _with(estimator, candidates[numbers[0]])  # This also refuses unknown names.
        own_prefix, last = last_step(whole)
        classifiers = [variant(last, _inner(candidates[n], own_prefix)) for n in numbers]
        yield _Branch(whole, numbers, Candidates(classifiers))


def _inner(params: Params, prefix: str) -> Params:
    """The classifier's own parameters."""
    named = {name[len(prefix) :]: v for name, v in params.items() if name.startswith(prefix)}
    return {name: value for name, value in named.items() if "__" not in name}
