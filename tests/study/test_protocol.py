"""Splits, scaling, noise and the choice of parameters. Test rows must influence none of them."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from in_process import cell, runs_on
from samples import catalogue_set
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.noise import NOISES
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


def blobs(counts, **more):
    """Classes in a row along the first column. The second column numbers the rows."""
    y = np.repeat(np.arange(len(counts)), counts)
    X = np.column_stack([y + np.random.RandomState(0).randn(len(y)) / 3, np.arange(len(y))])
    return Dataset(X, y, np.zeros(2, bool), **more)


@pytest.mark.parametrize("counts", [[150, 50], [100, 60, 40]], ids=str)
@pytest.mark.parametrize("kind", [kind for kind in NOISES if kind != "feature"])
def test_each_kind_touches_only_training_rows_at_the_stated_rate(kind, counts):
    clean, earlier = split_of(blobs(counts)), False
    for level in (0.125, 0.25):
        noisy = split_of(blobs(counts), noise=level, noise_kind=kind)
        assert np.array_equal(noisy.X_test, clean.X_test)
        assert np.array_equal(noisy.y_test, clean.y_test)
        flipped, moved = (
            noisy.y_train != clean.y_train,
            (noisy.X_train != clean.X_train).any(axis=1),
        )
        touched, spared = (moved, flipped) if kind == "outlier" else (flipped, moved)
        assert not spared.any() and (touched >= earlier).all()
        if kind == "class":
            before, after = clean.codes(clean.y_train), clean.codes(noisy.y_train)
            assert list(np.bincount(before[flipped])) == [0, *(0.8 * level * n for n in counts[1:])]
            assert (after[flipped] == before[flipped] - 1).all()
        else:
            assert touched.sum() == level * 160
        earlier = touched


def test_boundary_flips_lie_between_the_classes_and_outliers_far_away():
    X, y = np.linspace(-1, 1, 200)[:, None], np.arange(200) // 100
    flipped = NOISES["boundary"](X, y, 0.1, np.random.RandomState(0))[1] != y
    assert list(np.flatnonzero(flipped)) == list(range(90, 110))
    thrown = NOISES["outlier"](X, y, 1, np.random.RandomState(0))[0]
    assert (thrown - X).std() == pytest.approx(5 * X.std(), rel=0.15)


@pytest.mark.parametrize("protocol", ["strict", "literal"])
@pytest.mark.parametrize("counts", [[200, 100], [120, 90, 90]], ids=str)
def test_no_group_crosses_a_split_or_a_fold(counts, protocol):
    y = blobs(counts).y
    pure, mixed = np.arange(300) // 5, np.random.RandomState(0).randint(40, size=300)
    for groups, repeat in product([pure, mixed], range(5)):
        # Each group has a column, so that the split shows where its rows went.
        dataset = Dataset(np.eye(60)[groups], y, np.zeros(60, bool), groups)
        split = split_of(dataset, repeat=repeat, noise=0.1, protocol=protocol)
        parts = [split.X_test, *(split.X_train[split.fold == fold] for fold in range(3))]
        assert sum(part.any(axis=0) for part in parts).max() == 1
        assert protocol == "literal" or not split.X_test.any()
        assert 45 <= len(split.y_test) <= 80 and np.ptp(np.bincount(split.fold)) <= 25
        assert len(set(split.y_test)) == len(counts)


def test_many_classes_are_split_in_proportion_and_a_rare_one_is_on_both_sides():
    split = split_of(blobs([100, 60, 38, 2]))
    assert list(np.bincount(split.codes(split.y_test))) == [20, 12, 7, 1]


def test_a_class_that_the_training_rows_lack_is_never_predicted(folder):
    split = split_of(blobs([30, 2, 30, 30]))
    split = split._replace(y_train=np.where(split.y_train == 1, 0, split.y_train))
    runs = runs_on(split, grid=GRID, kernels="rbf", models=["svm"], scoring="roc_auc")
    assert set(runs.predicted.iloc[0]) == {0, 2, 3}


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


@pytest.mark.parametrize("noise_kind", NOISES)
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


@pytest.mark.parametrize(
    ("scoring", "scorer"),
    [("accuracy", None), ("roc_auc", "roc_auc"), ("fbeta", make_scorer(fbeta_score, beta=3))],
)
def test_the_choice_is_scikit_learns_on_the_same_folds(folder, scoring, scorer):
    split, depths = split_of(noise=0.05), {"max_depth": [1, 3]}
    tree = {"name": "Tree", "estimator": "sklearn.tree.DecisionTreeClassifier"}
    models = ["svm", tree | {"params": {"random_state": 0}, "grid": depths}]
    runs = runs_on(split, grid=GRID, kernels="rbf", models=models, scoring=scoring, fbeta=3)
    runs = runs.loc["cv"].droplevel("kernel")
    in_tie_order = [{"gamma": [gamma], "C": GRID["C"]} for gamma in GRID["gamma"]]
    for name, estimator, grid in [
        ("svm", SVC(tol=1e-8), in_tie_order),
        ("Tree", DecisionTreeClassifier(random_state=0), depths),
    ]:
        search = GridSearchCV(estimator, grid, scoring=scorer, cv=PredefinedSplit(split.fold))
        search.fit(split.X_train, split.y_train)
        assert runs.cv_score[name] == pytest.approx(search.best_score_)
        assert runs.predicted[name] == list(search.predict(split.X_test) > 0)


def test_ties_go_to_the_simplest_model(folder):
    y = np.resize([1.0, -1.0], 60)
    split = split_of()._replace(X_train=y[:, None], y_train=y, X_test=y[:4, None], y_test=y[:4])
    chosen = runs_on(split._replace(fold=np.arange(60) % 3), grid=GRID).loc["cv", "rbf"]
    assert (chosen.C == 0.1).all() and (chosen.gamma == 0.1).all()
    assert chosen.tau.dropna().to_dict() == {"pin": 0, "epin": -0.5, "epin-expm1": 0}
