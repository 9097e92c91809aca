"""The statistical tests. Their unit is the data set, never a repeat or a noise level."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from epinsvm.arrays import Floats
from epinsvm.study.analysis.records import Comparison, NoRanking, Ranking

ALPHA = 0.05
MIN_DATASETS = 6
LEVEL = 0.005  # Means within half a point are level: a test row is worth about one point.


def win_tie_loss(differences: Any) -> tuple[int, int, int]:
    rounded = np.round(np.asarray(differences, float), 10)
    wins, losses = int((rounded >= LEVEL).sum()), int((rounded <= -LEVEL).sum())
    return wins, len(rounded) - wins - losses, losses


def corrected_interval(differences: Floats, test_size: float) -> tuple[float, float] | None:
    """A 95% interval for a mean over splits that share training rows (Nadeau and Bengio 2003)."""
    count = len(differences)
    if count < 2:
        return None
    variance = (1 / count + test_size / (1 - test_size)) * differences.var(ddof=1)
    reach = stats.t.ppf(1 - ALPHA / 2, count - 1) * np.sqrt(variance)
    return float(differences.mean() - reach), float(differences.mean() + reach)


def wilcoxon(differences: Floats) -> float:
    differences = differences.round(10)
    return float(stats.wilcoxon(differences[differences != 0]).pvalue) if differences.any() else 1.0


def holm(p_values: list[float]) -> list[float]:
    return list(map(float, multipletests(p_values, method="holm")[1])) if p_values else []


def against_control(scores: pd.DataFrame, control: str) -> list[Comparison]:
    """Each other model against the control. `scores` has a row for each data set."""
    differences = {
        model: (scores[model] - scores[control]).to_numpy() for model in scores if model != control
    }
    adjusted = holm([wilcoxon(each) for each in differences.values()])
    # The smallest p-values possible: all data sets on which two models differ favour one.
    floors = holm([wilcoxon(np.abs(each)) for each in differences.values()])
    comparisons = []
    for (model, each), p, floor in zip(differences.items(), adjusted, floors, strict=True):
        nonzero = each[each.round(10) != 0]
        ahead = stats.rankdata(np.abs(nonzero).round(10)) @ np.sign(nonzero) > 0
        comparisons.append(
            Comparison(
                model=model,
                difference=each.mean(),
                win_tie_loss=win_tie_loss(each),
                p=p if len(scores) >= MIN_DATASETS else None,
                verdict=_verdict(len(scores), floor, p, ahead),
            )
        )
    return comparisons


def _verdict(n_datasets: int, floor: float, p: float, ahead: bool) -> str:
    if n_datasets < MIN_DATASETS:
        return "too few data sets"
    if floor >= ALPHA:
        return "significance cannot be reached"
    if p >= ALPHA:
        return "no significant difference"
    return "better" if ahead else "worse"


def critical_difference(n_models: int, n_datasets: int) -> float:
    """Nemenyi's: two mean ranks closer than this do not differ significantly."""
    q = stats.studentized_range.ppf(1 - ALPHA, n_models, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(n_models * (n_models + 1) / (6 * n_datasets)))


def ranking(scores: pd.DataFrame) -> Ranking | NoRanking:
    """Friedman's test and the groups that Nemenyi's cannot tell apart, or why there are none."""
    n_datasets, n_models = scores.shape
    if n_datasets < MIN_DATASETS:
        return NoRanking(
            why_not=f"A ranking needs {MIN_DATASETS} data sets; this run has {n_datasets}."
        )
    if n_models < 3:
        return NoRanking(why_not=f"A ranking needs three models; this run has {n_models}.")
    ranks = scores.round(10).rank(axis=1, ascending=False)
    all_tied = (ranks.nunique(axis=1) == 1).all()
    statistic, p = (0.0, 1.0) if all_tied else stats.friedmanchisquare(*ranks.to_numpy().T)
    means = ranks.mean().sort_values(kind="stable")
    reach = critical_difference(n_models, n_datasets)
    groups: list[list[str]] = []
    for start in means:
        group = list(means.index[(means >= start) & ((means < start + reach) | (p >= ALPHA))])
        if len(group) > 1 and not any(set(group) <= set(earlier) for earlier in groups):
            groups.append(group)
    return Ranking(
        ranks=means.to_dict(), statistic=statistic, p=p, critical_difference=reach, groups=groups
    )
