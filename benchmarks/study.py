"""The study beside the same grid through cvxpy with Clarabel, and how it grows."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cvxpy as cp
import numpy as np
from measure import Data, Row, peak_megabytes, race, row

from epinsvm.arrays import Floats
from epinsvm.estimators.candidates import Family, Fold
from epinsvm.losses.base import slope_limit
from epinsvm.study.config.load import resolve
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.data.get import load
from epinsvm.study.data.prepare import Split, prepare
from epinsvm.study.fitting.contestants import base_estimator, candidates
from epinsvm.study.fitting.fit import Contest

CORES = 2
CONFIG = resolve({})


def _split(dataset: dict[str, str], repeat: int, noise: float) -> Split:
    settings = {
        key: CONFIG[key] for key in ("noise_kind", "protocol", "test_size", "folds", "seed")
    }
    return prepare(load(dataset), repeat, name=dataset["name"], noise=noise, **settings)


def _families(kernel: str) -> list[Family]:
    shared = {key: CONFIG["grid"][key] for key in ("C", "gamma")}
    estimators = {
        model["name"]: (base_estimator(model).set_params(tol=1e-8), model["grid"])
        for model in CONFIG["models"]
    }
    return Contest(
        {name: candidates(*entry, shared, kernel) for name, entry in estimators.items()}
    ).families


def _bounded(family: Family, y: Floats) -> list[tuple[float, float]]:
    limit = slope_limit(y, np.ones(len(y)))
    return [(C, loss.slope) for C, loss in family.route.settings if loss.slope > limit]


def _clarabel_seconds(family: Family, X: Floats, y: Floats, random: np.random.RandomState) -> float:
    """One random grid point, stated and solved in the usual way. K is free of charge."""
    points = _bounded(family, y)
    C, slope = points[random.randint(len(points))]
    linear = family.estimator.kernel == "linear"
    K = None if linear else np.exp(-family.estimator.gamma * ((X[:, None] - X) ** 2).sum(axis=2))
    started, beta = time.perf_counter(), cp.Variable(len(y))
    quadratic = cp.sum_squares(X.T @ beta) if linear else cp.quad_form(beta, cp.psd_wrap(K))
    constraints = [cp.sum(beta) == 0, cp.multiply(y, beta) >= -slope * C, cp.multiply(y, beta) <= C]
    cp.Problem(cp.Minimize(quadratic / 2 - y @ beta), constraints).solve(solver="CLARABEL")
    return time.perf_counter() - started


def grid_point(data: Data) -> Iterator[Row]:
    """WDBC's folds at each noise level. Our time includes K and the held-out values."""
    random = np.random.RandomState(0)
    for kernel, samples in [("linear", 10), ("rbf", 1)]:
        ours, points, theirs, families = 0.0, 0, [], _families(kernel)
        for noise in CONFIG["noise_levels"]:
            split = _split({"name": "wdbc", "source": "bundled"}, 0, noise)
            for held in (split.fold == fold for fold in range(CONFIG["folds"])):
                X, y = split.X_train[~held], split.y_train[~held]
                fold = Fold(X, y, None, split.X_train[held])
                for family in families:
                    if not points:
                        list(family.fit(fold))  # Loads the compiled code.
                    ours += race(partial(list, family.fit(fold)), budget=1e-9)[0][0]
                    points += len(_bounded(family, y))
                    theirs += [_clarabel_seconds(family, X, y, random) for _ in range(samples)]
        work = f"One grid point, {'linear' if kernel == 'linear' else 'Gaussian'}"
        yield row(
            work, "WDBC's folds", len(y), ours / points, "cvxpy (Clarabel)", float(np.mean(theirs))
        )


def _cvxpy_core_seconds(seed: int) -> float:
    """An estimate for the default grid, from a point of every data set, fold and γ."""
    random, total = np.random.RandomState(seed), 0.0
    families = [family for kernel in CONFIG["kernels"] for family in _families(kernel)]
    for dataset in CONFIG["datasets"]:
        split = _split(dataset, seed, random.choice(CONFIG["noise_levels"]))
        for fold in range(
            CONFIG["folds"] + 1
        ):  # The last holds nothing out: it is the test-tuned search.
            X, y = split.X_train[split.fold != fold], split.y_train[split.fold != fold]
            total += sum(
                len(_bounded(family, y)) * _clarabel_seconds(family, X, y, random)
                for family in families
            )
    return total * CONFIG["repeats"] * len(CONFIG["noise_levels"])


def _run(folder: str, config: dict[str, object], *arguments: str) -> tuple[float, float]:
    """Seconds for `epinsvm run`, and the peak megabytes of its largest process."""
    Path(folder, "config.yaml").write_text(json.dumps(config))
    program = Path(sys.executable).with_name("epinsvm")
    command = [program, "run", "--cores", str(CORES), "--quiet", "all", *arguments]
    started = time.perf_counter()
    megabytes = peak_megabytes(command, cwd=folder)
    return time.perf_counter() - started, megabytes


def _alone(work: str, data: str, rows: int, seconds: float, megabytes: float) -> Row:
    return row(work, data, rows, seconds, "", np.nan, megabytes=megabytes)


def _fresh_run(config: dict[str, object], *arguments: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        return _run(folder, config, *arguments)


def default_run(data: Data) -> Iterator[Row]:
    """cvxpy is sampled before and after the run, on as many cores, to meet the same load."""
    size = "8 sets, 240 cells", 569
    with (
        ProcessPoolExecutor(CORES, get_context("spawn")) as pool,
        tempfile.TemporaryDirectory() as folder,
    ):
        estimates = list(pool.map(_cvxpy_core_seconds, range(CORES)))
        seconds, megabytes = _run(folder, {})
        estimates += pool.map(_cvxpy_core_seconds, range(CORES, 2 * CORES))
        peer = "cvxpy (Clarabel), estimated", np.mean(estimates) / CORES
        yield row("The default study", *size, seconds, *peer, megabytes=megabytes)
        extras = _run(folder, {}, "--forcerun", "verdict", "summary_figures", "loss_figures")
        yield _alone("Of that: the report, its tests and its figures", *size, *extras)
        dry = min(_run(folder, {}, "--dry-run") for _ in range(3))
        yield _alone("A dry run with nothing to do", *size, *dry)


def growth(data: Data) -> Iterator[Row]:
    config = {"models": ["epin"], "kernels": ["linear"], "grid": {"C": [0.5, 8], "tau": [0]}}
    for repeats in (10, 100):
        measured = _fresh_run(config | {"repeats": repeats})
        yield _alone(
            "A study on a two-point grid", f"8 sets, {24 * repeats:,} cells", 569, *measured
        )


def larger_sets(data: Data) -> Iterator[Row]:
    if not data.folder:
        return
    for name, repeats, levels in [("cloud", 10, [0]), ("spambase", 1, [0, 0.1])]:
        config = {"datasets": [name], "repeats": repeats, "noise_levels": levels}
        measured = _fresh_run(config | {"source": str(data.folder.resolve())})
        cells = f"{name.title()}, {repeats * len(levels)} cells"
        yield _alone("The whole grid on one larger set", cells, CATALOGUE[name].rows, *measured)


def extended(data: Data) -> Iterator[Row]:
    measured = _fresh_run({}, "--preset", "extended")
    yield _alone("The extended preset", "8 sets, 160 cells", 569, *measured)
