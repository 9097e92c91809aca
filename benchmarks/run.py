"""Run benchmarks, and rewrite the performance page's tables and plot from the measurements."""

import argparse
import os
import sys
from pathlib import Path

import auto
import estimators
import losses
import pandas as pd
import psutil
import reading
import shapes
import study
import tuning
from measure import Data
from page import MEASURED, write_page

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in [
        estimators.search,
        tuning.liquid,
        tuning.epin_grid,
        tuning.coarse_grids,
        auto.auto_svc,
        auto.large_auto_svc,
        estimators.gaussian,
        estimators.linear,
        shapes.sparse_text,
        shapes.wide,
        shapes.many_classes,
        shapes.polynomial,
        losses.tuning_the_rescaled_hinge,
        losses.tuning_a_formula,
        losses.tuning_the_twin,
        losses.large_bounded_fit,
        estimators.predict,
        estimators.start_up,
        reading.reading,
        study.grid_point,
        study.default_run,
        study.growth,
        study.larger_sets,
        study.extended,
    ]
}
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_WHOLE_STUDIES = ("default_run", "growth", "larger_sets", "extended")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--data", type=Path, help="a folder with UCI's original files")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"unknown: {', '.join(unknown)}")
    if any(os.environ.get(limit) != "1" for limit in _THREAD_LIMITS):  # They are read at import.
        os.execve(
            sys.executable,
            [sys.executable, *sys.argv],
            os.environ | dict.fromkeys(_THREAD_LIMITS, "1"),
        )
    estimators.compile_solvers()
    cores = psutil.Process().cpu_affinity()
    for name in arguments.names or BENCHMARKS:
        # scikit-learn-intelex ignores the thread limits, so side-by-side timings get one core.
        psutil.Process().cpu_affinity(cores if name in _WHOLE_STUDIES else cores[:1])
        rows = pd.DataFrame(BENCHMARKS[name](Data(arguments.data))).assign(benchmark=name)
        earlier = pd.read_csv(MEASURED) if MEASURED.exists() else rows[:0]
        table = pd.concat([earlier[earlier.benchmark != name], rows])
        table = table.sort_values(
            "benchmark", key=lambda names: names.map(list(BENCHMARKS).index), kind="stable"
        )
        table.to_csv(MEASURED, index=False, float_format="%.4g")
    write_page()


if __name__ == "__main__":
    main()
