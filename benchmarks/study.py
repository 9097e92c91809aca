"""The study beside the same grid through cvxpy, and how it grows."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
from measure import Data, Row, peak_megabytes, race, row
from release import RELEASE, first_release

from epinsvm.arrays import Floats
from epinsvm.estimators.batches import Rows
from epinsvm.estimators.candidates import Family
from epinsvm.losses.base import slope_limit
from epinsvm.solvers.convex import CvxpySolver
from epinsvm.solvers.kernels import Kernel
from epinsvm.study.config.load import resolve
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.data.get import load
from epinsvm.study.data.prepare import Cell, Split, prepare
from epinsvm.study.fitting.contest import Contest
from epinsvm.study.jobs.fits import matches

CORES = 2
CONFIG = resolve({})
_PEER = "cvxpy, its fastest route"
# At their default accuracy, which is looser than the study's.
_ROUTES = {
    "linear": [{"solver": "CLARABEL"}, {"solver": "PIQP"}],
    "rbf": [{"solver": "PIQP", "backend": "dense"}],  # Clarabel takes three times as long.
}


def _cell(dataset: str, repeat: int, noise: float) -> Cell:
    settings = CONFIG.model_dump(include={"protocol", "test_size", "folds", "seed"})
    return Cell(dataset=dataset, repeat=repeat, noise=noise, noise_kind="label", **settings)


def _split(dataset: str, repeat: int, noise: float) -> Split:
    source = next(each for each in CONFIG.datasets if each.name == dataset)
    return prepare(load(source), _cell(dataset, repeat, noise))


def _families(kernel: str) -> list[Family]:
    match = next(each for each in matches(CONFIG) if each.kernel == kernel)
    return Contest(match, _cell("wdbc", 0, 0), 455).candidates.families


def _bounded(family: Family, y: Floats) -> list[Any]:
    limit = slope_limit(y, np.ones(len(y)))
    return [setting for setting in family.route.settings if setting.loss.slope > limit]


def _cvxpy_seconds(family: Family, X: Floats, y: Floats, random: np.random.RandomState) -> float:
    """One random grid point, stated as `solver="cvxpy"` does, by whichever route is fastest.

    K is free of charge, and so are the checks and the polish that our own cvxpy fits add.
    """
    points, estimator = _bounded(family, y), family.estimators[family.candidates[0]]
    C, loss = points[random.randint(len(points))]
    gamma = estimator.gamma if estimator.kernel == "rbf" else 1.0
    solver = CvxpySolver(Kernel(estimator.kernel, gamma).between(X, X), estimator.tol)
    dual, times = loss.dual(y, np.full(len(y), C)), []
    solver.problem(dual)  # Computes K.
    for route in _ROUTES[estimator.kernel]:
        started = time.perf_counter()
        with suppress(cp.SolverError):
            solver.problem(dual)[0].solve(**route)
            times.append(time.perf_counter() - started)
    return min(times)


def grid_point(data: Data) -> Iterator[Row]:
    """WDBC's folds at each noise level. Our time includes K and the held-out values."""
    random = np.random.RandomState(0)
    for kernel, samples in [("linear", 10), ("rbf", 1)]:
        ours, points, theirs, families = 0.0, 0, [], _families(kernel)
        for noise in CONFIG.noise_levels:
            split = _split("wdbc", 0, noise)
            for held in (split.fold == fold for fold in range(CONFIG.folds)):
                X, y = split.X_train[~held], split.y_train[~held]
                rows, X_held = Rows(X, y, None), split.X_train[held]
                for family in families:
                    work = partial(_fit_and_predict, family, rows, X_held)
                    if not points:
                        work()  # Loads the compiled code.
                    ours += race(work, budget=1e-9)[0][0]
                    points += len(_bounded(family, y))
                    theirs += [_cvxpy_seconds(family, X, y, random) for _ in range(samples)]
        name = f"One grid point, {'linear' if kernel == 'linear' else 'Gaussian'}"
        yield row(name, "WDBC's folds", len(y), ours / points, _PEER, float(np.mean(theirs)))


def _fit_and_predict(family: Family, rows: Rows, X: Floats) -> None:
    for batch in family.fit(rows):
        batch.predict(X)


def _cvxpy_core_seconds(seed: int) -> float:
    """An estimate for the default grid, from a point of every data set, fold and γ."""
    random, total = np.random.RandomState(seed), 0.0
    families = [family for kernel in CONFIG.kernels for family in _families(kernel)]
    for dataset in CONFIG.datasets:
        split = _split(dataset.name, seed, random.choice(CONFIG.noise_levels))
        for fold in range(CONFIG.folds + 1):  # The last holds nothing out, as for the test rows.
            X, y = split.X_train[split.fold != fold], split.y_train[split.fold != fold]
            total += sum(len(_bounded(f, y)) * _cvxpy_seconds(f, X, y, random) for f in families)
    return total * CONFIG.repeats * len(CONFIG.noise_levels)


def _run(folder: str, config: dict[str, object], *arguments: str) -> tuple[float, float]:
    """Seconds for `epinsvm run`, and the peak megabytes of its largest process."""
    Path(folder, "config.yaml").write_text(json.dumps(config))
    program = Path(sys.executable).with_name("epinsvm")
    command = [program, "run", "--cores", str(CORES), *arguments]
    started = time.perf_counter()
    megabytes = peak_megabytes(command, cwd=folder)
    return time.perf_counter() - started, megabytes


def _alone(work: str, data: str, rows: int, seconds: float, megabytes: float) -> Row:
    return row(work, data, rows, seconds, "", np.nan, megabytes=megabytes)


def _fresh_run(config: dict[str, object], *arguments: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        return _run(folder, config, *arguments)


def _released_run() -> float:
    with first_release() as (files, environment), tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "snakemake", "--cores", str(CORES), "--quiet", "all"]
        smoke = ["--directory", folder, "--configfile", files / "workflow/presets/smoke.yaml"]
        options = {"cwd": files, "env": environment, "stdout": subprocess.DEVNULL}
        subprocess.run([*command, *smoke, "--until", "fit"], check=True, **options)  # Compiles.
        return race(partial(subprocess.run, command, check=True, **options), budget=1)[0][0]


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
        peer = f"{_PEER}, estimated", np.mean(estimates) / CORES
        yield row("The default study", *size, seconds, *peer, megabytes=megabytes)
        yield row(
            "The default study", *size, seconds, RELEASE, _released_run(), megabytes=megabytes
        )
        extras = _run(folder, {}, "--config", "fbeta=1")
        yield _alone("Of that: the tables, the figures and the report", *size, *extras)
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
