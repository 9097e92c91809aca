"""The statistical tests. Their unit is the data set or, in a run of too few, one set's split."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats
from statsmodels.stats.multitest import multipletests

from epinsvm.arrays import Floats
from epinsvm.study.analysis.records import (
    BETTER,
    NO_TEST,
    UNCLEAR,
    UNREACHABLE,
    WORSE,
    Comparison,
    NoRanking,
    Ranking,
)

ALPHA = 0.05
MIN_DATASETS = 6  # With five, even five wins have p = 0.0625.
LEVEL = 0.005  # Means within half a point are level: a test row is worth about one point.
Pair = tuple[str, str]  # A model and its rival.


def win_tie_loss(differences: Any) -> tuple[int, int, int]:
    rounded = np.round(np.asarray(differences, float), 10)
    wins, losses = int((rounded >= LEVEL).sum()), int((rounded <= -LEVEL).sum())
    return wins, len(rounded) - wins - losses, losses


def _corrected_error(differences: Floats, test_size: float) -> float | None:
    """The standard error of a mean over splits that share rows (Nadeau and Bengio 2003).

    Splits that all give the same difference say nothing of its spread.
    """
    if len(set(differences.round(10))) < 2:
        return None
    inflated = 1 / len(differences) + test_size / (1 - test_size)
    return float(np.sqrt(inflated * differences.var(ddof=1)))


def corrected_interval(
    differences: Floats, test_size: float, alpha: float = ALPHA
) -> tuple[float, float] | None:
    if (error := _corrected_error(differences, test_size)) is None:
        return None
    reach = special.stdtrit(len(differences) - 1, 1 - alpha / 2) * error
    return float(differences.mean() - reach), float(differences.mean() + reach)


def corrected_p(differences: Floats, test_size: float) -> float | None:
    if (error := _corrected_error(differences, test_size)) is None:
        return None
    return float(2 * special.stdtr(len(differences) - 1, -abs(differences.mean()) / error))


class SignedRanks:
    """Wilcoxon's exact two-sided test, and the estimate and interval that belong to it.

    Zeros are left out, and ties share their rank. SciPy has the test, but neither the interval
    nor the distribution that it takes.
    """

    def __init__(self, differences: Floats) -> None:
        kept = differences.round(10)[differences.round(10) != 0]
        doubled = (2 * stats.rankdata(np.abs(kept))).astype(int)  # Whole, also with ties.
        chances = np.ones(1)
        for rank in doubled:
            chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
        # The p-value of each doubled sum of the rarer sign's ranks.
        self._p_values = (2 * chances.cumsum()).clip(max=1)
        self._averages = np.sort(np.add.outer(kept, kept)[np.triu_indices(len(kept))] / 2)
        self.p = float(self._p_values[min(doubled[kept > 0].sum(), doubled[kept < 0].sum())])
        self.least_p = float(self._p_values[0])  # If all differences had one sign.
        self.estimate = float(np.median(self._averages)) if len(kept) else 0.0  # Hodges-Lehmann.

    def interval(self, alpha: float) -> tuple[float, float] | None:
        """None if no outcome could be significant, so that no shift is ruled out."""
        if self.least_p >= alpha:
            return None
        cut = (int((self._p_values < alpha).sum()) - 1) // 2
        return float(self._averages[cut]), float(self._averages[-1 - cut])


def holm(p_values: Sequence[float]) -> list[float]:
    return list(map(float, multipletests(p_values, method="holm")[1])) if p_values else []


def holm_levels(p_values: Sequence[float]) -> list[float]:
    """The level that Holm's steps hold each p-value to. Those after the first failure share its."""
    rejected = sum(p < ALPHA for p in holm(p_values))
    steps = stats.rankdata(p_values, method="min") - 1
    return [ALPHA / (len(p_values) - min(int(step), rejected)) for step in steps]


def over_datasets(scores: pd.DataFrame, pairs: Sequence[Pair]) -> list[Comparison]:
    """One family of Wilcoxon's tests. `scores` has a row for each data set."""
    differences = [(scores[model] - scores[rival]).to_numpy() for model, rival in pairs]
    tests = [SignedRanks(each) for each in differences]
    raw = [test.p for test in tests]
    return [
        _compared(pair, None, each, test.estimate, test.interval(level), p)
        for pair, each, test, level, p in zip(
            pairs, differences, tests, holm_levels(raw), holm(raw), strict=True
        )
    ]


def over_splits(
    scores: pd.DataFrame, pairs: Sequence[Pair], test_size: float, given: Collection[str] = ()
) -> list[Comparison]:
    """One family of corrected t-tests. `scores` has a row for each data set and split.

    The `given` data sets have one split, so their repeats say nothing of its luck.
    """
    differences = {
        (dataset, pair): (rows[pair[0]] - rows[pair[1]]).to_numpy()
        for dataset, rows in scores.groupby("dataset", sort=False)
        for pair in pairs
    }
    tested = {
        key: p
        for key, each in differences.items()
        if key[0] not in given and (p := corrected_p(each, test_size)) is not None
    }
    raw = [tested.get(key, 1.0) for key in differences]
    comparisons = []
    for (key, each), level, p in zip(differences.items(), holm_levels(raw), holm(raw), strict=True):
        found = (corrected_interval(each, test_size, level), p) if key in tested else (None, None)
        comparisons.append(_compared(key[1], key[0], each, each.mean(), *found))
    return comparisons


def _compared(
    pair: Pair,
    dataset: str | None,
    differences: Floats,
    estimate: float,
    interval: tuple[float, float] | None,
    p: float | None,
) -> Comparison:
    if p is None:
        verdict = NO_TEST
    elif interval is None:
        verdict = UNREACHABLE
    elif p >= ALPHA:
        verdict = UNCLEAR
    else:
        verdict = BETTER if estimate > 0 else WORSE
    return Comparison(
        model=pair[0],
        rival=pair[1],
        dataset=dataset,
        difference=float(differences.mean()),
        estimate=estimate,
        interval=interval,
        win_tie_loss=win_tie_loss(differences),
        p=p,
        verdict=verdict,
    )


def mean_ranks(scores: pd.DataFrame) -> pd.Series:
    """Each column's rank in a row, where 1 is the highest score, averaged over the rows."""
    return scores.round(10).rank(axis=1, ascending=False).mean()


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
    rounded = scores.round(10)
    all_tied = (rounded.nunique(axis=1) == 1).all()
    statistic, p = (0.0, 1.0) if all_tied else stats.friedmanchisquare(*rounded.to_numpy().T)
    means = mean_ranks(scores).sort_values(kind="stable")
    reach = critical_difference(n_models, n_datasets)
    groups: list[list[str]] = []
    for start in means:
        group = list(means.index[(means >= start) & ((means < start + reach) | (p >= ALPHA))])
        if len(group) > 1 and not any(set(group) <= set(earlier) for earlier in groups):
            groups.append(group)
    return Ranking(
        ranks=means.to_dict(), statistic=statistic, p=p, critical_difference=reach, groups=groups
    )
