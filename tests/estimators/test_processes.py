"""What only a process of its own can show: imports, the compiled cache, and Ctrl-C."""

import os
import pkgutil
import shutil
import signal
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

from numba.extending import is_jitted

import epinsvm.solvers

FIT = """
import sys
import numpy as np
from epinsvm import EpinSVC, PathSearchCV, PinSVC
X = np.random.RandomState(0).randn(60, 3)
print(PinSVC().fit(X, X[:, 0] > 0).objective_)
"""


def start(code, **environment):
    command = [sys.executable, "-c", code]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | environment, **pipes)


def output(process):
    printed, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    return printed.strip()


def test_a_fit_loads_nothing_of_the_study():
    code = FIT + "print({'snakemake', 'cvxpy', 'matplotlib'} & set(sys.modules))"
    assert output(start(code)).endswith("set()")


def test_two_processes_on_a_cold_cache_and_one_without_any_agree(tmp_path):
    # Files where Numba would make its folders stop root too, which permissions would not.
    package = tmp_path / "epinsvm"
    shutil.copytree(
        Path(epinsvm.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    for blocker in (
        package / "__pycache__",
        package / "solvers" / "__pycache__",
        tmp_path / "home",
    ):
        blocker.touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home"))
    processes = [start(FIT, NUMBA_CACHE_DIR=str(tmp_path / "cache")) for _ in range(2)]
    processes.append(start(FIT, PYTHONPATH=str(tmp_path), **nowhere))
    assert len({output(process) for process in processes}) == 1
    assert not list(package.rglob("*.nbi"))


def test_ctrl_c_stops_a_long_fit():
    process = start(
        FIT
        + """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.RandomState(0).randn(300_000, 20)
y = np.arange(len(X)) % 2
PinSVC().fit(X[:1500], y[:1500])
print("fitting", flush=True)
PinSVC(C=1000).fit(X, y)  # This would take hours.
"""
    )
    try:
        while process.stdout.readline() not in ("fitting\n", ""):
            pass
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate(timeout=30)[1]
    finally:
        process.kill()


def test_compiled_code_calls_only_what_is_inlined():
    """Otherwise a process that compiles can get other bits than one that loads the cache."""
    names = [
        each.name for each in pkgutil.walk_packages(epinsvm.solvers.__path__, "epinsvm.solvers.")
    ]
    modules = map(import_module, [*names, "epinsvm.losses.pieces", "epinsvm.estimators.voting"])
    functions = {f for module in modules for f in vars(module).values() if is_jitted(f)}
    called = [f.py_func.__globals__.get(name) for f in functions for name in f.__code__.co_names]
    inlined = {f.__name__: f.targetoptions["forceinline"] for f in called if is_jitted(f)}
    assert len(inlined) > 10 and all(inlined.values()), inlined
