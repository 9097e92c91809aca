"""AutoSVC's time. noisy_labels.py measures its accuracy."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from estimators import HINGE_GRID
from measure import Data, Row, describe, peak_megabytes, race, row
from sklearn import svm
from sklearn.model_selection import GridSearchCV

from epinsvm import AutoSVC
from epinsvm.study.data.get import load
from epinsvm.study.data.preprocess import Recipe
from epinsvm.study.data.source import Source

_TEST_ROWS = 1000
_FIT = """
import sys, time
import numpy as np
from epinsvm import AutoSVC
X, y = np.load(sys.argv[1]).values()
started = time.perf_counter()
AutoSVC().fit(X, y)
open(sys.argv[2], "w").write(str(time.perf_counter() - started))
"""


def auto_svc(data: Data) -> Iterator[Row]:
    """On the suite's sets as they are, and on generated ones with their 10% of random labels."""
    for name, size in [
        ("digits", 500),
        ("magic", 500),
        ("satellite", 1000),
        ("chess", 2000),
        (20, 2000),
        ("satellite", 5000),
    ]:
        if isinstance(name, int):
            X, y = data.rows(name, size + _TEST_ROWS)
        else:
            dataset = load(Source(name=name, source="bundled"))
            order = np.random.RandomState(1).permutation(len(dataset.y))[: size + _TEST_ROWS]
            X, y = dataset.X[order], dataset.y[order]
        X = Recipe.of(X[:size], categorical=np.zeros(X.shape[1], bool)).apply(X)
        models = AutoSVC(), GridSearchCV(svm.SVC(), HINGE_GRID)
        (ours, mine), (theirs, peer) = race(*(partial(m.fit, X[:size], y[:size]) for m in models))
        lead = mine.score(X[size:], y[size:]) - peer.score(X[size:], y[size:])
        yield row("Fit AutoSVC", describe(name), size, ours, "GridSearchCV(SVC)", theirs, lead=lead)


def large_auto_svc(data: Data) -> Iterator[Row]:
    """More wrong labels make more support vectors, and so a slower fit."""
    X, y = data.rows(20, 50_000)
    for share in (0, 0.25):
        with tempfile.TemporaryDirectory() as folder:
            rows, time = Path(folder, "rows.npz"), Path(folder, "seconds")
            np.savez(rows, X, np.where(np.random.RandomState(0).rand(len(y)) < share, -y, y))
            megabytes = peak_megabytes([sys.executable, "-c", _FIT, rows, time])
            shape = f"{describe(20)}, {share:.0%} more flipped" if share else describe(20)
            seconds = float(time.read_text())
            yield row("Fit AutoSVC", shape, len(y), seconds, "", np.nan, megabytes=megabytes)
