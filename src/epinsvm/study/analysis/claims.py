"""The paper's seven claims, each with a rule, fixed in advance, that decides it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from epinsvm.study.analysis.records import ClaimOutcome, JudgedClaim
from epinsvm.study.analysis.statistics import LEVEL, MIN_DATASETS, win_tie_loss
from epinsvm.study.config.models import BUILT_IN, READINGS
from epinsvm.study.data.noise import NO_NOISE
from epinsvm.study.labels import (
    KERNELS,
    SELECTIONS,
    dataset_label,
    noise_label,
    points,
)

NAMED_BY_PAPER = ("wdbc", "monks3", "cloud")  # Of its eight data sets.
Finding = tuple[bool, str]  # Whether the claim holds, and what was measured.
_SLOPES: dict[str, Callable[[Any], Any]] = {"epin": np.exp, "epin-expm1": np.expm1}
_BOTH = ("svm", "pin")
_HIGH = 0.05  # An accuracy within five points of the best τ's counts as high.


class NotTestedError(Exception):
    """The run lacks something that a claim needs."""


@dataclass(frozen=True)
class Evidence:
    """The results for one reading of the loss and one selection."""

    means: pd.DataFrame  # A row for each data set, noise level, kernel and model.
    curves: pd.DataFrame
    reading: str

    def lead(
        self,
        kernel: str,
        noise: float | None,
        rivals: tuple[str, ...] = ("pin",),
        metric: str = "accuracy",
        dataset: str | None = None,
    ) -> pd.Series:
        """Epin-SVM's lead over the best rival on each set. `noise=None` averages all levels."""
        levels = [0, 0.05, 0.1] if noise is None else [noise]
        rows = self.means[self.means.kernel == kernel]
        if self.reading not in set(rows.model):
            raise NotTestedError(f"needs the {KERNELS[kernel]} kernel")
        rows = self._within(rows, (self.reading, *rivals), levels, dataset)
        table = rows.pivot_table(metric, "dataset", "model")
        return table[self.reading] - table[list(rivals)].max(axis=1)

    def along_tau(self) -> list[pd.DataFrame]:
        """For each kernel, accuracy without noise: a row for each data set, a column for each τ."""
        self._within(self.means, (self.reading,), [0], None)
        rows = self.curves[
            (self.curves.model == self.reading)
            & (self.curves.noise == 0)
            & (self.curves.tau.abs() <= 1)
        ]
        if not {-1, 1} <= set(rows.tau):
            raise NotTestedError("needs τ from −1 to 1")
        return [
            part.pivot(index="dataset", columns="tau", values="accuracy")
            for _, part in rows.groupby("kernel", sort=False)
        ]

    def _within(
        self, rows: pd.DataFrame, models: tuple[str, ...], levels: list[float], dataset: str | None
    ) -> pd.DataFrame:
        lacking = [BUILT_IN[model].label for model in models if model not in set(rows.model)]
        lacking += [
            f"{noise_label(level)} label noise" for level in levels if level not in set(rows.noise)
        ]
        if dataset and dataset not in set(rows.dataset):
            lacking.append(dataset_label(dataset))
        if not dataset and rows.dataset.nunique() < MIN_DATASETS:
            lacking.append(f"{MIN_DATASETS} data sets")
        if lacking:
            raise NotTestedError(f"needs {', '.join(lacking)}")
        return rows[rows.noise.isin(levels) & ((rows.dataset == dataset) | (dataset is None))]


def _counted(leads: pd.Series, rule: Callable[[float, float, float], bool]) -> Finding:
    """`rule` sees the shares of data sets won, level and lost."""
    counts = win_tie_loss(leads)
    measured = "{} ahead, {} level, {} behind".format(*counts)
    return rule(*(count / len(leads) for count in counts)), measured


def _single(lead: pd.Series, sign: int) -> Finding:
    return bool(round(sign * lead.iloc[0], 10) >= LEVEL), f"{points(lead.iloc[0])} points"


def _first(evidence: Evidence) -> Finding:
    wins = win_tie_loss(evidence.lead("linear", 0, _BOTH))[0]
    leads = evidence.lead("linear", 0)
    losses = win_tie_loss(leads)[2]
    measured = f"ahead of both on {wins} of {len(leads)}, behind Pin-SVM on {losses}"
    return wins >= len(leads) / 2 and not losses, measured


def _high_throughout(evidence: Evidence) -> Finding:
    tables = evidence.along_tau()
    high = [
        int((table.max(axis=1) - table.min(axis=1, skipna=False) <= _HIGH).sum())
        for table in tables
    ]
    total = sum(map(len, tables))
    return sum(high) > total / 2, f"{sum(high)} of {total} curves"


def _negative_best(evidence: Evidence) -> Finding:
    table = pd.concat(evidence.along_tau())
    negative = table.columns < 0
    wins = win_tie_loss(
        table.loc[:, negative].max(axis=1).fillna(0) - table.loc[:, ~negative].max(axis=1)
    )[0]
    return wins > 0, f"{wins} of {len(table)} curves"


@cache
def bayes_consistent(slope: float) -> bool:
    """Whether, for every class probability p ≠ ½, the expected loss has a minimum with p's sign."""
    p = np.delete(np.arange(1, 200) / 200, 99)[:, None]
    f = np.arange(-200, 201) / 20
    risk = p * np.maximum(1 - f, -slope * (1 - f)) + (1 - p) * np.maximum(1 + f, -slope * (1 + f))
    best = f[risk.argmin(axis=1)]
    # A minimum at the edge of the range is none: the risk falls without end.
    return bool(np.all((np.sign(best) == np.sign(2 * p[:, 0] - 1)) & (np.abs(best) < f[-1])))


