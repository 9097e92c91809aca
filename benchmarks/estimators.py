"""The estimators and the search beside their peers."""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from os import environ
from typing import Any

import numpy as np
from measure import Data, Row, describe, gaussian_primal, peak_megabytes, primal, race, row
from sklearn import svm
from sklearn.model_selection import GridSearchCV

from epinsvm import EpinSVC, PathSearchCV, PinSVC, RescaledHingeSVC
from epinsvm.arrays import Floats

HINGE_GRID = {"C": 2.0 ** np.arange(-7, 8), "gamma": 2.0 ** np.arange(-7, 6, 2)}
_GAUSSIAN = {
    0: [
        (10, 2000),
        (200, 2000),
        ("spambase", 4601),
        (50, 5000),
        (200, 10_000),
        ("magic", 19_020),
        (20, 20_000),
        (10, 50_000),
    ],
    1: [(10, 2000), (200, 2000), ("spambase", 4601), (50, 5000), (20, 10_000), ("magic", 19_020)],
}
_LINEAR = [(10, 10_000), (200, 10_000), ("magic", 19_020), (20, 100_000), (10, 1_000_000)]
_PEER_PASSES = 3e9  # Values of X that ReHLine may visit in one fit: about five seconds' worth.
_ROWS = """
import numpy as np
random = np.random.RandomState(0)
X = random.randn({0}, 20)
y = (X[:, 0] * X[:, 1] > 0) ^ (random.rand({0}) < 0.05)
"""
_EVERY_SOLVER = """
from epinsvm import PinSVC
PinSVC().fit(X, y)
PinSVC(1e3, kernel="linear", tol=1e-8).fit(X, y)
PinSVC(kernel="linear").fit(X.repeat(9, 0), y.repeat(9))
X = random.randn(1500, 50)
PinSVC().fit(X, X[:, 0] > 0)
PinSVC().fit(X, X[:, :3].argmax(axis=1)).predict(X)
from epinsvm import PathSearchCV
PathSearchCV(PinSVC(), {"tau": [0, 0.1, 0.2, 1]}).fit(X[:300], X[:300, 0] > 0)
PinSVC(kernel="poly").fit(X, X[:, 0] > 0)
from scipy import sparse
PinSVC(kernel="linear").fit(sparse.csr_array(np.eye(700)), np.arange(700) % 2)
"""


def compile_solvers() -> None:
    """So that no timing includes the one-time compilation, or loading its result."""
    exec(_ROWS.format(200) + _EVERY_SOLVER, {})
    PathSearchCV(RescaledHingeSVC(), {"C": [1, 2]}).fit(*Data(None).rows(10, 300))


def search(data: Data) -> Iterator[Row]:
    for name, size in [("wdbc", 500), (20, 500), ("spambase", 1000), ("magic", 2000), (20, 2000)]:
        if not data.has(name):
            continue
        X, y = data.rows(name, size, unit_range=True)
        searches = {
            "peer": GridSearchCV(svm.SVC(), HINGE_GRID),
            "Tune the hinge SVM": PathSearchCV(PinSVC(tau=0), HINGE_GRID),
        }
        if size == 500:
            grid = HINGE_GRID | {"tau": np.linspace(-1, 1, 21)}
            searches["Tune Epin-SVM (the peer tunes the hinge)"] = PathSearchCV(EpinSVC(), grid)
        (theirs, peer), *timed = race(
            *(partial(each.fit, X, y) for each in searches.values()), budget=8
        )
        for work, (seconds, ours) in zip(list(searches)[1:], timed, strict=True):
            excess = None
            if "Epin" not in work:  # The peer's best point, fitted by both.
                C, gamma = peer.best_params_["C"], peer.best_params_["gamma"]
                models = PinSVC(C, 0, gamma=gamma).fit(X, y), peer.best_estimator_
                mine, other = (gaussian_primal(model, X, y, C, 0, gamma) for model in models)
                excess = mine / other - 1
                assert abs(ours.best_score_ - peer.best_score_) < 0.005
            yield row(
                work, describe(name), size, seconds, "GridSearchCV(SVC)", theirs, excess=excess
            )


