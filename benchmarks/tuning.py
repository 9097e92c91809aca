"""Searches beside the fastest peers, on larger data and on coarse grids."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
from estimators import HINGE_GRID
from measure import Data, Row, describe, race, row
from release import RELEASE, first_release
from sklearn.model_selection import GridSearchCV

from epinsvm import SVC, PathSearchCV, PinSVC

_TEST_ROWS = 600
_EPIN_SEARCH = """
import json, sys, time
import numpy as np
from epinsvm import EpinSVC, PathSearchCV
X, y = np.load(sys.argv[1]).values()
grid = {"C": 2.0 ** np.arange(-7, 8), "gamma": 2.0 ** np.arange(-7, 6, 2)}
grid["tau"] = np.linspace(-1, 1, 21)
for rows in (200, 1300):  # Compiles the solvers.
    PathSearchCV(EpinSVC(), grid | {"gamma": [0.1]}, cv=2).fit(X[:rows], y[:rows])
fold = [(np.arange(len(y) // 5, len(y)), np.arange(len(y) // 5))]
started = time.perf_counter()
search = PathSearchCV(EpinSVC(), grid, cv=fold, refit=False).fit(X, y)
print(json.dumps([time.perf_counter() - started, search.best_score_]))
"""


def liquid(data: Data) -> Iterator[Row]:
    """liquidSVM stops far earlier than `SVC`'s tol does, so we also run with a looser one."""
    if not find_spec("liquidSVM"):
        return
    sysconfig.get_config_vars()["SO"] = sysconfig.get_config_var("EXT_SUFFIX")  # It still asks.
    from liquidSVM import mcSVM  # noqa: PLC0415 (optional)

    for name, size in [
        ("magic", 1000),
        ("spambase", 1000),
        (30, 2000),
        ("spambase", 4000),
        ("magic", 4000),
        ("magic", 8000),
    ]:
        if not data.has(name):
            continue
        X, y = data.rows(name, size + _TEST_ROWS, unit_range=name != "spambase")
        grid = HINGE_GRID | ({"gamma": 2.0 ** np.arange(-10, -3)} if name == "spambase" else {})
        options = {"gammas": list(grid["gamma"] ** -0.5), "c_values": list(grid["C"])}
        searches = [PathSearchCV(SVC(tol=tol), grid) for tol in (1e-3, 0.1)]
        (theirs, peer), *timed = race(
            partial(mcSVM, X[:size], y[:size], threads=1, folds=5, scale=False, **options),
            *(partial(search.fit, X[:size], y[:size]) for search in searches),
            budget=4,
        )
        their_accuracy = 1 - peer.test(X[size:], y[size:])[1][0, 0]
        for seconds, search in timed:
            work = f"Tune the hinge SVM, tol {search.estimator.tol:g}"
            lead = search.score(X[size:], y[size:]) - their_accuracy
            yield row(work, describe(name), size, seconds, "liquidSVM", theirs, lead=lead)


def epin_grid(data: Data) -> Iterator[Row]:
    """One fold of five, in a process for each version."""
    with first_release() as (_, released), tempfile.NamedTemporaryFile(suffix=".npz") as file:
        for name, size in [(30, 2000), ("magic", 2000), ("spambase", 3000), (10, 5000)]:
            if not data.has(name):
                continue
            np.savez(file.name, *data.rows(name, size, unit_range=True))
            command = [sys.executable, "-c", _EPIN_SEARCH, file.name]
            (ours, score), (theirs, their_score) = (
                json.loads(subprocess.check_output(command, env=each))
                for each in (os.environ, released)
            )
            work = "Tune Epin-SVM, one fold"
            yield row(work, describe(name), size, ours, RELEASE, theirs, lead=score - their_score)


def coarse_grids(data: Data) -> Iterator[Row]:
    slopes = {"tau": [0, 0.1, 0.5, 1], "C": [0.1, 1, 10]}
    for label, name, size, options, grid in [
        ("4 τ × 3 C", 10, 3000, {}, slopes),
        ("4 τ × 3 C", "spambase", 4300, {}, slopes),
        ("4 τ × 3 C", 20, 800, {}, slopes),
        ("4 τ × 3 C, tol 1e-7", 20, 2000, {"tol": 1e-7}, slopes),
        ("4 τ × 3 C, linear", 20, 4000, {"kernel": "linear"}, slopes),
        ("2 C", 50, 9000, {"tau": 0}, {"C": [1, 100]}),
        ("3 γ", "magic", 5000, {"tau": 0}, {"gamma": [0.01, 0.1, 1]}),
    ]:
        if data.has(name):
            X, y = data.rows(name, size)
            searches = (
                kind(PinSVC(**options), grid, cv=3) for kind in (PathSearchCV, GridSearchCV)
            )
            (ours, mine), (theirs, peer) = race(*(partial(s.fit, X, y) for s in searches), budget=4)
            lead, route = mine.best_score_ - peer.best_score_, "GridSearchCV(PinSVC)"
            yield row(f"Search {label}", describe(name), size, ours, route, theirs, lead=lead)
