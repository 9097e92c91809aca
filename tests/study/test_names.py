"""A fit's name changes with all that it depends on, and with nothing else."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from commands import ROOT, TINY
from in_process import planned

from epinsvm.study.errors import StudyError
from epinsvm.study.jobs import digests, resources, store

OWN = {"name": "my set", "path": "my set.csv", "target": "positive"}
TREE = {"name": "Tree", "estimator": "sklearn.tree.DecisionTreeClassifier"}
CONFIG = TINY | {"datasets": [OWN]}


def names(**changes):
    return {fit.key for job in planned(CONFIG | changes).jobs.values() for fit in job.fits}


@pytest.fixture(autouse=True)
def before(folder):
    shutil.copy(ROOT / "data/bundled/spect.csv", OWN["path"])
    return names()


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"grid": {"C": [1, 4], "tau": [0]}},
        {"grid": {"C": [1, 8], "tau": [1]}},
        {"folds": 2, "repeats": 3},
        {"test_size": 0.3},
        {"protocol": "literal"},
        {"scoring": "gmean"},
        {"search_solver": "cvxpy"},
        {"noise_levels": [0.1]},
        {"kernels": ["rbf"]},
        {"datasets": [OWN | {"positive": 1}]},
        {"datasets": [OWN | {"max_rows": 100}]},
        {"datasets": [OWN | {"drop": ["x1"]}]},
        {"datasets": [OWN | {"categorical": ["x1"]}]},
    ],
    ids=str,
)
def test_a_setting_refits(before, change):
    assert not before & names(**change)


def test_the_kind_of_noise_refits():
    assert not names(noise_levels=0.1) & names(noise_levels=0.1, noise_kind="feature")
    assert len(names(noise_levels=[0, 0.1], noise_kind=["label", "class"])) == 6


def test_beta_refits_only_where_it_tunes():
    assert not names(scoring="fbeta") & names(scoring="fbeta", fbeta=3)


@pytest.mark.parametrize(
    "change",
    [
        {"metrics": ["roc_auc"], "fbeta": 3},
        {"noise_kind": ["outlier", "boundary"]},
        {"noise_levels": ["0.0"], "uci_timeout": 5},
        {"datasets": [OWN | {"max_rows": 1000, "keep": "x1"}]},
        {"models": ["EPIN", "svm"]},
        {"grid": TINY["grid"] | {"gamma": [3], "delta": [1]}},
    ],
    ids=str,
)
def test_a_setting_that_no_fit_uses_refits_nothing(before, change):
    assert before == names(**change)


@pytest.mark.parametrize(
    ("change", "new"),
    [
        ({"models": [*TINY["models"], "squared", TREE]}, 4),
        ({"datasets": ["haberman", OWN]}, 2),
        ({"noise_levels": [0, 0.1]}, 2),
        ({"kernels": ["rbf", "linear"]}, 2),
        ({"repeats": 11}, 9),
    ],
    ids=str,
)
def test_an_addition_fits_only_itself(before, change, new):
    after = names(**change)
    assert before < after and len(after - before) == new


def test_the_values_of_a_file_count_and_not_its_bytes(before):
    path = Path(OWN["path"])
    path.write_text(path.read_text().replace(",", ";"))
    assert names() == before
    path.write_text(path.read_text() + "1;" * 22 + "1\n")
    assert not names() & before


def test_groups_count_and_the_names_of_classes_do_not(before):
    rows = pd.read_csv(OWN["path"])
    rows.replace({"positive": {0: "ill", 1: "well"}}).to_csv(OWN["path"], index=False)
    assert names() == before
    found = []
    for size in (2, 3):
        rows.assign(patient=rows.index // size).to_csv(OWN["path"], index=False)
        found.append(names(datasets=[OWN | {"group": "patient"}]))
    assert len(before.union(*found)) == 3 * len(before)


def test_a_test_file_counts_and_then_test_size_does_not():
    rows, given = pd.read_csv(OWN["path"]).sample(frac=1, random_state=0), OWN | {"test_path": "t"}
    found = []
    for cut, end in [(200, 267), (200, 266), (201, 267)]:
        rows[:cut].to_csv(OWN["path"], index=False)
        rows[cut:end].to_csv("t", index=False)
        found.append(names(datasets=[given]))
    assert len(set.union(*found)) == 6 and names(datasets=[given], test_size=0.5) == found[-1]


def test_the_seed_names_a_reading_only_through_its_sample():
    for entry, differs in [(OWN, False), (OWN | {"max_rows": 100}, True)]:
        first, second = (planned(CONFIG | {"datasets": [entry], "seed": n}) for n in (0, 1))
        assert (first.readings.keys() != second.readings.keys()) == differs


@contextmanager
def forgetting():
    caches = [digests.code_of, digests._inspect, digests._installed]
    try:
        for cache in caches:
            cache.cache_clear()
        yield
    finally:
        for cache in caches:
            cache.cache_clear()


@pytest.mark.parametrize(
    ("file", "text", "refits"),
    [
        ("solvers/smo.py", "EDITED = 1\n", True),
        ("study/data/noise.py", "EDITED = 1\n", True),
        ("solvers/smo.py", "# A comment.\n", False),
        ("study/data/catalogue.py", "EDITED = 1\n", False),
        ("study/config/models.py", "EDITED = 1\n", False),
        ("estimators/smooth.py", "EDITED = 1\n", False),
        ("study/reporting/figures/style.py", "WIDTH = 6\n", False),
    ],
)
def test_only_the_code_behind_a_fit_refits(before, folder, monkeypatch, file, text, refits):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "src", folder / "src", ignore=ignored)
    report, path = planned(CONFIG).report, folder / "src/epinsvm" / file
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")
    monkeypatch.setattr(digests, "_PACKAGE_PARENT", folder / "src")
    with forgetting():
        assert (names() != before) == refits
        if "style" in file:
            assert planned(CONFIG).report != report


def test_a_helper_of_a_users_module_counts(folder):
    (folder / "own_tree.py").write_text("from own_helper import Tree\n")
    found = []
    for tree in ("DecisionTreeClassifier", "ExtraTreeClassifier"):
        (folder / "own_helper.py").write_text(f"from sklearn.tree import {tree} as Tree\n")
        with forgetting():
            found.append(names(models=[TREE | {"estimator": "own_tree.Tree"}]))
    assert not found[0] & found[1]


def test_nothing_is_stored_if_a_file_changed_meanwhile(monkeypatch):
    source, result = Path(OWN["path"]), store.fit_path("key")
    monkeypatch.setattr(store, "watched", {str(source): store.file_digest(source)})
    with pytest.raises(StudyError, match="changed during the run"), store.written(result) as draft:
        draft.write_text("a result")
        source.write_text("edited")
    assert not result.exists()


def test_a_large_set_spreads_over_more_and_larger_jobs():
    Path("large.csv").write_text("x,y\n" + "".join(f"{n % 7},{n % 2}\n" for n in range(5000)))
    large = {"name": "large", "path": "large.csv", "target": "y"}
    small, *others = planned({"datasets": ["sonar", large], "noise_levels": [0]}).jobs.values()
    assert [fit.cell.dataset for fit in small.fits].count("sonar") == 20
    assert len(others) >= 10
    assert all(sum(fit.match.kernel == "rbf" for fit in job.fits) <= 1 for job in others)
    (alone,) = planned({"datasets": ["sonar"], "noise_levels": [0]}).jobs.values()
    for need in (resources.megabytes, resources.minutes):
        assert need(alone) < max(map(need, others))


def test_small_sets_share_a_few_jobs_that_end_with_short_ones():
    config = {"datasets": ["iris", "wine", "zoo", "glass"], "repeats": 210}
    jobs = planned(TINY | config).jobs.values()
    keys, sizes = [fit.key for job in jobs for fit in job.fits], [len(job.fits) for job in jobs]
    assert len(keys) == len(set(keys)) == 4 * 210
    assert sizes == sorted(sizes, reverse=True) and 8 <= len(sizes) <= 16
    assert any(len(job.data) > 1 for job in jobs)