def gaussian(data: Data) -> Iterator[Row]:
    libraries = {"scikit-learn": svm}
    if find_spec("sklearnex"):
        import sklearnex.svm  # noqa: PLC0415 (optional)

        libraries["scikit-learn-intelex"] = sklearnex.svm
    for slope, cases in _GAUSSIAN.items():
        for name, size in (case for case in cases if data.has(case[0])):
            X, y = data.rows(name, size)
            # On MAGIC at C = 32, the two SVRs would take many minutes.
            for C in (1,) if (slope, name) == (1, "magic") else (1, 32):
                options = {"C": C, "gamma": 1 / X.shape[1]}
                peers = [
                    lib.SVR(epsilon=0, **options) if slope else lib.SVC(**options)
                    for lib in libraries.values()
                ]
                ours, *timed = race(
                    *(partial(model.fit, X, y) for model in [PinSVC(tau=slope, **options), *peers])
                )
                (theirs, model), peer = min(
                    zip(timed, libraries, strict=True), key=lambda pair: pair[0][0]
                )
                mine, other = (
                    gaussian_primal(each, X, y, C, slope, options["gamma"])
                    for each in (ours[1], model)
                )
                yield row(
                    f"Gaussian fit, slope {slope}",
                    describe(name),
                    size,
                    ours[0],
                    peer,
                    theirs,
                    C=C,
                    excess=mine / other - 1,
                )


def linear(data: Data) -> Iterator[Row]:
    if not find_spec("rehline"):
        return
    for name, size in (case for case in _LINEAR if data.has(case[0])):
        X, y = data.rows(name, size)
        for slope in (0, 0.5):
            for C in (1, 32):
                ((seconds, ours),) = race(partial(PinSVC(C, slope, kernel="linear").fit, X, y))
                mine = _linear_primal(ours.coef_[0], ours.intercept_[0], X, y, C, slope)
                theirs, other = _rehline(X, y, C, slope, mine * (1 + 1e-4))
                yield row(
                    f"Linear fit, slope {slope}",
                    describe(name),
                    size,
                    seconds,
                    "ReHLine",
                    theirs,
                    C=C,
                    excess=mine / other - 1,
                )


def _linear_primal(w: Floats, b: float, X: Floats, y: Floats, C: float, slope: float) -> float:
    return primal(w @ w / 2, X @ w + b, y, C, slope)


def _rehline(X: Floats, y: Floats, C: float, slope: float, goal: float) -> tuple[float, float]:
    """The time and objective of the loosest run that reaches the goal, or of the last one tried."""
    from rehline import ReHLine  # noqa: PLC0415 (optional)

    with_ones = np.column_stack([X, np.ones(len(y))])
    pieces = np.array([1, -slope] if slope else [1])[:, None]
    for tol in (1e-2, 1e-3, 1e-4):
        model = ReHLine(C=C, tol=tol, max_iter=int(_PEER_PASSES // with_ones.size))
        model._U, model._V = -C * pieces * y, C * pieces * np.ones(len(y))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ((seconds, _),) = race(partial(model.fit, with_ones), budget=0.5)
        objective = _linear_primal(model.coef_[:-1], model.coef_[-1], X, y, C, slope)
        if objective <= goal or model.n_iter_ >= model.max_iter:
            break
    return seconds, objective


def predict(data: Data) -> Iterator[Row]:
    for features in (10, 200):
        X, y = data.rows(features, 52_000)
        models = [model.fit(X[:2000], y[:2000]) for model in (PinSVC(tau=0), svm.SVC())]
        for size, calls in [(50_000, 1), (1, 200)]:

            def repeated(model: Any, rows: Floats = X[-size:], calls: int = calls) -> None:
                for _ in range(calls):
                    model.predict(rows)

            (ours, _), (theirs, _) = race(*(partial(repeated, model) for model in models))
            yield row("Predict", describe(features), size, ours / calls, "SVC", theirs / calls)


def start_up(data: Data) -> Iterator[Row]:
    """Whole processes: the import and a first fit, the one-time compilation, and peak memory."""

    def process(rows: int, code: str, **variables: str) -> float:
        command = [sys.executable, "-c", _ROWS.format(rows) + code]
        return peak_megabytes(command, env=environ | variables)

    ours = partial(process, 200, "from epinsvm import PinSVC; PinSVC().fit(X, y)")
    theirs = partial(process, 200, "from sklearn.svm import SVC; SVC().fit(X, y)")
    (warm, _), (peer, _) = race(ours, theirs, budget=20)
    yield row("Import and first fit", describe(20), 200, warm, "SVC", peer)
    with tempfile.TemporaryDirectory() as empty:
        ((cold, _),) = race(partial(process, 200, _EVERY_SOLVER, NUMBA_CACHE_DIR=empty), budget=0.1)
    yield row("The same, compiling every solver (once)", describe(20), 200, cold, "SVC", peer)
    large = partial(process, 100_000, "from epinsvm import PinSVC; PinSVC(tau=0).fit(X, y)")
    ((seconds, megabytes),) = race(large, budget=0.1)
    work = "Import and Gaussian fit, slope 0"
    yield row(work, describe(20), 100_000, seconds, "", np.nan, C=1, megabytes=megabytes)
