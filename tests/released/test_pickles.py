"""Pickles of earlier releases open, and predict what they did."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(scope="module")
def stored():
    return pickle.loads((Path(__file__).parent / "format1/models.pickle").read_bytes())


def test_fitted_models_give_the_same_values(stored):
    fitted = {name: case for name, case in stored.items() if "values" in case}
    assert len(fitted) == 10
    for name, case in fitted.items():
        for model in (case["model"], pickle.loads(pickle.dumps(case["model"]))):
            values = model.decision_function(case["X_new"])
            assert values == pytest.approx(case["values"], abs=1e-10), name
            assert np.array_equal(model.predict(case["X_new"]), case["predicted"]), name


def test_a_search_keeps_its_results_and_finds_them_again(stored):
    case = stored["search"]
    old, new = case["model"], clone(case["model"]).fit(case["X"], case["y"])
    assert new.best_params_ == old.best_params_
    assert new.cv_results_["mean_test_f1"] == pytest.approx(old.cv_results_["mean_test_f1"])
    assert new.best_score_ == pytest.approx(old.best_score_)


def test_an_unfitted_model_can_be_fitted(stored):
    model, case = clone(stored["unfitted"]["model"]), stored["pin"]
    assert (model.C, model.tau) == (3, 0.1)
    model.set_params(C=2, tau=0.3).fit(case["X"], case["y"])
    assert model.decision_function(case["X_new"]) == pytest.approx(case["values"], abs=1e-2)
