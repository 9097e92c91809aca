"""One solve at another tolerance than the solver's own."""

from typing import Protocol

from epinsvm.solvers.dual import Dual, Solution


class Solver(Protocol):
    tol: float

    def solve(self, dual: Dual, start: Solution | None = None) -> Solution: ...


def solve_to(tol: float, solver: Solver, dual: Dual, start: Solution | None) -> Solution:
    own, solver.tol = solver.tol, tol
    try:
        return solver.solve(dual, start)
    finally:
        solver.tol = own
