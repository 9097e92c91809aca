"""The step that gathers the fits into runs.csv and its companions."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from epinsvm.metrics import METRICS, Confusion
from epinsvm.study.analysis.results import Decisions, write_decisions
from epinsvm.study.config.settings import Config
from epinsvm.study.data.prepare import Cell
from epinsvm.study.data.summary import Summaries
from epinsvm.study.fitting.records import Profile, Result, Results, Run
from epinsvm.study.jobs.reuse import reused_results

_MAIN_PARAMS = ("C", "tau", "gamma")


class _Place(NamedTuple):
    """One model's part of a result, in one kernel's table."""

    result: Result
    kernel: str
    model: str


def run(
    results: list[Path],
    checked: Path,
    runs: Path,
    curves: Path,
    surfaces: Path,
    decisions: Path,
    times: Path,
    sensitivity: Path,
    config: Config,
) -> None:
    fitted = [each for path in results for each in Results.read(path).results]
    places = _places(fitted + reused_results(config, Summaries.read(checked).datasets), config)
    played = _played(places)
    decided = [_decisions(at.result, run) for at, run in played]
    _table(played, decided, config).to_csv(runs, index=False)
    write_decisions(decisions, decided)
    _over_repeats(places, "curves", ["tau"]).to_csv(curves, index=False)
    surface = _over_repeats(places, "surfaces", ["C", "tau"]).drop(columns="selection")
    surface.to_csv(surfaces, index=False)
    along = _over_repeats(places, "sensitivities", ["parameter", "value"])
    along.drop(columns="selection").to_csv(sensitivity, index=False)
    pd.DataFrame([_times(at, run) for at, run in played]).to_csv(times, index=False)


def runs_table(results: list[Result], config: Config) -> pd.DataFrame:
    """What runs.csv would hold."""
    played = _played(_places(results, config))
    return _table(played, [_decisions(at.result, run) for at, run in played], config)


def _played(places: list[_Place]) -> list[tuple[_Place, Run]]:
    return [(at, run) for at in places for run in at.result.runs if run.model == at.model]


def _decisions(result: Result, run: Run) -> Decisions:
    rows, classes = len(result.labels), result.n_classes
    values = run.outcome.values or np.full(rows if classes == 2 else (rows, classes), np.nan)
    return Decisions(np.array(result.labels), np.array(run.outcome.predicted), np.asarray(values))


def _table(
    played: list[tuple[_Place, Run]], decided: list[Decisions], config: Config
) -> pd.DataFrame:
    rows = [_row(at, run, each, config) for (at, run), each in zip(played, decided, strict=True)]
    counts = dict.fromkeys([*Confusion._fields, "support_vectors"], "Int64")
    return pd.DataFrame(rows).astype(counts)


def _places(results: list[Result], config: Config) -> list[_Place]:
    """In the config's order. A model without the tables' kernel stands in every table."""
    found: dict[tuple[Any, ...], Result] = {
        (*_key(each.cell).values(), each.kernel, run.model): each
        for each in results
        for run in each.runs
    }
    return [
        _Place(found[*cell, kernel if model.takes_kernel else None, model.name], kernel, model.name)
        for source in config.datasets
        for kind, noise in config.noises
        for cell in [(source.name, noise, kind, repeat) for repeat in range(config.repeats)]
        for kernel in config.kernels
        for model in config.models_in(kernel)
    ]


def _key(cell: Cell) -> dict[str, Any]:
    return {name: getattr(cell, name) for name in ("dataset", "noise", "noise_kind", "repeat")}


def _run_key(at: _Place, run: Run) -> dict[str, Any]:
    return _key(at.result.cell) | {
        "kernel": at.kernel,
        "model": at.model,
        "selection": run.selection,
    }


def _times(at: _Place, run: Run) -> dict[str, Any]:
    return _run_key(at, run) | {
        "search_seconds": round(at.result.search_seconds, 4),
        "searched_together": at.result.searched_together,
        "fit_seconds": round(run.outcome.seconds, 4),
        "reused": not run.outcome.values,
    }


def _row(at: _Place, run: Run, decided: Decisions, config: Config) -> dict[str, Any]:
    rest = {key: value for key, value in run.params.items() if key not in _MAIN_PARAMS}
    return {
        **_run_key(at, run),
        **{key: run.params.get(key) for key in _MAIN_PARAMS},
        "other_params": json.dumps(rest, sort_keys=True) if rest else None,
        **{name: decided.score(METRICS[name]) for name in ("accuracy", "f1", *Confusion._fields)},
        **{"classes": decided.n_classes, "classes_predicted": len(set(run.outcome.predicted))},
        **{"score": decided.score(config.tuned_by), "cv_score": run.cv_score},
        **{"cv_accuracy": run.cv_accuracy, "search_accuracy": run.search_accuracy},
        **run.outcome.evidence.model_dump(),
    }


def _over_repeats(places: list[_Place], kind: str, axes: list[str]) -> pd.DataFrame:
    """The mean and sd of test accuracy at each point; NaN if some repeat is unbounded."""
    groups: dict[tuple[Any, ...], list[Profile]] = defaultdict(list)
    for result, kernel, model in places:
        for profile in getattr(result, kind):
            if profile.model == model:
                cell = result.cell.dataset, result.cell.noise, result.cell.noise_kind
                parameter = list(profile.points) if "parameter" in axes else []
                groups[*cell, kernel, model, profile.selection, *parameter].append(profile)
    rows: list[tuple[Any, ...]] = []
    for key, repeats in groups.items():
        accuracy = np.array([profile.accuracy for profile in repeats])
        spread = accuracy.std(axis=0, ddof=1) if len(repeats) > 1 else np.nan * accuracy[0]
        columns = [*repeats[0].points.values(), accuracy.mean(axis=0).round(12), spread.round(12)]
        rows += [(*key, *point) for point in zip(*columns, strict=True)]
    keys = ["dataset", "noise", "noise_kind", "kernel", "model", "selection"]
    return pd.DataFrame(rows, columns=[*keys, *axes, "accuracy", "sd"])
