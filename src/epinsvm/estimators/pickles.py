"""Bring the pickled state of an earlier format up to date."""

from typing import Any

import numpy as np

from epinsvm.estimators.precision import zero_band


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    if "break_ties" in state:
        return state
    # Format 1 always broke ties, and kept a row of β for each pair, positive for its later class.
    state = state | {"break_ties": True}
    if "dual_coef_" not in state:
        return state
    beta, n_classes = state["dual_coef_"], len(state["classes_"])
    sign, codes = 1 if n_classes == 2 else -1, np.repeat(range(n_classes), state["n_support_"])
    coef = np.zeros((n_classes - 1, len(codes)))
    for row, first, second in zip(beta, *np.triu_indices(n_classes, 1), strict=True):
        coef[second - 1, codes == first] = sign * row[codes == first]
        coef[first, codes == second] = sign * row[codes == second]
    state |= {"dual_coef_": coef, "intercept_": sign * state["intercept_"], "origin_": None}
    state["zero_band_"] = zero_band(np.linalg.norm(beta, axis=1), 1.0)
    if state["kernel"] == "linear":
        state["coef_"] = sign * np.asarray(state["support_vectors_"].T @ beta.T).T
    return state