def _theorem(evidence: Evidence) -> Finding:
    taus = np.arange(-20, 21) / 20
    failed = [tau for tau in taus if not bayes_consistent(_SLOPES[evidence.reading](tau))]
    if failed:
        return False, f"no minimiser for τ from {failed[0]:g} to {failed[-1]:g}"
    return True, f"the Bayes classifier at all {len(taus)} values of τ"


class Claim(NamedTuple):
    number: str
    text: str
    rule: str
    test: Callable[[Evidence], Finding]


CLAIMS = [
    Claim(
        "1",
        "Linear, no noise: Epin-SVM beats SVM and Pin-SVM on 4 of 8 sets, "
        "and is level with Pin-SVM on the rest.",
        "Ahead of both on half of the sets or more, and behind Pin-SVM on none.",
        _first,
    ),
    Claim(
        "2",
        "Linear, 5% noise: about 1 point ahead on 5 sets.",
        "Ahead of both on 5/8 of the sets or more.",
        lambda e: _counted(e.lead("linear", 0.05, _BOTH), lambda won, level, lost: won >= 5 / 8),
    ),
    Claim(
        "3a",
        "Linear, 10% noise: ahead on 2 sets.",
        "Ahead of both on a quarter of the sets or more.",
        lambda e: _counted(e.lead("linear", 0.1, _BOTH), lambda won, level, lost: won >= 1 / 4),
    ),
    Claim(
        "3b",
        "Linear, 10% noise: behind Pin-SVM on WDBC.",
        "Behind Pin-SVM there.",
        lambda e: _single(e.lead("linear", 0.1, dataset="wdbc"), -1),
    ),
    Claim(
        "4a",
        "Linear: the higher F1 on most sets.",
        "F1, averaged over 0, 5 and 10% noise, is ahead of both on more than half of the sets.",
        lambda e: _counted(
            e.lead("linear", None, _BOTH, "f1"), lambda won, level, lost: won > 1 / 2
        ),
    ),
    Claim(
        "4b",
        "Linear, 10% noise: a higher F1 than Pin-SVM on Monks3.",
        "F1 is ahead of Pin-SVM there.",
        lambda e: _single(e.lead("linear", 0.1, metric="f1", dataset="monks3"), 1),
    ),
    Claim(
        "5a",
        "Gaussian: level with Pin-SVM on most sets.",
        "Averaged over 0, 5 and 10% noise, level on more than half of the sets.",
        lambda e: _counted(e.lead("rbf", None), lambda won, level, lost: level > 1 / 2),
    ),
    Claim(
        "5b",
        "Gaussian: ahead of Pin-SVM on Monks3.",
        "Averaged over 0, 5 and 10% noise, ahead there.",
        lambda e: _single(e.lead("rbf", None, dataset="monks3"), 1),
    ),
    Claim(
        "5c",
        "Gaussian: ahead of Pin-SVM on Cloud.",
        "Averaged over 0, 5 and 10% noise, ahead there. One threshold on one column separates "
        "Cloud's classes, so every model scores about 100% and there is little room to be ahead.",
        lambda e: _single(e.lead("rbf", None, dataset="cloud"), 1),
    ),
    Claim(
        "6a",
        "Fig. 1: accuracy is high for all τ from −1 to 1.",
        "Without noise, on more than half of the curves (one for each set and kernel), every τ "
        "has a model within 5 points of the best τ.",
        _high_throughout,
    ),
    Claim(
        "6b",
        "Fig. 1: the best τ can be negative.",
        "Without noise, on at least one curve, the best negative τ is ahead of every other τ.",
        _negative_best,
    ),
    Claim(
        "7",
        "Theorem: the loss is Bayes-consistent for τ from −1 to 1.",
        "On a grid of τ and of class probabilities, the expected loss has a minimiser with the "
        "sign of the Bayes classifier. This needs no data.",
        _theorem,
    ),
]


def judge(runs: pd.DataFrame, curves: pd.DataFrame) -> list[JudgedClaim]:
    """Each claim with an outcome for each reading that ran, and both selections."""
    keys = ["dataset", "noise", "kernel", "model"]
    # The paper knows only random flips. Other runs keep their models' names, but match no level.
    runs = runs.assign(noise=runs.noise.where(runs.noise_kind.isin([NO_NOISE, "label"]), -1))
    evidence = {
        (reading, selection): Evidence(
            runs[runs.selection == selection]
            .groupby(keys, sort=False, as_index=False)[["accuracy", "f1"]]
            .mean(),
            curves[curves.selection == selection],
            reading,
        )
        for reading in READINGS
        if reading in set(runs.model)
        for selection in SELECTIONS
    }
    if not evidence:
        return []
    judged = []
    for number, text, rule, test in CLAIMS:
        outcomes = []
        for (reading, selection), each in evidence.items():
            try:
                holds, measured = test(each)
                verdict = "holds" if holds else "fails"
            except NotTestedError as lack:
                verdict, measured = "not tested", str(lack)
            outcomes.append(
                ClaimOutcome(
                    reading=reading, selection=selection, verdict=verdict, measured=measured
                )
            )
        judged.append(JudgedClaim(number=number, claim=text, rule=rule, outcomes=outcomes))
    return judged
