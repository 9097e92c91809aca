"""The study's steps without Snakemake, which spares each test some seconds."""

from pathlib import Path

import pandas as pd

from epinsvm.study.analysis import collect
from epinsvm.study.analysis.results import read_table
from epinsvm.study.config.load import resolve
from epinsvm.study.data import check, get
from epinsvm.study.data.prepare import Cell
from epinsvm.study.data.source import Source
from epinsvm.study.fitting import fit
from epinsvm.study.fitting.contest import Contest
from epinsvm.study.jobs import store
from epinsvm.study.jobs.fits import matches
from epinsvm.study.jobs.plan import DATA, JOBS, Plan
from epinsvm.study.reporting import provenance


def cell(**changes):
    settings = {"dataset": "sonar", "noise": 0, "noise_kind": "label", "protocol": "strict"}
    return Cell(**settings | {"repeat": 0, "test_size": 0.2, "folds": 3, "seed": 0} | changes)


def read_file(path, **options):
    return get.load(Source(name="mine", source="file", path=str(path), **options))


def planned(config):
    """The plan, with the data read into the working folder."""
    plan = Plan(resolve(config))
    for key, source in plan.readings.items():
        (DATA / key).mkdir(parents=True, exist_ok=True)
        get.run(DATA / key / "data.npz", DATA / key / "summary.json", source)
    plan.checked.parent.mkdir(exist_ok=True)
    summaries = [DATA / key / "summary.json" for key in plan.readings]
    check.run(summaries, plan.checked, plan.config.test_size, plan.config.folds)
    return plan


def study_runs(config):
    """runs.csv. It and its companions are written to the working folder."""
    plan = planned(config)
    for key, job in plan.jobs.items():
        arrays = [DATA / reading / "data.npz" for reading in plan.readings_of(key)]
        JOBS.mkdir(exist_ok=True)
        fit.run(arrays, JOBS / f"{key}.json", list(job.data), job.fits)
    names = ["runs.csv", "curves.csv", "surfaces.csv", "decisions.npz", "times.csv"]
    outputs = map(Path, [*names, "sensitivity.csv"])
    collect.run([JOBS / f"{key}.json" for key in plan.jobs], plan.checked, *outputs, plan.config)
    provenance.run(plan.checked, Path("results/provenance.json"), plan.config)
    store.mark_in_use(plan.entries)
    return read_table(Path("runs.csv"))


def runs_on(split, **config):
    """The runs on any split, by selection, kernel and model."""
    rows = [
        {"selection": run.selection, "model": run.model}
        | run.params
        | run.outcome.evidence.model_dump()
        | {"cv_score": run.cv_score, "predicted": run.outcome.predicted}
        | {"kernel": match.kernel or "own"}
        for match in matches(resolve(config))
        for run in Contest(match, cell(), len(split.y_train)).play(cell(), split).runs
    ]
    return pd.DataFrame(rows).set_index(["selection", "kernel", "model"]).sort_index()
