"""Splits, scaling, noise and the choice of parameters. Test rows must influence none of them."""

from dataclasses import replace

import numpy as np
import pytest
from in_process import cell, runs_on
from samples import catalogue_set
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.prepare import prepare

SONAR = catalogue_set("sonar")
GRID = {"C": [0.1, 1, 10], "gamma": [0.1, 1], "tau": [-0.5, 0, 0.2, 0.5]}


def split_of(dataset=SONAR, **changes):
    return prepare(dataset, cell(**changes))


def test_the_split_is_stratified_and_scaled_on_the_training_rows():
    split = split_of()
    assert (len(split.y_train), len(split.y_test), (split.y_test > 0).sum()) == (166, 42, 22)
    assert (split.X_train.min(axis=0) == 0).all() and (split.X_train.max(axis=0) == 1).all()
    assert split.X_test.max() > 1
    assert np.ptp(np.bincount(split.fold[split.y_train > 0])) <= 1
    assert not np.array_equal(split.X_test, split_of(repeat=1).X_test)


def test_flips_are_exact_nested_and_spare_the_test_rows():
    clean, five, ten = (split_of(noise=level) for level in (0, 0.05, 0.1))
    few, more = five.y_train != clean.y_train, ten.y_train != clean.y_train
    assert (few.sum(), more.sum()) == (8, 17) and more[few].all()
    assert np.array_equal(ten.y_test, clean.y_test) and np.array_equal(ten.X_train, clean.X_train)


def test_feature_noise_is_a_share_of_the_variance():
    clean, noisy = split_of(), split_of(noise=0.2, noise_kind="feature")
    shares = (noisy.X_train - clean.X_train).var(axis=0) / clean.X_train.var(axis=0)
    assert shares.mean() == pytest.approx(0.2, rel=0.05)
    assert np.array_equal(noisy.y_train, clean.y_train) and np.array_equal(
        noisy.X_test, clean.X_test
    )


def test_the_literal_protocol_scales_and_flips_all_rows():
    split = split_of(noise=0.1, protocol="literal")
    X, y = np.vstack([split.X_train, split.X_test]), np.append(split.y_train, split.y_test)
    assert (X.min(), X.max()) == (0, 1)
    assert ((y[np.lexsort(X.T[::-1])] > 0) != SONAR.positive).sum() == 21


@pytest.mark.parametrize("noise_kind", ["label", "feature"])
def test_test_rows_do_not_reach_the_training_rows(noise_kind):
    X = np.column_stack([np.arange(60.0), np.arange(60) % 3, np.arange(60) % 7, np.ones(60)])
    X[::5, 1:3] = np.nan
    dataset = Dataset(X, np.arange(60) % 2, np.array([False, True, False, False]))
    before = split_of(dataset, noise=0.1, noise_kind=noise_kind)
    # With a column for each row, the test rows' columns are the constant ones.
    held = ~split_of(Dataset(np.eye(60), dataset.y, np.zeros(60, bool))).X_train.any(axis=0)
    after = split_of(
        replace(dataset, X=np.where(held[:, None], 99.0, X)), noise=0.1, noise_kind=noise_kind
    )
    assert held.sum() == 12 and before.X_train.shape == (48, 6)
    for part in ("X_train", "y_train", "fold"):
        assert np.array_equal(getattr(before, part), getattr(after, part))
    assert not after.X_test[:, [1, 2, 3, 5]].any()  # An unseen level, and a constant column.


def test_changing_the_test_rows_changes_no_chosen_parameter(folder):
    split = split_of(noise=0.1)
    other = split._replace(X_test=split.X_test[::-1] ** 2, y_test=-split.y_test)
    before, after = (
        runs_on(each, grid=GRID)[["C", "tau", "gamma", "objective"]] for each in (split, other)
    )
    assert before.loc["cv"].equals(after.loc["cv"])
    assert not before.loc["test"].equals(after.loc["test"])


def test_the_choice_is_scikit_learns_on_the_same_folds(folder):
    split, depths = split_of(noise=0.05), {"max_depth": [1, 3]}
    tree = {"name": "Tree", "estimator": "sklearn.tree.DecisionTreeClassifier"}
    models = ["svm", tree | {"params": {"random_state": 0}, "grid": depths}]
    runs = runs_on(split, grid=GRID, kernels="rbf", models=models).loc["cv"].droplevel("kernel")
    in_tie_order = [{"gamma": [gamma], "C": GRID["C"]} for gamma in GRID["gamma"]]
    for name, estimator, grid in [
        ("svm", SVC(tol=1e-8), in_tie_order),
        ("Tree", DecisionTreeClassifier(random_state=0), depths),
    ]:
        search = GridSearchCV(estimator, grid, cv=PredefinedSplit(split.fold))
        search.fit(split.X_train, split.y_train)
        assert runs.cv_accuracy[name] == pytest.approx(search.best_score_)
        assert runs.predicted[name] == list(search.predict(split.X_test) > 0)


def test_ties_go_to_the_simplest_model(folder):
    y = np.resize([1.0, -1.0], 60)
    split = split_of()._replace(X_train=y[:, None], y_train=y, X_test=y[:4, None], y_test=y[:4])
    chosen = runs_on(split._replace(fold=np.arange(60) % 3), grid=GRID).loc["cv", "rbf"]
    assert (chosen.C == 0.1).all() and (chosen.gamma == 0.1).all()
    assert chosen.tau.dropna().to_dict() == {"pin": 0, "epin": -0.5, "epin-expm1": 0}
