"""A program written for scikit-learn's SVC runs, and gets SVC's answers."""

import inspect
import pickle
import tracemalloc

import numpy as np
import pytest
from samples import noisy
from scipy import sparse
from sklearn import svm
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import GridSearchCV

import epinsvm
from epinsvm import SVC, PathSearchCV, PinSVC, SquaredSVC


def test_every_argument_is_taken_with_its_default():
    theirs = svm.SVC().get_params() | {"probability": False}
    assert theirs.items() <= SVC().get_params().items()
    options = {"random_state": 0, "verbose": True, "shrinking": False, "probability": False}
    assert SVC(**svm.SVC().get_params() | options).fit(*noisy()).fit_status_ == 0


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"probability": True}, "CalibratedClassifierCV"),
        ({"kernel": "sigmoid"}, 'Use kernel="rbf"'),
    ],
)
def test_what_is_not_supported_says_what_to_use(options, advice):
    with pytest.raises(ValueError, match=advice):
        SVC(**options).fit(*noisy())


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("tol", [1e-4, 1e-8])  # In one compiled loop, and pair by pair.
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_many_classes_have_its_attributes_and_predictions(kernel, tol, form):
    X, y = noisy(200, n_classes=4)
    options = {"kernel": kernel, "coef0": 1, "class_weight": {3: 1.7}}
    ours, theirs = SVC(tol=tol, **options).fit(form(X), y), svm.SVC(tol=1e-8, **options).fit(X, y)
    assert np.array_equal(ours.support_, theirs.support_) and ours.shape_fit_ == theirs.shape_fit_
    assert np.array_equal(ours.n_support_, theirs.n_support_)
    for name in ["dual_coef_", "intercept_", *["coef_"] * (kernel == "linear")]:
        value = getattr(ours, name)
        value = value.toarray() if sparse.issparse(value) else value
        assert value == pytest.approx(getattr(theirs, name), abs=2e-2), name
    new = noisy(300, seed=1)[0]
    for shape, break_ties in [("ovo", False), ("ovr", False), ("ovr", True)]:
        for model in (ours, theirs):
            model.set_params(decision_function_shape=shape, break_ties=break_ties)
        close = np.abs(ours.decision_function(new) - theirs.decision_function(new)) < 2e-2
        assert close.mean() > 0.99 and (ours.predict(new) == theirs.predict(new)).mean() > 0.99
    assert not np.array_equal(ours.predict(new), ours.set_params(break_ties=False).predict(new))


@pytest.mark.parametrize("model", [PinSVC(C=3), SquaredSVC(C=3)], ids=repr)
def test_small_pairs_report_what_single_fits_would(model):
    X, y = noisy(300, n_classes=4)
    weights = np.arange(300) % 3
    together = model.set_params(gamma=0.2, tol=1e-3).fit(X, y, weights)
    objective, gap = together.objective_, together.dual_gap_
    optimum = model.set_params(tol=1e-9).fit(X, y, weights).objective_
    assert objective - gap - 1e-6 * optimum <= optimum <= objective * (1 + 1e-6) < optimum * 1.001


def test_memory_grows_with_rows_times_classes():
    X, y = make_blobs(2400, 8, centers=120, cluster_std=3, random_state=0)
    SVC().fit(X[:300], y[:300] % 5).predict(X[:5])
    tracemalloc.start()
    accuracy = SVC().fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > 0.9 and peak < 50e6  # A value for each row and pair would take 137 MB.


def shared_letters(left, right):
    return np.array([[len(set(a) & set(b)) for b in right] for a in left], float)


def test_a_callable_kernel():
    X, y = noisy(n_classes=3)
    ours, theirs = (
        kind(kernel=laplacian_kernel, tol=1e-8).fit(X[:90], y[:90]) for kind in (SVC, svm.SVC)
    )
    restored = pickle.loads(pickle.dumps(ours))
    assert restored.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)
    words, labels = ["cat", "cart", "act", "tack", "dog", "god", "good", "gold"], [0] * 4 + [1] * 4
    assert list(SVC(kernel=shared_letters).fit(words, labels).predict(["taco", "log"])) == [0, 1]
    grid = {"C": [0.1, 10], "kernel": [laplacian_kernel, "rbf"]}
    path, plain = (kind(ours, grid).fit(X, y).cv_results_ for kind in (PathSearchCV, GridSearchCV))
    assert path["mean_test_score"] == pytest.approx(plain["mean_test_score"])


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_an_infinite_c_is_the_hard_margin(kernel):
    X, y = make_blobs(80, centers=[[0, 0], [3, 4]], random_state=0)
    ours = SVC(C=np.inf, kernel=kernel, tol=1e-6).fit(X, y)
    theirs = svm.SVC(C=1e9, kernel=kernel, tol=1e-6).fit(X, y)
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-3)
    assert ours.objective_ == pytest.approx(np.abs(theirs.dual_coef_).sum() / 2, rel=1e-3)
    with pytest.raises(ValueError, match="finite C"):
        ours.fit(np.vstack([X, X[:1]]), np.append(y, 1 - y[0]))


@pytest.mark.parametrize("name", [name for name in epinsvm.__all__ if name.endswith(("SVC", "CV"))])
def test_the_docstring_has_every_parameter(name):
    kind = getattr(epinsvm, name)
    parameters, _, attributes = kind.__doc__.partition("Parameters\n")[2].partition("Attributes\n")
    assert attributes and all(each in parameters for each in inspect.signature(kind).parameters)
