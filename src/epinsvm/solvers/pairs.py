"""Thousands of small duals in compiled code: one for each pair of groups of rows."""

from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.solvers.dual import Dual, best_intercept, fill_slack, total_loss
from epinsvm.solvers.jit import compiled, helper
from epinsvm.solvers.kernels import Kernel
from epinsvm.solvers.smo import MOST_ROWS, Features, iterate, padded
from epinsvm.solvers.stopping import check_for_stop
from epinsvm.solvers.threads import for_each, slices
from epinsvm.solvers.vectors import add_rows, dot

_WORK_PER_CALL = 300_000_000


class PairSolutions(NamedTuple):
    beta: Floats  # For each row, its β against each other group, in their order.
    intercept: Floats  # For each pair.
    objective: Floats
    gap: Floats
    iterations: Indices
    solved: Mask  # If not, the pair needs more steps or digits than it gets here.


class _Space(NamedTuple):
    K: Floats
    vectors: Floats
    part: Floats
    moved: Indices


def can_solve(kernel: Kernel, sizes: Indices, budget: int) -> bool:
    most = 2 * padded(int(sizes.max()))
    fits = most <= MOST_ROWS and 4 * most**2 <= budget
    return fits and kernel.name != "precomputed" and (kernel.name != "poly" or kernel.degree < 8)


def solve_pairs(
    X: Floats, starts: Indices, kernel: Kernel, dual: Dual, tol: float, max_steps: int
) -> PairSolutions:
    """Rows are sorted by group. Each pair's dual is `dual` with its first group mirrored.

    β = 0 has to be feasible. Entries are float32, and `solved` says where that was enough.
    """
    pairs, gaussian = np.column_stack(np.triu_indices(len(starts) - 1, 1)), kernel.name == "rbf"
    columns = np.zeros(((X.shape[1] + 3) & ~3, len(X)))
    columns[: X.shape[1]] = X.T * np.sqrt(kernel.gamma) if gaussian else X.T
    form = (kernel.gamma, kernel.coef0, kernel.degree) if kernel.name == "poly" else (1.0, 0.0, 1)
    beta, counts = np.zeros((len(starts) - 2, len(X))), np.zeros(len(pairs), np.intp)
    found = PairSolutions._make([beta, *np.zeros((3, len(pairs))), counts, counts > 0])
    most = padded(2 * int(np.diff(starts).max()))

    def solve(part: slice) -> None:
        check_for_stop()
        K, vectors = np.empty((most, most), "f4"), np.empty((5, most), "f4")
        space = _Space(K, vectors, np.empty((8, most)), np.empty(most, np.intp))
        features = Features(
            np.empty(most, bool), np.empty((len(columns), most), "f4"), gaussian, *form
        )
        share = PairSolutions._make([beta, *(each[part] for each in found[1:])])
        _solve(columns, starts, pairs[part], dual, features, space, share, tol, max_steps)

    for_each(solve, slices(len(pairs), max(_WORK_PER_CALL // (most**2 * (len(columns) + 30)), 4)))
    return found


@compiled
def _solve(
    columns: Floats,
    starts: Indices,
    pairs: Indices,
    dual: Dual,
    features: Features,
    space: _Space,
    found: PairSolutions,
    tol: float,
    max_steps: int,
) -> None:
    part = space.part
    for number in range(len(pairs)):
        first, second = pairs[number, 0], pairs[number, 1]
        a, b = starts[first], starts[second]
        split = starts[first + 1] - a
        n = split + starts[second + 1] - b
        length = padded(n)
        for k in range(length):
            i, sign = (a + k, -1.0) if k < split else (b + min(k, n - 1) - split, 1.0)
            ends = (sign * dual.lower[i], sign * dual.upper[i]) if k < n else (0.0, 0.0)
            part[0, k], part[1, k], part[2, k] = sign * dual.linear[i], min(ends), max(ends)
            part[3, k], part[4, k], part[5, k], features.ready[k] = dual.ridge[i], 0.0, 0.0, False
        error = _load(columns, a, b, split, n, length, features, space.K)
        whole = Dual(part[0], part[1], part[2], part[3])
        own = Dual(part[0, :n], part[1, :n], part[2, :n], part[3, :n])
        beta, outputs, rising, falling = part[4, :n], part[5, :n], part[6, :n], part[7, :n]
        limit = min(max_steps, 100 * n + n * n)
        found.iterations[number] = iterate(
            space.K,
            None,
            features,
            whole,
            part[4, :length],
            part[5],
            space.vectors,
            0.9 * tol,
            limit,
        )
        count = 0
        for k in range(n):
            if beta[k] != 0:
                space.moved[count], rising[count] = k, beta[k]
                count += 1
            if k < split:
                found.beta[second - 1, a + k] = beta[k]
            else:
                found.beta[first, b + k - split] = beta[k]
        add_rows(space.K, space.moved[:count], rising, outputs)
        intercept = best_intercept(own, beta, outputs, rising, falling)
        norm, size = dot(beta, outputs), dot(beta, beta)
        objective = norm / 2 + total_loss(own, outputs, intercept)
        bound = dot(beta, own.linear) - norm / 2
        for k in range(n):
            bound -= own.ridge[k] * beta[k] ** 2 / 2
        found.intercept[number], found.objective[number] = intercept, objective
        found.gap[number] = objective - bound
        highest, lowest = fill_slack(own, beta, outputs, rising, falling)
        precise = error * np.sqrt(size) < tol / 4 and error * size < 1e-3 * norm
        found.solved[number] = highest - lowest < tol and precise


@helper
def _load(
    columns: Floats, a: int, b: int, split: int, n: int, length: int, features: Features, K: Floats
) -> float:
    """Copy a pair's rows, and fill in K's diagonal. Returns the rounding error of an entry."""
    X, norms = features.columns, K[0]
    for k in range(length):
        norms[k] = 0
    for f in range(len(X)):
        one, other, target = columns[f, a:], columns[f, b:], X[f]
        centre = (one[0] + other[0]) / 2 if features.gaussian else 0.0
        for k in range(split):
            target[k] = one[k] - centre
        rest = target[split:]
        for k in range(length - split):
            rest[k] = other[min(k, n - split - 1)] - centre
        for k in range(length):
            norms[k] += target[k] * target[k]
    largest = 0.0
    for k in range(length - 1, -1, -1):
        if features.gaussian:
            largest, K[k, k] = max(largest, np.sqrt(norms[k]) + 1), 1
        else:
            entry = (features.gamma * norms[k] + features.coef0) ** features.degree
            largest, K[k, k] = max(largest, abs(entry)), entry
    return 1e-7 * largest
