"""The step that writes verdict.json."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from epinsvm.study.analysis import statistics
from epinsvm.study.analysis.claims import judge
from epinsvm.study.analysis.finding import finding
from epinsvm.study.analysis.records import Certificates, Difference, Inflation, Standing, Verdict
from epinsvm.study.analysis.results import read_table, relative_gaps
from epinsvm.study.config.models import BUILT_IN, READINGS
from epinsvm.study.config.settings import Config
from epinsvm.study.data.summary import Summaries, Summary
from epinsvm.study.labels import in_prose

_CONTROL = "pin"


def run(runs: Path, curves: Path, checked: Path, verdict: Path, config: Config) -> None:
    datasets = Summaries.read(checked).datasets
    decide(read_table(runs), read_table(curves), config, datasets).write(verdict, indent=1)


def decide(
    runs: pd.DataFrame, curves: pd.DataFrame, config: Config, datasets: Sequence[Summary] = ()
) -> Verdict:
    models, given = list(config.labels), [each.name for each in datasets if each.test_counts]
    control = _CONTROL if _CONTROL in models else models[0]
    verdict = Verdict(
        finding=[],
        size={key: int(runs[key].nunique()) for key in ("dataset", "noise", "repeat")}
        | {"noise_kind": len(config.noise_kind)},
        measure=in_prose(config.tuned_by.label),
        protocol=config.protocol,
        selection=config.selection,
        models=models,
        labels={name: BUILT_IN[name].label for name in READINGS} | config.labels,
        control=control,
        contests=[
            _standing(rows, models, control, config.test_size, given)
            for _, rows in runs.groupby(["kernel", "selection"], sort=False)
        ],
        claims=judge(runs, curves),
        inflation=_inflation(runs),
        evidence=_certificates(runs),
        separating={each.name: each.separating for each in datasets if each.separating},
    )
    return verdict.model_copy(update={"finding": finding(verdict)})


def _standing(
    runs: pd.DataFrame, models: list[str], control: str, test_size: float, given: list[str]
) -> Standing:
    """The `given` data sets have one split, so their repeats say nothing of its luck."""
    # Noise levels share their splits, so they are averaged before anything is tested.
    by_repeat = runs.pivot_table("score", ["dataset", "repeat"], "model", sort=False)[models]
    scores = by_repeat.groupby("dataset", sort=False).mean()
    paired = by_repeat.drop(columns=control).sub(by_repeat[control], axis=0)
    return Standing(
        kernel=runs.kernel.iloc[0],
        selection=runs.selection.iloc[0],
        means=scores.mean().to_dict(),
        comparisons=statistics.against_control(scores, control),
        ranking=statistics.ranking(scores),
        datasets={
            dataset: [
                Difference(
                    difference=rows[model].mean(),
                    interval=None
                    if dataset in given
                    else statistics.corrected_interval(rows[model].to_numpy(), test_size),
                )
                for model in rows
            ]
            for dataset, rows in paired.groupby("dataset", sort=False)
        },
    )


def _inflation(runs: pd.DataFrame) -> list[Inflation]:
    means = runs.pivot_table("score", ["kernel", "model"], "selection", sort=False)
    rows = means.assign(gain=means["test"] - means["cv"]).reset_index().to_dict("records")
    return [Inflation(**row) for row in rows]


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
