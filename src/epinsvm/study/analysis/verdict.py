"""The step that writes verdict.json."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from epinsvm.study.analysis import statistics
from epinsvm.study.analysis.answer import answer, question
from epinsvm.study.analysis.claims import judge
from epinsvm.study.analysis.finding import evidence
from epinsvm.study.analysis.records import (
    Certificates,
    Difference,
    Inflation,
    Reuse,
    Standing,
    Verdict,
)
from epinsvm.study.analysis.results import read_table, relative_gaps
from epinsvm.study.config.settings import Config
from epinsvm.study.data.summary import Summaries, Summary
from epinsvm.study.jobs.products import distinct_kernels, kernel_free
from epinsvm.study.labels import in_prose

_CONTROLS = ("pin", "svm")  # Where the config names none.
_ALL_FEATURED, _FEATURED = 12, 6  # There are twelve colours; a larger field shows six models.


def run(
    runs: Path, curves: Path, times: Path, checked: Path, verdict: Path, config: Config
) -> None:
    datasets, fitted = Summaries.read(checked).datasets, read_table(times)
    record = decide(read_table(runs), read_table(curves), config, datasets, reuse(fitted))
    record.write(verdict, indent=1)


def decide(
    runs: pd.DataFrame,
    curves: pd.DataFrame,
    config: Config,
    datasets: Sequence[Summary] = (),
    reused: Sequence[Reuse] = (),
) -> Verdict:
    models, given = list(config.labels), [each.name for each in datasets if each.test_counts]
    runs = runs[runs.kernel.isin(distinct_kernels(config))]
    contests = [
        _standing(runs[(runs.kernel == kernel) & (runs.selection == selection)], config, given)
        for kernel in distinct_kernels(config)
        for selection in runs.selection.unique()
    ]
    verdict = Verdict(
        title="",
        finding=[],
        size={key: int(runs[key].nunique()) for key in ("dataset", "noise", "repeat")}
        | {"noise_kind": len(config.noise_kind)},
        measure=in_prose(config.tuned_by.label),
        protocol=config.protocol,
        selection=config.selection,
        models=models,
        labels=config.labels,
        control=_control(models, config),
        entrants=config.entrants,
        featured=_featured(contests, config),
        kernel_free=kernel_free(config),
        reused=list(reused),
        contests=contests,
        claims=judge(runs, curves),
        inflation=_inflation(runs, config),
        evidence=_certificates(runs),
        separating={each.name: each.separating for each in datasets if each.separating},
    )
    finding = [answer(verdict), *evidence(verdict)]
    return verdict.model_copy(
        update={"title": config.title or question(verdict), "finding": finding}
    )


def _control(models: list[str], config: Config) -> str:
    rivals = [model for model in models if model not in config.entrants]
    return next(each for each in (config.control, *_CONTROLS, *rivals, *models) if each in models)


def _pairs(models: list[str], config: Config) -> list[statistics.Pair]:
    """Each entrant against every other model or, with no entrants, all against the control."""
    if not config.entrants:
        control = _control(models, config)
        return [(model, control) for model in models if model != control]
    entrants = [model for model in models if model in config.entrants]
    return [
        (entrant, rival)
        for place, entrant in enumerate(entrants)
        for rival in models
        if rival not in entrants[: place + 1]
    ]


def _standing(runs: pd.DataFrame, config: Config, given: list[str]) -> Standing:
    models = [model for model in config.labels if model in set(runs.model)]
    # Noise levels share their splits, so they are averaged before anything is tested.
    by_repeat = runs.pivot_table("score", ["dataset", "repeat"], "model", sort=False)[models]
    scores, pairs = by_repeat.groupby("dataset", sort=False).mean(), _pairs(models, config)
    if len(scores) < statistics.MIN_DATASETS:
        comparisons = statistics.over_splits(by_repeat, pairs, config.test_size, given)
        datasets = {}
    else:
        comparisons = statistics.over_datasets(scores, pairs)
        datasets = {
            name: [_difference(rows[a] - rows[b], config, name in given) for a, b in pairs]
            for name, rows in by_repeat.groupby("dataset", sort=False)
        }
    order = pd.DataFrame({"rank": statistics.mean_ranks(scores), "mean": scores.mean()}).round(10)
    return Standing(
        kernel=runs.kernel.iloc[0],
        selection=runs.selection.iloc[0],
        control=_control(models, config),
        means=scores.mean().to_dict(),
        ranks=order.sort_values(["rank", "mean"], ascending=[True, False])["rank"].to_dict(),
        comparisons=comparisons,
        ranking=statistics.ranking(scores),
        datasets=datasets,
    )


def _difference(by_split: pd.Series, config: Config, one_split: bool) -> Difference:
    values = by_split.to_numpy()
    interval = None if one_split else statistics.corrected_interval(values, config.test_size)
    return Difference(difference=values.mean(), interval=interval)


def _featured(contests: list[Standing], config: Config) -> list[str]:
    """All of a small field. Of a large one, the entrants, the control and the best ranked."""
    models = list(config.labels)
    if len(models) <= _ALL_FEATURED:
        return models
    ranks = pd.DataFrame([each.ranks for each in contests if each.selection == config.selection])
    asked = [*config.entrants[: _ALL_FEATURED - 1], _control(models, config)]
    ordered = list(dict.fromkeys([*asked, *ranks.mean().sort_values(kind="stable").index]))
    return [model for model in models if model in ordered[: max(len(asked), _FEATURED)]]


def reuse(times: pd.DataFrame) -> list[Reuse]:
    fitted = times.drop_duplicates(["dataset", "noise", "noise_kind", "repeat", "kernel", "model"])
    alike = defaultdict(list)
    for model, rows in fitted.groupby("model", sort=False):
        if rows.reused.any():
            datasets = tuple(rows.dataset[rows.reused].unique())
            alike[datasets, int(rows.reused.sum()), len(rows)].append(model)
    return [
        Reuse(models=models, datasets=list(datasets), runs=runs, of=total)
        for (datasets, runs, total), models in alike.items()
    ]


def _inflation(runs: pd.DataFrame, config: Config) -> list[Inflation]:
    means = runs.pivot_table("score", ["kernel", "model"], "selection", sort=False)
    rows = means.assign(gain=means["test"] - means["cv"]).reset_index().to_dict("records")
    searched = {model.name for model in config.models if not model.tunes_itself}
    return [Inflation(**row) for row in rows if row["model"] in searched]


def _certificates(runs: pd.DataFrame) -> Certificates:
    checked = runs[runs.solver == "cvxpy"]
    local = runs[runs.solver == "descent"].reindex(columns=["stationarity", "objective_difference"])
    stationarity, gain = local.max().fillna(0)
    return Certificates(
        largest_stationarity=stationarity,
        largest_gain=gain,
        unchecked=int(local.objective_difference.isna().sum()),
        fits=runs.solver.value_counts().to_dict(),
        largest_gap=relative_gaps(runs).fillna(0).max(),
        largest_difference=runs.objective_difference.where(runs.solver != "descent")
        .fillna(0)
        .max(),
        other_accuracy=int(((checked.accuracy - checked.search_accuracy).abs() > 1e-9).sum()),
    )
