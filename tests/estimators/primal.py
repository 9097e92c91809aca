"""The primal, written without the package."""

import warnings

import cvxpy as cp


def primal_optimum(X, y, C, loss, scales=1.0):
    """The least value of ½‖w‖² + Σ C · loss(u), where `loss` builds a cvxpy expression.

    X has been divided by `scales`. The value is that of a model, so it is never too low.
    """
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    u = 1 - cp.multiply(y, X @ w + b)
    objective = cp.sum_squares(w / scales) / 2 + cp.sum(cp.multiply(C, loss(u)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        cp.Problem(cp.Minimize(objective)).solve("CLARABEL", tol_gap_rel=1e-10, tol_feas=1e-10)
    return objective.value


def huber_pinball(u, tau, delta):
    # cvxpy's huber(x, M) is x² up to M, and 2M|x| − M² beyond.
    return (cp.huber(cp.pos(u), delta) + cp.huber(cp.neg(u), tau * delta)) / (2 * delta)
