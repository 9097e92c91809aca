"""A study takes a run from the published contest exactly where it would make the same one."""

import contextlib
import os
import random
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from commands import ROOT
from in_process import planned, study_runs

from epinsvm.study.analysis.published import compare
from epinsvm.study.analysis.results import RUN_KEY, read_decisions, read_table
from epinsvm.study.bundle import PRESETS
from epinsvm.study.errors import StudyError
from epinsvm.study.jobs import archive, reuse, store
from epinsvm.study.jobs.pack import pack
from epinsvm.study.reporting import provenance

TREE = {"name": "Tree", "estimator": "sklearn.tree.DecisionTreeClassifier"}
TREE |= {"grid": {"max_depth": [2, None]}}
SVM = {"name": "svm", "grid": {"C": [0.5, 2, 8]}}
GRID = {"C": [1, 8], "gamma": [2], "tau": [0, 0.5]}
SMALL = {
    "datasets": ["haberman", "iris"],
    "noise_levels": [0.1],
    "kernels": ["rbf"],
    "models": [SVM, "pin", "squared", TREE],
    "repeats": 1,
    "folds": 2,
    "grid": GRID,
    "reuse": True,
}
ALL = {"svm", "pin", "squared", "Tree"}
OUTPUTS = ["runs.csv", "curves.csv", "surfaces.csv", "sensitivity.csv"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("published")):
        study_runs(SMALL | {"reuse": False})
    pack(folder, folder / "contest.zip")
    return folder


@pytest.fixture
def published(original, folder, monkeypatch):
    monkeypatch.setattr(archive, "CONTEST", Path(shutil.copy(original / "contest.zip", folder)))
    return original


def reused(**changes):
    """The models that are reused on Haberman. The others, and only they, are fitted."""
    plan = planned(SMALL | {"datasets": ["haberman"]} | changes)
    taken = {each.place.model for each in plan.reused}
    matches = [fit.match for job in plan.jobs.values() for fit in job.fits]
    fitted = {each.name for match in matches for each in match.contestants}
    assert taken | fitted == set(plan.config.labels) and not taken & fitted
    return taken


def compared():
    for name in ("runs.csv", "times.csv"):
        shutil.copy(name, "results")
    return compare(Path("results"))


def test_a_reused_study_has_the_same_tables_and_stores_no_fit(published):
    study_runs(SMALL)
    for name in OUTPUTS:
        assert Path(name).read_bytes() == (published / name).read_bytes()
    assert read_table(Path("times.csv")).reused.all() and not store.stored_fits()
    assert not any(each.has_values for each in read_decisions(Path("decisions.npz")))
    agrees, message = compared()
    assert not agrees and "nothing to compare" in message
    with pytest.raises(StudyError, match="reuse=false"):
        pack(Path(), Path("again.zip"))


def test_only_the_entrant_is_fitted_and_the_outputs_say_so(published, monkeypatch):
    monkeypatch.setattr(provenance, "version", lambda library: "0.1")
    runs = study_runs(SMALL | {"entrants": ["absolute"]})
    times = read_table(Path("times.csv"))
    assert times[RUN_KEY].equals(runs[RUN_KEY]) and len(store.stored_fits()) == 2
    assert times.reused.equals(times.model != "absolute")
    record = provenance.Provenance.read(Path("results/provenance.json")).reused
    assert (record.runs, record.fitted, record.same_code) == (dict.fromkeys(ALL, 4), 4, True)
    assert record.versions["numpy"] != "0.1"
    monkeypatch.setattr(reuse, "own_code", lambda: "edited")
    study_runs(SMALL)
    assert not provenance.Provenance.read(Path("results/provenance.json")).reused.same_code
    plan = planned(SMALL)
    assert "code has changed" in reuse.notice(plan.config, plan.reused)


