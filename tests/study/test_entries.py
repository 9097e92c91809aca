"""Patterns, given splits and samples, from the config to the runs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import TINY
from in_process import planned, study_runs
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from epinsvm.study.analysis.results import read_decisions
from epinsvm.study.config.load import resolve
from epinsvm.study.data.get import load
from epinsvm.study.data.summary import Summaries
from epinsvm.study.errors import StudyError

pytestmark = pytest.mark.usefixtures("folder")
SPLIT = {"path": "train.csv", "test_path": "test.csv", "target": "y"}


def table(rows, seed=0):
    X = np.random.RandomState(seed).randn(rows, 3)
    labels = np.where(X[:, 0] + X[:, 1] > 0.5, "yes", "no")
    return pd.DataFrame(X, columns=list("abc")).assign(y=labels)


def dataset_of(entry, **config):
    return load(resolve({"datasets": [entry]} | config).datasets[0])


def test_a_pattern_makes_a_set_of_each_file():
    for name in ["a/iris.dat", "a/wine.dat.gz", "b/iris.dat", "c/x", "c/x.t", "c/[y]", "c/[y].t"]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()

    def found(**entry):
        return {each.name: each.test_path for each in resolve({"datasets": [entry]}).datasets}

    assert list(found(path="a/*")) == ["iris", "wine"]
    assert list(found(path="*/iris.dat", name="KEEL")) == ["KEEL a/iris.dat", "KEEL b/iris.dat"]
    assert found(path="c/*", test_path="c/*.t") == {"[y]": "c/[y].t", "x": "c/x.t"}
    assert list(found(path="c/[y]")) == ["[y]"]
    with pytest.raises(StudyError, match="both path and test_path"):
        found(path="c/x", test_path="c/../c/x")


def test_a_given_split_scores_exactly_the_test_files_rows():
    train, test = table(60), table(25, seed=1)
    train.to_csv("train.csv", index=False)
    test[["y", "c", "a", "b"]].to_csv("test.csv", index=False, sep=";")
    runs = study_runs(TINY | {"datasets": [SPLIT], "models": ["svm"], "grid": {"C": [8]}})
    scaler = MinMaxScaler().fit(train.iloc[:, :3])
    model = SVC(kernel="linear", C=8, tol=1e-8).fit(scaler.transform(train.iloc[:, :3]), train.y)
    expected = model.decision_function(scaler.transform(test.iloc[:, :3]))
    assert len(runs) == 4
    for run in read_decisions(Path("decisions.npz")):
        assert list(run.truth) == list(test.y == "yes")
        assert run.values == pytest.approx(expected, abs=1e-4)


def test_a_libsvm_test_file_may_lack_features():
    dump_svmlight_file([[1, 2, 3], [4, 0, 6]], [1, -1], "train", zero_based=True)
    dump_svmlight_file([[0, 5, 0]], [1], "test", zero_based=True)
    dataset = dataset_of({"path": "train", "test_path": "test"})
    assert dataset.X.tolist() == [[1, 2, 3], [4, 0, 6], [0, 5, 0]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="b"), "only one of path and test_path has 'b'"),
        (lambda rows: rows.assign(y=rows.y + "."), "'no.' is in row . of the test file"),
        (lambda rows: rows.assign(a=["1o", *rows.a[1:]]), "row 2 of the test file, column 'a'"),
        (lambda rows: rows.assign(patient="p3"), "'p3' is in row 2 of the test file and among"),
    ],
)
def test_a_test_file_that_does_not_fit_is_refused(change, message):
    table(60).assign(patient=[f"p{n // 5}" for n in range(60)]).to_csv("train.csv", index=False)
    change(table(25, seed=1).assign(patient="new")).to_csv("test.csv", index=False)
    with pytest.raises(StudyError, match=message):
        dataset_of(SPLIT | {"group": "patient"})


def test_a_sample_is_seeded_stratified_and_spares_a_test_file():
    entry = {"name": "wdbc", "max_rows": 100}
    sample = dataset_of(entry)
    assert list(np.bincount(sample.y)) == [63, 37] and sample.notes == ["sampled 100 of 569 rows"]
    assert dataset_of(entry).digest == sample.digest != dataset_of(entry, seed=1).digest
    table(60).to_csv("train.csv", index=False)
    table(62).tail(25).to_csv("test.csv", index=False)
    given = dataset_of(SPLIT | {"max_rows": 20})
    assert (
        list(np.bincount(given.test)) == [20, 25] and "tested on 25 given rows" in given.notes[-1]
    )


def test_the_limit_on_encoded_values_applies_to_the_sample(monkeypatch):
    monkeypatch.setattr("epinsvm.study.data.get.MAX_VALUES", 300)
    table(60).assign(site=list("abcdef") * 10).to_csv("a.csv", index=False)
    with pytest.raises(StudyError, match=r"60 rows of 9 columns .* max_rows"):
        dataset_of({"path": "a.csv", "target": "y"})
    assert len(dataset_of({"path": "a.csv", "target": "y", "max_rows": 30}).y) == 30


def test_one_table_under_two_names_is_refused():
    table(60).to_csv("a.csv", index=False)
    table(60).replace({"yes": "a", "no": "b"})[::-1].to_csv("b.csv", index=False, sep=";")
    table(60, seed=1).to_csv("c.csv", index=False)
    with pytest.raises(StudyError, match="sets 'a', 'b' have the same rows"):
        planned({"datasets": [{"path": "*.csv", "target": "y"}]})


@pytest.mark.parametrize(
    ("columns", "entry", "message"),
    [
        ({"y": ["sick", "well"] * 29 + ["sikc"] * 2}, {}, r"'sikc' \(1\).*merge classes"),
        ({"site": ["north", "south"] * 30}, {"group": "site"}, "in 2, 2 groups"),
    ],
)
def test_a_set_that_cannot_be_split_is_refused(columns, entry, message):
    table(60).assign(**columns).to_csv("a.csv", index=False)
    with pytest.raises(StudyError, match=message):
        planned({"datasets": [{"path": "a.csv", "target": "y"} | entry]})


def test_a_leak_is_named_in_the_summary():
    table(60).assign(alive=lambda rows: rows.y == "no").to_csv("a.csv", index=False)
    plan = planned({"datasets": [{"path": "a.csv", "target": "y"}, "wdbc"]})
    assert [each.separating for each in Summaries.read(plan.checked).datasets] == [["alive"], []]
