"""Built-in models and formulas in a study: their grids, their evidence and their stored names."""

import numpy as np
import pytest
import yaml
from commands import TINY
from in_process import cell, planned, runs_on
from samples import catalogue_set

from epinsvm import FormulaSVC
from epinsvm.losses import descent
from epinsvm.study.bundle import PRESETS
from epinsvm.study.config.load import resolve
from epinsvm.study.config.models import BUILT_IN
from epinsvm.study.data.prepare import prepare
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.certify import final_fit
from epinsvm.study.fitting.contest import Contest
from epinsvm.study.jobs import digests
from epinsvm.study.jobs.fits import matches

SPLIT = prepare(catalogue_set("iris"), cell(dataset="iris", noise=0.1, folds=2, test_size=0.5))
SOURCE = """
import numpy as np

def cauchy(u, width, power):
    return np.log1p(np.abs(u / width) ** power)

def falling(u):
    return u
"""
CAUCHY = {"name": "Cauchy", "formula": "own_loss.cauchy", "grid": {"width": [1, 2], "power": 2}}


@pytest.fixture
def module(folder):
    (folder / "own_loss.py").write_text(SOURCE)
    return folder / "own_loss.py"


def test_every_model_plays_with_evidence(module):
    grid = {"C": [4], "gamma": [2], "tau": [0.5]}
    models = [*(name for name in BUILT_IN if name != "auto"), CAUCHY]
    runs = runs_on(SPLIT, models=models, kernels=["rbf"], grid=grid).loc["cv", "rbf"]
    assert len(runs) == len(models) and runs.cv_score.min() > 0.65
    assert runs.objective_difference.notna().all() and runs.objective_difference.max() < 1e-5
    local = runs.optimum == "local"
    assert local.sum() == 12 and set(runs.solver[local]) == {"descent"}
    assert (runs.stationarity[local] < 1e-5).all() and runs.dual_gap[local].isna().all()
    assert set(runs.solver[~local]) == {"cvxpy"} and runs.stationarity[~local].isna().all()


@pytest.mark.parametrize("formula", [lambda u: np.log1p(u**2), lambda u: np.log1p(np.abs(u))])
def test_a_descent_that_stops_early_fails_the_job(formula, monkeypatch):
    monkeypatch.setattr(descent, "_FINEST", 100)
    monkeypatch.setattr(descent, "_ROUGHEST", 1)
    with pytest.raises(StudyError, match="methods disagree"):
        final_fit(FormulaSVC(formula, tol=1e-8), SPLIT, margin=True)


def test_a_model_has_its_own_grid_unless_its_entry_gives_one():
    models = ["ramp", {"name": "Wave", "grid": {"a": "2"}}, "truncated"]
    ramp, wave, truncated = resolve({"models": models, "grid": {"s": [7]}}).models
    assert (ramp.grid["s"], truncated.grid["s"]) == ([1, 1.5, 2], [7])
    assert (wave.name, wave.grid) == ("wave", {"a": [2], "lam": [1]})


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"name": "ramp", "grid": {"eta": [1]}}, "ramp.grid: unknown key 'eta'.*: C, gamma, s"),
        ({"name": "ramp", "grid": {"s": [0]}}, "s must be a finite number above 0"),
        ({"name": "logistic", "grid": {"C": [0]}}, "models.logistic.grid.C: 0 .*above 0"),
        ({"name": "auto", "grid": {"C": [1]}}, "tunes itself"),
        (CAUCHY | {"formula": "cauchy"}, "with its module"),
        (CAUCHY | {"formula": "own_loss.couchy"}, "own_loss.couchy.*no attribute"),
        (CAUCHY | {"grid": {"width": 1}}, "needs a value for its argument 'power'"),
        (CAUCHY | {"grid": {"widht": 1}}, "'widht'"),
        (CAUCHY | {"grid": {"width": [1, 0], "power": 2}}, "not finite"),
        ({"name": "Falling", "formula": "own_loss.falling"}, "has no minimum"),
        (CAUCHY | {"name": "Rescaled hinge"}, "name of a built-in model"),
    ],
)
def test_a_bad_entry_is_refused_before_any_fit(entry, message, module):
    with pytest.raises(StudyError, match=message):
        resolve({"models": ["rescaled-hinge", entry]})


def test_editing_a_formula_renames_its_fits_alone(module):
    def names():
        digests.code_of.cache_clear()
        digests._inspect.cache_clear()
        jobs = planned(TINY | {"models": ["ramp", CAUCHY], "kernels": ["rbf"]}).jobs.values()
        return {fit.match.contestants[0].name: fit.key for job in jobs for fit in job.fits}

    before = names()
    module.write_text(SOURCE.replace("log1p", "arctan"))
    after = names()
    assert before["ramp"] == after["ramp"] and before["Cauchy"] != after["Cauchy"]


def test_the_contest_gives_every_built_in_model_a_like_grid():
    config = resolve(yaml.safe_load((PRESETS / "contest.yaml").read_bytes()))
    assert BUILT_IN.keys() <= {model.name for model in config.models}
    for match in matches(config):
        contest = Contest(match, cell(), 100)
        for name in (each.name for each in match.contestants if each.margin):
            points = [contest.entries[number].params for number in contest.numbers[name]]
            assert 30 <= len(points) <= 48
            assert {point["gamma"] for point in points} == set(config.grid["gamma"])
            costs = sorted(point["C"] for point in points if "C" in point)
            assert name == "pin-margin-twin" or (costs[0], costs[-1]) == (0.25, 128)
