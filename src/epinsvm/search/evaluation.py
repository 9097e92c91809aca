"""Fit and score candidates on one split, into the records that `GridSearchCV` keeps."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.metrics._scorer import _MultimetricScorer
from sklearn.model_selection._validation import _fit_and_score, _score
from sklearn.utils.metaestimators import _safe_split
from sklearn.utils.validation import _check_method_params

from epinsvm.arrays import Indices
from epinsvm.estimators.batches import PathBatch
from epinsvm.estimators.candidates import Family
from epinsvm.search.pipelines import Head, with_last_step
from epinsvm.search.scoring import batch_scores, equivalent_metrics

Params = dict[str, Any]
Record = dict[str, Any]  # As `_fit_and_score` returns it.


class Task(NamedTuple):
    """What stays the same throughout one search."""

    search: Any
    X: Any
    y: Any
    scorer: Any
    fit_params: Params
    score_params: Params


class _Part(NamedTuple):
    X: Any
    y: Any
    score_params: Params
    transformed: Any


@dataclass
class SplitEvaluator:
    """Evaluates candidates that share the pipeline steps before the classifier."""

    task: Task
    estimator: Any
    candidates: list[Params]
    train: Indices
    test: Indices

    def on_path(self, family: Family) -> Iterator[tuple[int, Record]]:
        try:
            records = list(self._on_path(family))
        except Exception:
            if self.task.search.error_score == "raise":
                raise
            # scikit-learn finds out whose error it is, and reports it in its own way.
            records = [each for number in family.candidates for each in self.alone(number)]
        yield from records

    def alone(self, number: int) -> Iterator[tuple[int, Record]]:
        search, X, y, scorer, fit_params, score_params = self.task
        record = _fit_and_score(
            clone(search.estimator),
            X,
            y,
            scorer=scorer,
            train=self.train,
            test=self.test,
            verbose=0,
            parameters=self.candidates[number],
            fit_params=fit_params,
            score_params=score_params,
            return_train_score=search.return_train_score,
            return_times=True,
            error_score=search.error_score,
        )
        yield number, record | {"unbounded": False}

    @cached_property
    def _prepared(self) -> tuple[Head, dict[str, _Part]]:
        search, X, y, _, fit_params, score_params = self.task
        X_train, y_train = _safe_split(self.estimator, X, y, self.train)
        head = Head(
            self.estimator, X_train, y_train, _check_method_params(X, fit_params, self.train)
        )

        def part(rows: Indices) -> _Part:
            X_part, y_part = _safe_split(self.estimator, X, y, rows, self.train)
            params = _check_method_params(X, score_params, rows)
            return _Part(X_part, y_part, params, head.transform(X_part))

        parts = {"test_scores": part(self.test)}
        if search.return_train_score:
            parts["train_scores"] = part(self.train)
        return head, parts

    def _on_path(self, family: Family) -> Iterator[tuple[int, Record]]:
        started = time.perf_counter()
        head, parts = self._prepared
        for batch in family.fit(head.rows):
            fitted, size = time.perf_counter(), len(batch.candidates)
            columns = {name: self._scores(batch, head, part) for name, part in parts.items()}
            columns |= {"unbounded": batch.unbounded.tolist(), "fit_error": [None] * size}
            columns["fit_time"] = [(fitted - started) / size] * size
            started = time.perf_counter()
            columns["score_time"] = [(started - fitted) / size] * size
            for number, *values in zip(batch.candidates.tolist(), *columns.values(), strict=True):
                yield number, dict(zip(columns, values, strict=True))

    def _scores(self, batch: PathBatch, head: Head, part: _Part) -> list[Any]:
        """For each bounded candidate a number, or a dict of them."""
        search, scorer, y = self.task.search, self.task.scorer, np.asarray(part.y)
        weighted = any(value is not None for value in part.score_params.values())
        if not weighted and (metrics := equivalent_metrics(search.scoring, batch.classes, y)):
            scores = batch_scores(batch, metrics, part.transformed, y)
            if not isinstance(scorer, _MultimetricScorer):
                return list(scores["score"].tolist())
            return [
                dict(zip(scores, row, strict=True)) for row in zip(*scores.values(), strict=True)
            ]
        return [
            np.nan
            if unbounded
            else _score(
                with_last_step(head.estimator, batch.fitted_for(index, part.transformed)),
                part.X,
                part.y,
                scorer,
                part.score_params,
                search.error_score,
            )
            for index, unbounded in enumerate(batch.unbounded)
        ]
