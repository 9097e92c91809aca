"""Each contestant gets its own result, and a fit that cannot be trusted fails its job."""

import numpy as np
import pandas as pd
import pytest
from in_process import cell, runs_on, study_runs
from samples import catalogue_set
from sklearn.base import BaseEstimator, ClassifierMixin

from epinsvm import Loss, MarginSVC, PinMarginTwinSVC, PinSVC
from epinsvm.solvers import convex
from epinsvm.study.analysis.published import PUBLISHED, read_runs
from epinsvm.study.analysis.results import RUN_KEY
from epinsvm.study.config.load import resolve
from epinsvm.study.data.get import load
from epinsvm.study.data.prepare import prepare
from epinsvm.study.data.source import Source
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting import certify

pytestmark = pytest.mark.usefixtures("folder")
SPLIT = prepare(catalogue_set("sonar"), cell())
GRID = {"C": [4], "gamma": [0.5]}


def entry(name, **params):
    return {"name": name, "estimator": "epinsvm.PinSVC", "params": params}


def test_contestants_that_differ_in_any_parameter_get_their_own_results():
    differences = [
        {"gamma": 0.5},
        {"gamma": 32},
        {"kernel": "poly"},
        {"kernel": "poly", "degree": 2},
        {"kernel": "linear"},
        {"class_weight": {1: 5}},
    ]
    models = [entry(f"m{n}", **params) for n, params in enumerate(differences)]
    runs = runs_on(SPLIT, models=models, grid=GRID, kernels="rbf").loc["cv"].droplevel("kernel")
    for n, params in enumerate(differences):
        alone = PinSVC(**{"C": 4, "gamma": 0.5, "tol": 1e-8} | params)
        alone.fit(SPLIT.X_train, SPLIT.y_train)
        assert runs.objective[f"m{n}"] == pytest.approx(alone.objective_, rel=1e-6)
        assert runs.predicted[f"m{n}"] == list(alone.predict(SPLIT.X_test) > 0)


def test_an_entry_with_its_own_kernel_is_labelled_and_stands_in_both_tables():
    config = {"datasets": "sonar", "models": ["svm", entry("Cubic", kernel="poly")], "grid": GRID}
    config |= {"repeats": 1, "noise_levels": 0}
    assert resolve(config).labels == {"svm": "SVM", "Cubic": "Cubic (poly kernel)"}
    runs = study_runs(config).query("model == 'Cubic' and selection == 'cv'")
    assert list(runs.kernel) == ["linear", "rbf"] and runs.objective.nunique() == 1
    assert set(runs.other_params) == {'{"kernel": "poly"}'}


def test_a_reported_fit_carries_its_evidence(monkeypatch):
    evidence = certify.final_fit(PinSVC(tol=1e-8), SPLIT, margin=True).evidence
    assert evidence.solver == "cvxpy"
    assert max(abs(evidence.dual_gap), evidence.objective_difference) < 1e-6
    monkeypatch.setattr(certify, "_CVXPY_BYTES", 1000)
    evidence = certify.final_fit(PinSVC(tol=1e-8), SPLIT, margin=True).evidence
    assert evidence.solver == "auto" and abs(evidence.dual_gap) < 1e-6


def test_cvxpy_finishes_a_singular_problem_that_outlasts_its_iterations():
    data = load(Source(name="mammographic", source="bundled", max_rows=600))
    split = prepare(data, cell(dataset="mammographic", repeat=1))
    model = PinMarginTwinSVC(gamma=0.25, nu=0.05, tau=0.1, tol=1e-8)
    evidence = certify.final_fit(model, split, margin=True).evidence
    assert evidence.solver == "cvxpy" and evidence.objective_difference < 1e-9


@pytest.mark.parametrize("fault", ["no answer", "stalls"])
def test_where_cvxpy_fails_the_fast_solver_is_reported(monkeypatch, fault):
    expected = certify.final_fit(PinSVC(tol=1e-8), SPLIT, margin=True)
    if fault == "no answer":
        monkeypatch.setattr(convex, "_solved", lambda problem, options: False)
    else:
        monkeypatch.setitem(convex._PIQP, "max_iter", 1)
        monkeypatch.setitem(convex._CLARABEL, "max_iter", 1)
        monkeypatch.setattr(convex, "_POLISH_WORK", 0)
    outcome = certify.final_fit(PinSVC(tol=1e-8), SPLIT, margin=True)
    assert outcome.evidence.solver == "auto" and outcome.predicted == expected.predicted
    assert outcome.evidence.objective == pytest.approx(expected.evidence.objective)


def test_solvers_that_disagree_fail_the_job():
    with pytest.raises(StudyError, match="solvers disagree"):
        certify.final_fit(PinSVC(tol=150), SPLIT, margin=True)


@pytest.mark.parametrize("shift", [-1, 1])
def test_a_gap_of_either_sign_fails_the_job(shift):
    class Mismatched(Loss):
        def __call__(self, u):
            return super().__call__(u) + shift

        def dual(self, y, costs):
            return super().dual(y, costs)

    class Model(MarginSVC):
        def loss(self):
            return Mismatched()

    with pytest.raises(StudyError, match=f"duality gap of {166 * shift}"):
        certify.final_fit(Model(tol=1e-8), SPLIT, margin=True)


class Broken(ClassifierMixin, BaseEstimator):
    def __init__(self, part="values"):
        self.part = part

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.full(len(X), np.nan if self.part == "classes" else 1.0)

    def decision_function(self, X):
        return np.full(len(X), np.nan if self.part == "values" else 1.0)


@pytest.mark.parametrize("part", ["classes", "values"])
def test_a_classifier_that_returns_nan_is_named(part):
    model = {"name": "Odd", "estimator": f"{__name__}.Broken", "params": {"part": part}}
    with pytest.raises(StudyError, match=r"(?i)model Odd: .*nan"):
        runs_on(SPLIT, models=[model])


@pytest.mark.parametrize(
    ("dataset", "noise"), [("monks1", 0), ("sonar", 0.05), ("haberman", 0.1), ("spect", 0)]
)
def test_the_published_runs_come_out_again(dataset, noise):
    runs = study_runs({"datasets": dataset, "noise_levels": noise, "repeats": 1})
    published = read_runs(PUBLISHED)
    assert len(published) == 8 * 3 * 10 * 2 * 4 * 2
    published = runs[RUN_KEY].merge(published)
    compared = [*RUN_KEY, "C", "tau", "gamma", "tp", "fp", "fn", "tn", "cv_accuracy", "objective"]
    assert len(runs) == 16 and set(runs.solver) == {"cvxpy"}
    pd.testing.assert_frame_equal(runs[compared], published[compared], rtol=1e-7)


def test_tuning_on_the_test_rows_may_choose_what_only_a_fold_rules_out():
    # The smaller class is a third of the larger in all rows, and less without the first fold.
    y, fold = np.repeat([1.0, -1.0], [6, 18]), np.array([0, 0, 0, 0, 1, 2] + [0, 1, 2] * 6)
    X = (y + np.linspace(0, 0.1, 24))[:, None]
    split = SPLIT._replace(X_train=X, y_train=y, X_test=X, y_test=y, fold=fold)
    model = {"name": "Mine", "estimator": "epinsvm.PinSVC", "grid": {"tau": [-0.3, 5]}}
    runs = runs_on(split, models=[model], kernels="linear", grid={"C": [1]})
    assert runs.tau.droplevel(["kernel", "model"]).to_dict() == {"cv": 5, "test": -0.3}
