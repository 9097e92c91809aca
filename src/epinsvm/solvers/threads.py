"""Spread independent tiles of work over as many threads as BLAS may use."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

_owner = threading.Lock()
_borrowed = ContextVar("borrowed", default=0)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _allowed_threads() -> int:
    if libraries := _blas().lib_controllers:
        # Not the least: cvxpy's solvers bring a BLAS that was built for one thread.
        return int(max(library.num_threads for library in libraries))
    # Apple's Accelerate does not say, so read the limits that it and its users go by.
    limits = (os.environ.get(name, "") for name in ("VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS"))
    return min([cpu_count(), *(max(int(limit), 1) for limit in limits if limit.isdigit())])


@contextmanager
def borrowed_blas_threads() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many it had.

    The limit is global to the process, so only one caller at a time gets the threads. It
    may ask again inside.
    """
    if _borrowed.get() or not _owner.acquire(blocking=False):
        yield _borrowed.get() or 1
        return
    try:
        allowed = _allowed_threads()
        _borrowed.set(allowed)
        with _blas().limit(limits=1):
            yield allowed
    finally:
        _borrowed.set(0)
        _owner.release()


def for_each(work: Callable[[slice], None], tiles: Sequence[slice]) -> None:
    """Call `work` on every tile. Tiles must not write to the same place."""
    waiting = iter(tiles)

    def drain() -> None:
        try:
            for tile in waiting:
                work(tile)
        finally:
            for _ in waiting:  # After Ctrl-C or an error, leave the other threads nothing to do.
                pass

    if len(tiles) < 4:
        drain()
        return
    with borrowed_blas_threads() as threads, ThreadPoolExecutor(threads) as pool:
        others = [pool.submit(drain) for _ in range(threads - 1)]
        drain()
        for other in others:
            other.result()


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]
