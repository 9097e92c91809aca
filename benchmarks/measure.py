"""What the benchmarks share: data, timing, and objectives computed outside the solvers."""

import re
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from epinsvm.arrays import Floats
from epinsvm.study.config.datasets import resolve_dataset
from epinsvm.study.data.get import load

Row = dict[str, Any]


class Data:
    """Real data from a folder of UCI's files, and generated data, with labels ±1."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def has(self, name: str | int) -> bool:
        return isinstance(name, int) or name == "wdbc" or self.folder is not None

    def rows(self, name: str | int, count: int, unit_range: bool = False) -> tuple[Floats, Floats]:
        """Rows of a UCI set, or generated rows with `name` features and 10% random labels."""
        if isinstance(name, int):
            X, positive = make_classification(
                count, name, n_informative=name // 2, flip_y=0.1, random_state=1
            )
        else:
            origin = str(self.folder or "bundled")
            dataset = load(resolve_dataset(name, origin))
            order = np.random.RandomState(1).permutation(len(dataset.X))[:count]
            X, positive = dataset.X[order], dataset.positive[order]
        return (MinMaxScaler() if unit_range else StandardScaler()).fit_transform(X), np.where(
            positive, 1.0, -1.0
        )


def describe(name: str | int) -> str:
    return (
        f"generated, {name} features"
        if isinstance(name, int)
        else {"wdbc": "WDBC", "magic": "MAGIC"}.get(name, name.title())
    )


def race(*contenders: Callable[[], Any], budget: float = 2.0) -> list[tuple[float, Any]]:
    """Each one's best time and result. They take turns, up to five times while the budget lasts."""
    best: list[tuple[float, Any]] = [(np.inf, None)] * len(contenders)
    spent = [0.0] * len(contenders)
    for _ in range(5):
        for place, contender in enumerate(contenders):
            if spent[place] < budget / 2:
                started = time.perf_counter()
                result = contender()
                seconds = time.perf_counter() - started
                best[place] = min(best[place][0], seconds), result
                spent[place] += seconds
    return best


def peak_megabytes(command: list[Any], **options: Any) -> float:
    """Run a command. Returns the high-water mark of its largest process, as Linux records it."""
    process, kilobytes = psutil.Popen(command, stdout=subprocess.DEVNULL, **options), 0
    while True:
        with suppress(psutil.TimeoutExpired):
            assert process.wait(timeout=0.25) == 0
            return kilobytes / 1024
        for each in [process, *process.children(recursive=True)]:
            with suppress(OSError, IndexError):  # It has just ended.
                status = Path(f"/proc/{each.pid}/status").read_text()
                kilobytes = max(kilobytes, int(re.findall(r"VmHWM:\s*(\d+)", status)[0]))


def primal(half_norm: float, values: Floats, y: Floats, C: float, slope: float) -> float:
    shortfall = 1 - y * values
    return float(half_norm + C * np.maximum(shortfall, -slope * shortfall).sum())


def gaussian_primal(
    model: Any, X: Floats, y: Floats, C: float, slope: float, gamma: float
) -> float:
    beta, vectors = np.ravel(model.dual_coef_), X[model.support_]
    outputs = np.concatenate(
        [rbf_kernel(X[n : n + 1000], vectors, gamma) @ beta for n in range(0, len(X), 1000)]
    )
    return primal(beta @ outputs[model.support_] / 2, outputs + model.intercept_[0], y, C, slope)


def row(work: str, data: str, rows: int, ours: float, peer: str, theirs: float, **more: Any) -> Row:
    result = {
        "work": work,
        "data": data,
        "rows": rows,
        **more,
        "seconds": ours,
        "peer": peer,
        "peer_seconds": theirs,
    }
    print(f"{theirs / ours:8.1f}×  {result}", flush=True)
    return result
