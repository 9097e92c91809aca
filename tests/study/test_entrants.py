"""Entrants, the control, a model's kernels, and the times and sensitivities of a study."""

import time
from pathlib import Path

import numba
import numpy as np
import pytest
from commands import TINY
from in_process import study_runs

from epinsvm.study.analysis.results import RUN_KEY, read_table
from epinsvm.study.config.load import resolve
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.stopwatch import Stopwatch

pytestmark = pytest.mark.usefixtures("folder")
TREE = {"name": "Tree", "estimator": "sklearn.tree.DecisionTreeClassifier"}
RAMP = {"name": "ramp", "grid": {"s": [3]}}


def test_entrants_join_the_models():
    config = resolve({"entrants": [TREE, "Wave"], "control": "tree", "title": " A\n test "})
    assert list(config.labels) == ["svm", "pin", "epin", "epin-expm1", "Tree", "wave"]
    assert (config.entrants, config.control, config.title) == (["Tree", "wave"], "Tree", "A test")
    assert resolve({"control": "Pin-SVM"}).control == "pin"


def test_an_entrant_can_be_a_rival_as_it_is_or_with_another_grid():
    config = resolve({"models": [RAMP, TREE], "entrants": ["RAMP", "tree"]})
    assert config.models == resolve({"models": [RAMP, TREE]}).models
    assert config.entrants == ["ramp", "Tree"]
    assert resolve({"models": ["ramp"], "entrants": RAMP}).models[0].grid == {"s": [3]}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"entrants": ["rmap"]}, "entrants: 'rmap'.*did you mean ramp"),
        ({"entrants": [TREE | {"grid": {"depth": 1}}]}, "entrants: 'Tree'.*'depth'"),
        ({"models": ["ramp"], "entrants": [TREE | {"name": "Ramp"}]}, "a rival is named 'ramp'"),
        ({"entrants": [TREE, TREE | {"params": {"max_depth": 1}}]}, "entrants: two entries"),
        ({"control": "ramp"}, "control: 'ramp'.*svm, pin"),
        (
            {"entrants": [TREE | {"kernels": "rbf"}], "control": "Tree"},
            "not take the kernel linear",
        ),
        ({"models": [{"name": "svm", "kernels": "poly"}]}, "models.kernels: 'poly'"),
        ({"entrants": "auto", "kernels": "linear"}, "'auto' takes none of the study's: linear"),
        ({"title": "x" * 201}, "title: .*200"),
        ({"reuse": "perhaps"}, "reuse: 'perhaps'"),
    ],
)
def test_a_mistake_is_named(config, message):
    with pytest.raises(StudyError, match=message):
        resolve(config)


def test_a_table_without_a_model_is_left_out():
    assert resolve({"models": ["auto"]}).kernels == ["rbf"]


def test_kernels_grids_times_and_sensitivities():
    tree = TREE | {"grid": {"max_depth": [1, None], "criterion": "gini"}, "kernels": "linear"}
    models = [{"name": "svm", "grid": {"C": [32, 0.5]}}, {"name": "pin", "kernels": "rbf"}, tree]
    grid = {"C": [1, 8], "gamma": [2], "tau": [0, 0.5]}
    config = TINY | {"kernels": ["linear", "rbf"], "models": models, "grid": grid}
    runs = study_runs(config)
    assert runs.groupby("kernel").model.agg(set).tolist() == [{"svm", "Tree"}, {"svm", "pin"}]
    assert set(runs.C[runs.model == "svm"]) <= {0.5, 32} and set(runs.C[runs.model == "pin"]) <= {
        1,
        8,
    }

    times = read_table(Path("times.csv"))
    assert times[RUN_KEY].equals(runs[RUN_KEY]) and not times.reused.any()
    assert times.searched_together.equals(1 + (times.kernel == "rbf"))
    assert not any("seconds" in column for column in runs)

    points = read_table(Path("sensitivity.csv")).set_index(["model", "parameter", "value"])
    assert set(points.index.droplevel("value")) == {
        *[("svm", "C"), ("pin", "C"), ("pin", "tau"), ("Tree", "max_depth")]
    }
    # A point is what a study finds that has this value alone.
    fixed = [{"name": "pin", "kernels": "rbf", "grid": {"C": 8}}, tree | {"grid": {}}]
    alone = study_runs(config | {"models": fixed}).query("selection == 'cv'").groupby("model")
    for point in [("pin", "C", "8.0"), ("Tree", "max_depth", "null")]:
        expected = alone.accuracy.agg(["mean", "std"]).loc[point[0]]
        found = points.sort_index().loc[[point], ["accuracy", "sd"]]
        np.testing.assert_allclose(found.iloc[0], expected, atol=1e-11)


def test_auto_tunes_itself_by_the_studys_scoring():
    config = TINY | {"datasets": ["fertility"], "kernels": ["linear", "rbf"], "repeats": 1}
    config |= {"models": ["svm", "auto"], "scoring": "gmean", "grid": {"C": 1, "gamma": 1}}
    assert resolve(config).models[1].params == {"scoring": "gmean"}
    runs = study_runs(config).query("model == 'auto'")
    assert list(runs.kernel) == ["rbf", "rbf"] and runs.score.nunique() == 1
    assert runs.cv_score.isna().all()


def test_the_stopwatch_stands_while_numba_compiles(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "process_time", lambda: clock[0])

    def compiled():
        pass

    @numba.extending.overload(compiled)
    def _():
        clock[0] += 100
        return lambda: 1

    with (watch := Stopwatch()):
        clock[0] += 2
        numba.njit(lambda: compiled())()
        clock[0] += 3
    assert clock[0] > 100 and watch.seconds == 5
