"""Single fits on shapes other than a dense, narrow table of two classes."""

import sys
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from measure import Data, Row, describe, peak_megabytes, primal, race, row
from scipy import sparse
from sklearn import svm
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import polynomial_kernel
from sklearn.preprocessing import normalize

from epinsvm import SVC, PinSVC
from epinsvm.arrays import Floats, Matrix

_CLASSES = """
from sklearn.datasets import make_blobs
X, y = make_blobs(10_000, {features}, centers={classes}, cluster_std={spread}, random_state=2)
"""


def _documents(count: int, words: int, length: int, seed: int) -> tuple[Matrix, Floats]:
    """Word counts that follow Zipf's law, with topics that lean to a class, and 5% wrong labels."""
    random = np.random.RandomState(seed)
    y, topics = random.choice([-1.0, 1.0], count), random.randint(10, size=count)
    zipf, drawn = 1 / (np.arange(words) + 5.0), np.empty((count, length), int)
    leaning = random.randn(words)
    for topic in range(10):
        flavour = random.randn(words)
        for label in (-1, 1):
            odds, rows = (
                zipf * np.exp(0.5 * flavour + 0.2 * label * leaning),
                (topics == topic) & (y == label),
            )
            drawn[rows] = random.choice(words, (rows.sum(), length), p=odds / odds.sum())
    places = np.arange(count, dtype=np.int32).repeat(length), drawn.ravel().astype(np.int32)
    counts = sparse.csr_array((np.ones(drawn.size), places), (count, words))
    return counts, y * np.where(random.rand(count) < 0.05, -1, 1)


def _linear_objective(model: Any, X: Matrix, y: Floats, slope: float) -> float:
    w = model.coef_[0]
    return primal(w @ w / 2, X @ w + model.intercept_[0], y, model.C, slope)


def sparse_text(data: Data) -> Iterator[Row]:
    for kind, count, words, length in [
        ("TF-IDF", 20_000, 50_000, 120),
        ("TF-IDF", 5_000, 20_000, 300),
        ("TF-IDF", 100_000, 200_000, 40),
        ("hashed", 2_000, 2**20, 100),
        ("hashed", 30_000, 2**18, 60),
    ]:
        counts, y = _documents(count, words, length, seed=count)
        if kind == "hashed":
            X = normalize(counts[:, np.random.RandomState(0).permutation(words)].sorted_indices())
        else:
            X = TfidfTransformer().fit_transform(counts)
        for C in (1, 10):
            models = SVC(C, kernel="linear"), svm.LinearSVC(C=C, loss="hinge", random_state=0)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Liblinear failed to converge")
                (ours, _), (theirs, _) = race(*(partial(model.fit, X, y) for model in models))
            mine, other = (_linear_objective(model, X, y, 0) for model in models)
            shape, peer = f"{kind}, {words:,} columns", 'LinearSVC(loss="hinge")'
            yield row(
                "Linear, sparse", shape, count, ours, peer, theirs, C=C, excess=mine / other - 1
            )


def wide(data: Data) -> Iterator[Row]:
    def precomputed(X: Floats, y: Floats, slope: float) -> PinSVC:
        return PinSVC(tau=slope, kernel="precomputed").fit(X @ X.T, y)

    for features, size, slope in [
        (601, 2000, 0),
        (1000, 1500, 0.5),
        (3000, 5000, 0),
        (5000, 1000, 0.5),
    ]:
        X, y = data.rows(features, size)
        (ours, model), (theirs, peer) = race(
            partial(PinSVC(tau=slope, kernel="linear").fit, X, y), partial(precomputed, X, y, slope)
        )
        excess = _linear_objective(model, X, y, slope) / peer.objective_ - 1
        work, route = f"Linear, dense, slope {slope}", "our precomputed kernel"
        yield row(work, describe(features), size, ours, route, theirs, C=1, excess=excess)


def many_classes(data: Data) -> Iterator[Row]:
    def megabytes(source: str, code: str) -> float:
        program = f"from {source} import SVC{code}SVC().fit(X, y); import time; time.sleep(0.6)"
        return peak_megabytes([sys.executable, "-c", program])

    for classes, features, spread in [
        (10, 20, 3),
        (10, 64, 20),
        (26, 16, 6),
        (100, 20, 3),
        (200, 30, 8),
    ]:
        code, made = _CLASSES.format(classes=classes, features=features, spread=spread), {}
        exec(code, made)
        X, y = made["X"], made["y"]
        (ours, model), (theirs, peer) = race(*(partial(m().fit, X, y) for m in (SVC, svm.SVC)))
        assert (model.predict(X[:1000]) == peer.predict(X[:1000])).mean() > 0.99
        memory = {
            "megabytes": megabytes("epinsvm", code),
            "peer_megabytes": megabytes("sklearn.svm", code),
        }
        shape = f"{classes} clusters, {features} features"
        yield row("Gaussian, many classes", shape, len(y), ours, "SVC", theirs, C=1, **memory)


def polynomial(data: Data) -> Iterator[Row]:
    for name, degree, coef0 in [(20, 3, 0), (100, 2, 1), ("magic", 3, 1), ("spambase", 3, 0)]:
        if not data.has(name):
            continue
        X, y = data.rows(name, 5000)
        options = {"degree": degree, "coef0": coef0, "gamma": 1 / X.shape[1]}
        models = SVC(kernel="poly", **options), svm.SVC(kernel="poly", **options)
        (ours, _), (theirs, _) = race(*(partial(model.fit, X, y) for model in models))
        objectives = []
        for model in models:
            beta = model.dual_coef_[0]
            outputs = polynomial_kernel(X, model.support_vectors_, **options) @ beta
            half_norm = beta @ outputs[model.support_] / 2
            objectives.append(primal(half_norm, outputs + model.intercept_[0], y, 1, 0))
        work, excess = f"Polynomial, degree {degree}", objectives[0] / objectives[1] - 1
        yield row(work, describe(name), len(y), ours, "SVC", theirs, C=1, excess=excess)
