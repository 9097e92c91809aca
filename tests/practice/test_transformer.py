"""`TablePreprocessor` is the study's preprocessing."""

import pickle

import numpy as np
import pandas as pd
import pytest
from commands import ROOT
from in_process import cell, read_file
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

from epinsvm import TablePreprocessor
from epinsvm.study.data.prepare import prepare


def test_scikit_learns_checks():
    results = check_estimator(TablePreprocessor(), on_fail=None, on_skip=None)
    assert not [each["check_name"] for each in results if each["status"] == "failed"]


def test_it_equals_scikit_learns_own_steps():
    random = np.random.RandomState(0)
    frame = pd.DataFrame({"x": random.randn(50), "code": random.choice([3.0, 5, 8], 50)})
    frame = frame.mask(random.rand(50, 2) < 0.2)
    frame.loc[49, "code"] = 4
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (SimpleImputer(strategy="median"), ["x"]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), ["code"]),
    )
    theirs = make_pipeline(columns, MinMaxScaler()).fit(frame[:30]).transform(frame)
    for categorical in (["code"], [1], "code"):
        ours = pickle.loads(pickle.dumps(TablePreprocessor(categorical).fit(frame[:30])))
        np.testing.assert_allclose(ours.transform(frame), theirs, atol=1e-12)
    assert list(ours.get_feature_names_out()) == ["x", "code=3", "code=5", "code=8"]


def test_it_gives_the_studys_rows():
    path = ROOT / "docs/apples/graded.csv"
    split = prepare(read_file(path, target="grade", drop=["crate_id"]), cell(protocol="literal"))
    frame = pd.read_csv(path, sep=";", skiprows=2).dropna(subset="grade").iloc[:, 1:-1]
    rows = TablePreprocessor().fit_transform(frame)
    assert sorted(rows.tolist()) == sorted([*split.X_train.tolist(), *split.X_test.tolist()])


def test_pandas_types():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 5], "Int64"),
            "kind": pd.Categorical([2, 1, None]),
            "flag": pd.array([True, None, True], "boolean"),
            "nothing": [None] * 3,
        }
    )
    expected = [[0, 0, 1, 0, 0], [0.5, 1, 0, 0, 0], [1, 1, 0, 0, 0]]
    assert TablePreprocessor().fit_transform(frame).tolist() == expected


def test_bad_input():
    with pytest.raises(ValueError, match="'y', which is no column"):
        TablePreprocessor(["y"]).fit(pd.DataFrame({"x": [1]}))
    with pytest.raises(ValueError, match="row 1, column 'x': 'four' is not a number"):
        TablePreprocessor().fit(pd.DataFrame({"x": [1]})).transform(
            pd.DataFrame({"x": [2, "four"]})
        )
