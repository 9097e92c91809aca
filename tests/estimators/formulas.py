"""Losses that the package has never seen, and L-BFGS on the primal as their reference."""

import numpy as np
from samples import features_of, noisy
from scipy.optimize import minimize
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from epinsvm import FormulaSVC

NOT_CONVEX = {
    "cauchy": lambda u, a: np.log1p((u / a) ** 2),
    "geman": lambda u, a: u**2 / (a**2 + u**2),
    "tukey": lambda u, a: 1 - (1 - np.minimum((u / (2 * a + 1)) ** 2, 1)) ** 3,
    "sigmoid": lambda u, a: 1 + np.tanh(a * (u - 1)),
    "savage": lambda u, a: (1 + np.tanh(a * (u - 1) / 2)) ** 2 / 4,
    "log hinge": lambda u, a: np.log1p(a * np.maximum(u, 0)),
    "arctan pinball": lambda u, a: np.arctan(a * np.maximum(u, -0.3 * u)),
    "capped square": lambda u, a: np.minimum(np.maximum(u, 0) ** 2, 1 + a),
    "capped tube": lambda u, a: np.clip(np.abs(u) - 0.2, 0, 1 + a),
    "ripple": lambda u, a: np.logaddexp(0, 2 * u) + 0.15 * a * np.sin(2 * u) / (1 + u**2),
}


def reached(model, X, y, K, loss, costs):
    """The objective of the model that the user gets."""
    beta, support = model.dual_coef_[0], model.support_
    losses = loss(1 - y * model.decision_function(X))
    return beta @ K[np.ix_(support, support)] @ beta / 2 + np.sum(costs * losses)


def against_lbfgs(seed):
    """How far a fit is above L-BFGS's better end, from zero and from the hinge's model."""
    random = np.random.RandomState(seed)
    formula = list(NOT_CONVEX.values())[seed % len(NOT_CONVEX)]
    X, y = noisy(random.randint(60, 200), seed=seed)
    a, C, gamma = random.uniform(0.5, 2), 2 ** random.uniform(-3, 5), 2 ** random.uniform(-5, 0)
    kernel = random.choice(["linear", "rbf"])
    K = X @ X.T if kernel == "linear" else rbf_kernel(X, gamma=gamma)
    F = X if kernel == "linear" else features_of(K)

    def primal(plane):
        u = 1 - y * (F @ plane[:-1] + plane[-1])
        pull = -C * y * (formula(u + 1e-6, a) - formula(u - 1e-6, a)) / 2e-6
        value = plane[:-1] @ plane[:-1] / 2 + C * formula(u, a).sum()
        return value, np.append(plane[:-1] + F.T @ pull, pull.sum())

    hinge = SVC(C=C, kernel="precomputed").fit(K, y)
    start = np.append(hinge.dual_coef_[0] @ F[hinge.support_], hinge.intercept_)
    best = min(minimize(primal, x, jac=True, method="L-BFGS-B").fun for x in (0 * start, start))
    model = FormulaSVC(formula, C, kernel=kernel, gamma=gamma, a=a).fit(X, y)
    return reached(model, X, y, K, lambda u: formula(u, a), C) / best - 1
