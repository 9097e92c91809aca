"""The statistical tests, against published worked examples."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import make_moons
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.svm import SVC

from epinsvm.study.analysis import statistics

# Demšar (2006), Table 6: the AUC of four variants of C4.5 on 14 data sets, times 1,000.
# SciPy's tests break the tie on the 13th set as the paper's ranks do.
DEMSAR = (
    pd.DataFrame(
        {
            "C4.5": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
            "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
            "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
            "m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
        }
    )
    / 1000
)


def test_friedman_and_nemenyi():
    ranking = statistics.ranking(DEMSAR)
    assert (ranking.statistic, ranking.p) == pytest.approx((10.2283464567, 0.0167215803))
    assert ranking.critical_difference == pytest.approx(1.25, abs=0.005)
    assert ranking.ranks == pytest.approx(
        {"C4.5": 3.143, "m": 2, "cf": 2.893, "m+cf": 1.964}, abs=1e-3
    )
    assert ranking.groups == [["m+cf", "m", "cf", "C4.5"]]  # Too weak here, as the paper says.


def test_wilcoxon_and_holm():
    (comparison,) = statistics.over_datasets(DEMSAR, [("m", "C4.5")])
    assert comparison.verdict == "better" and comparison.win_tie_loss == (10, 2, 2)
    # Darwin's plants, the example in SciPy's manual.
    darwin = np.array([6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75])
    assert statistics.SignedRanks(darwin).p == pytest.approx(0.041259765625)
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_the_corrected_interval():
    """From scikit-learn's example "Statistical comparison of models using grid search"."""
    X, y = make_moons(100, noise=0.352, random_state=1)
    splits = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    rbf, linear = (
        cross_val_score(SVC(kernel=kernel), X, y, scoring="roc_auc", cv=splits)
        for kernel in ("rbf", "linear")
    )
    interval = statistics.corrected_interval(rbf - linear, 0.1)
    assert interval == pytest.approx((-0.016445, 0.036445), abs=1e-6)


def test_the_estimate_and_its_interval():
    """Each end is where SciPy's test of the shifted differences turns significant."""
    before = np.array([1.83, 0.50, 1.62, 2.48, 1.68, 1.88, 1.55, 3.06, 1.30])
    after = np.array([0.878, 0.647, 0.598, 2.05, 1.06, 1.29, 1.06, 3.14, 1.29])
    test = statistics.SignedRanks(before - after)
    assert stats.wilcoxon(before - after - test.estimate + 1e-6).pvalue == 1
    for end, outwards in zip(test.interval(0.05), (-1e-6, 1e-6), strict=True):
        outside, inside = (stats.wilcoxon(before - after - end - x) for x in (outwards, -outwards))
        assert outside.pvalue < 0.05 <= inside.pvalue


@pytest.mark.parametrize("seed", range(5))
def test_ties_get_the_p_value_of_all_sign_changes(seed):
    differences = np.random.default_rng(seed).integers(-3, 6, 10).astype(float)
    ranks = stats.rankdata(abs(differences[differences != 0]))
    sums = np.array(list(product([-1, 1], repeat=len(ranks)))) @ ranks
    seen = np.sign(differences[differences != 0]) @ ranks
    assert statistics.SignedRanks(differences).p == pytest.approx((abs(sums) >= abs(seen)).mean())


@pytest.mark.parametrize("seed", range(20))
def test_intervals_agree_with_their_tests(seed):
    random = np.random.default_rng(seed)
    rows, pairs = random.integers(6, 30), [(model, "0") for model in "12345"]
    values = random.normal(random.normal(size=6), size=(rows, 6)).round(random.integers(3))
    scores = pd.DataFrame(values, pd.Index(["a"] * rows, name="dataset")).rename(columns=str)
    for row in statistics.over_datasets(scores, pairs) + statistics.over_splits(scores, pairs, 0.2):
        low, high = row.interval or (-np.inf, np.inf)
        assert (row.p < 0.05) == (row.verdict in ("better", "worse"))
        assert {"better": low >= 0, "worse": high <= 0}.get(row.verdict, low <= 0 <= high)
        assert low <= row.estimate <= high


def test_no_verdict_where_the_data_cannot_give_one():
    assert "needs 6 data sets" in statistics.ranking(DEMSAR[:5]).why_not
    # Six wins of six give p = 1/32, which Holm's correction for three models lifts above 0.05.
    rows = statistics.over_datasets(DEMSAR[:6], [(model, "C4.5") for model in DEMSAR.columns[1:]])
    assert {(row.verdict, row.interval) for row in rows} == {
        ("significance cannot be reached", None)
    }
    splits = DEMSAR.set_index(pd.Index(["given"] * 13 + ["once"], name="dataset"))
    rows = statistics.over_splits(splits, [("m", "C4.5")], 0.2, ["given"])
    assert [(row.verdict, row.interval) for row in rows] == [("no test", None)] * 2
