"""Kernel problems of any size: SMO on working sets, with rows computed as they are needed."""

import numpy as np

from epinsvm.arrays import Indices, Mask
from epinsvm.solvers.dual import Dual, Slack, Solution
from epinsvm.solvers.row_cache import RowCache
from epinsvm.solvers.smo import smo
from epinsvm.solvers.stopping import check_for_stop

_ONE_SET = 1024  # Up to here, it pays to compute the whole matrix.


def decompose(cache: RowCache, dual: Dual, start: Solution, tol: float, max_steps: int) -> Solution:
    """Improve a feasible start until its KKT violation is below `tol`, or the steps run out."""
    if cache.whole or (cache.holds_all and len(start.beta) <= _ONE_SET):
        return cache.load_whole().solve(dual, start, tol, max_steps)
    beta, outputs = start.beta.copy(), start.outputs.copy()
    n, steps, working = len(beta), 0, np.empty(0, np.intp)
    while True:
        check_for_stop()
        slack = dual.slack(beta, outputs)
        violation = slack.violation
        if not violation >= tol or steps >= max_steps:
            return Solution(beta, outputs, steps, bool(violation < tol))

        if n > _ONE_SET and len(working) and (active := _active(slack)).sum() < n / 2:
            kept, rest = np.flatnonzero(active), np.flatnonzero(~active)
            shrunk = Solution(beta[kept], outputs[kept])
            part = decompose(cache.part(kept), dual.take(kept), shrunk, tol, max_steps - steps)
            change = np.zeros(n)
            change[kept] = part.beta - beta[kept]
            outputs[rest] += cache.dot_at(rest, change)
            beta[kept], outputs[kept] = part.beta, part.outputs
            steps, working = steps + part.iterations, working[:0]
            continue

        if n <= _ONE_SET:
            working, goal = np.arange(n), 0.9 * tol
        else:
            working, goal = _working_set(slack, working), max(tol / 2, violation / 5)
        block, subset = cache.block(working), dual.take(working)
        allowed = min(max_steps - steps, 20 * len(working))
        solved, taken = smo(block, subset, beta[working], outputs[working], goal, allowed)
        change = np.zeros(n)
        change[working] = solved - beta[working]
        if not change.any():  # The precision of the matrix is used up.
            return Solution(beta, outputs, steps, False)
        outputs += cache.dot(change)
        beta[working] = solved
        steps += taken


def _active(slack: Slack) -> Mask:
    """Rows that are nearly half of a violating pair. The others will probably stay on a bound."""
    margin = slack.violation / 5
    return (slack.rising >= slack.lowest - margin) | (slack.falling <= slack.highest + margin)


def _working_set(slack: Slack, last: Indices) -> Indices:
    """The worst violators on each side, and free variables of the last set against zigzag."""
    free = slack.free
    # The larger block fills a core's L2 cache; it pays only when many free variables interact.
    size = 512 if free.sum() > 200 or len(free) > 10_000 else 256
    still_free = last[free[last]][: size // 3]
    chosen, half = [], (size - len(still_free)) // 2
    taken = still_free
    for priority in (-slack.rising, slack.falling.copy()):
        priority[taken] = np.inf
        eligible = (priority < np.inf).nonzero()[0]  # Ties at infinity would slow the partition.
        if len(eligible) > half:
            eligible = eligible[priority[eligible].argpartition(half)[:half]]
        chosen.append(eligible)
        taken = np.concatenate([*chosen, still_free])
    return taken