def test_compare_checks_a_refitted_contest(published):
    study_runs(SMALL | {"datasets": ["iris"], "reuse": False})
    agrees, message = compared()
    assert agrees and "published contest.\n8 runs compared" in message
    study_runs(SMALL | {"datasets": ["iris"], "seed": 3})
    agrees, message = compared()
    assert not agrees and "seed: 3 here, 0 published" in message and "processor" in message


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, ALL),
        ({"title": "Mine", "control": "svm", "metrics": ["mcc", "confusion"]}, ALL),
        ({"models": ["pin"]}, {"pin"}),
        ({"models": [TREE | {"name": "Oak"}]}, {"Oak"}),
        ({"models": ["svm"], "grid": GRID | SVM["grid"]}, {"svm"}),
        ({"grid": GRID | {"tau": [0, 1]}}, ALL - {"pin"}),
        ({"grid": GRID | {"C": [1, 4]}}, {"svm", "Tree"}),
        ({"grid": GRID | {"gamma": [1]}}, {"Tree"}),
        ({"kernels": ["linear"]}, {"Tree"}),
        ({"search_solver": "cvxpy"}, {"Tree"}),
        ({"entrants": [SVM | {"grid": {"C": [2]}}]}, ALL - {"svm"}),
        ({"models": [TREE | {"params": {"min_samples_leaf": 2}}]}, set()),
        ({"reuse": "false"}, set()),
        ({"seed": 1}, set()),
        ({"folds": 3}, set()),
        ({"test_size": 0.3}, set()),
        ({"protocol": "literal"}, set()),
        ({"scoring": "gmean"}, set()),
        ({"noise_levels": [0.2]}, set()),
        ({"noise_kind": "class"}, set()),
        ({"metrics": ["accuracy", "roc_auc"]}, set()),
        ({"datasets": [{"name": "haberman", "max_rows": 200}]}, set()),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_a_change_reuses_nothing_that_depends_on_it(published, change, expected):
    assert reused(**change) == expected


def test_a_model_keeps_the_name_that_the_study_gives_it(published):
    assert set(study_runs(SMALL | {"models": [TREE | {"name": "Oak"}]}).model) == {"Oak"}
    assert set(read_table(Path("sensitivity.csv")).model) == {"Oak"}


def test_further_repeats_are_fitted(published):
    plan = planned(SMALL | {"repeats": 2})
    assert {fit.cell.repeat for job in plan.jobs.values() for fit in job.fits} == {1}
    assert "Reusing 8 of 16" in reuse.notice(plan.config, plan.reused)


def test_a_file_under_a_published_name_counts_by_its_values(published):
    rows = pd.read_csv(ROOT / "data/bundled/haberman.csv")
    own = [{"name": "haberman", "path": "mine.csv", "target": rows.columns[-1]}]
    rows.to_csv("mine.csv", index=False)
    assert reused(datasets=own) == ALL
    rows.iloc[0, 0] += 1
    rows.to_csv("mine.csv", index=False)
    assert not reused(datasets=own)


def test_a_users_module_is_never_taken_for_a_built_in(published):
    Path("own_square.py").write_text("def loss(u):\n    return u**2\n")
    assert not reused(models=[{"name": "squared", "formula": "own_square.loss"}])
    Path("sklearn.py").touch()
    assert reused() == ALL - {"Tree"}


def test_packing_again_gives_the_same_bytes(published):
    pack(published, Path("again.zip"))
    assert Path("again.zip").read_bytes() == archive.CONTEST.read_bytes()


def test_an_archive_that_cannot_be_read_is_refused(published):
    with zipfile.ZipFile(archive.CONTEST, "w") as file:
        file.writestr("index.json", '{"format": 99}')
    with pytest.raises(StudyError, match=r"format is 99.*reuse=false"):
        reused()
    archive.CONTEST.write_bytes(b"cut short")
    with pytest.raises(StudyError, match="cannot be read"):
        reused()
    assert not reused(reuse=False)


def test_the_papers_study_reuses_nothing(folder):
    assert not planned({"datasets": ["haberman"]}).config.reuse


def _contest():
    return yaml.safe_load((PRESETS / "contest.yaml").read_bytes())


def test_the_archive_has_the_whole_preset(folder):
    assert not planned(_contest()).jobs


def test_a_sample_of_the_published_contest_comes_out_again(folder):
    """If a change to the code fails this, it has made the archive stale: run `make contest`.

    Every model is refitted on a set of two classes. EPINSVM_LONG=seed adds three random sets.
    """
    contest, names = _contest(), {"hepatitis"}
    config = planned(contest | {"datasets": list(names)}).config
    sets = archive.read_index().provenance["config"]["datasets"]
    if seed := os.environ.get("EPINSVM_LONG"):
        names |= {each["name"] for each in random.Random(seed).sample(sets, 3)}
    sample = {
        "datasets": [
            {key: each[key] for key in each.keys() & {"name", "max_rows"}}
            for each in sets
            if each["name"] in names
        ],
        "noise_levels": config.noise_levels[1:2],
        "repeats": 1,
    }
    theirs = study_runs(contest | sample)
    assert read_table(Path("times.csv")).reused.all()
    mine = study_runs(contest | sample | {"reuse": False})
    # scikit-learn's own models change with its version, which is not our code going stale.
    ours = mine.model.isin([m.name for m in config.models if m.estimator.startswith("epinsvm.")])
    columns = [*RUN_KEY, "C", "tau", "gamma", "other_params", "accuracy", "f1", "cv_score"]
    pd.testing.assert_frame_equal(mine[ours][columns], theirs[ours][columns], rtol=1e-9)
    pd.testing.assert_series_equal(mine.objective, theirs.objective, rtol=1e-4)
