"""How many threads the tiles of a large fit get."""

import pytest
from threadpoolctl import threadpool_limits

from epinsvm.solvers import threads


def test_as_many_as_blas_may_use():
    threads._blas.cache_clear()
    with threadpool_limits(3), threads.borrowed_blas_threads() as count:
        assert count == 3


@pytest.mark.parametrize(("limit", "expected"), [("", 8), ("2", 2)])
def test_all_cores_where_blas_is_out_of_sight_as_on_apple_silicon(monkeypatch, limit, expected):
    none = threads._blas().select(internal_api="accelerate")
    monkeypatch.setattr(threads, "_blas", lambda: none)
    monkeypatch.setattr(threads, "cpu_count", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    with threads.borrowed_blas_threads() as count:
        assert count == expected
