"""Exactly what changed runs again. The checkout's path has a space and Chinese characters."""

import json
import os
import shutil
from contextlib import contextmanager

import pandas as pd
import pytest
from commands import ROOT, TINY, jobs, snakemake

pytestmark = pytest.mark.xdist_group("reruns")
OWN = {"name": "my set", "path": "my set.csv", "target": "positive"}
CONFIG = TINY | {"datasets": [OWN]}


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        for name in ("src", "workflow", "profiles", "data/bundled"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("Snakefile", "config.yaml", "environment.yml"):
            shutil.copy(ROOT / name, folder)
        shutil.copy(ROOT / "data/bundled/spect.csv", folder / OWN["path"])

    def run(self, *arguments, **changes):
        (self.folder / "mine.yaml").write_text(json.dumps(CONFIG | changes))
        arguments = ["tables", "figure1", *arguments, "--cores", 2, "--configfile", "mine.yaml"]
        return jobs(snakemake(*arguments, folder=self.folder, PYTHONPATH=str(self.folder / "src")))

    def would_run(self, **changes):
        return self.run("--dry-run", **changes)

    @contextmanager
    def appended(self, name, text):
        """Add to a file, and leave its time as it was: only the content may count."""
        path = self.folder / name
        content, times = path.read_bytes(), (path.stat().st_atime_ns, path.stat().st_mtime_ns)
        try:
            path.write_bytes(content + text.encode())
            os.utime(path, ns=times)
            yield
        finally:
            path.write_bytes(content)
            os.utime(path, ns=times)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("reruns") / "My Project 论文")
    assert checkout.run()["Fitting"] == 1
    return checkout


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"grid": {"C": [1, 4], "tau": [0]}},
        {"folds": 2, "repeats": 3},
        {"noise_kind": "feature"},
    ],
    ids=str,
)
def test_a_setting_refits(checkout, change):
    assert checkout.would_run(**change)["Fitting"] == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [(OWN["path"], "1," * 22 + "1\n"), ("src/epinsvm/solvers/smo.py", "EDITED = 1\n")],
)
def test_a_data_file_or_the_solvers_code_refits(checkout, name, text):
    with checkout.appended(name, text):
        assert checkout.would_run()["Fitting"] == 1


def test_one_change_does_not_hide_another(checkout):
    assert checkout.would_run(datasets=[OWN, "haberman"], seed=1)["Fitting"] == 2


def test_a_plot_is_only_redrawn(checkout):
    with checkout.appended("src/epinsvm/study/reporting/figures/style.py", "WIDTH = 6\n"):
        assert checkout.would_run() == {"Drawing": 1}


def test_metrics_only_rewrite_the_tables(checkout):
    assert checkout.would_run(metrics=["roc_auc"]) == {"Writing": 1}


def test_a_comment_or_another_spelling_reruns_nothing(checkout):
    with checkout.appended("config.yaml", "# A comment.\n"):
        assert checkout.would_run(noise_levels=["0.0"], uci_timeout=5) == {}


def test_cells_come_and_go_and_the_others_stay(checkout):
    def runs():
        return pd.read_csv(checkout.folder / "results/runs.csv", dtype=str)

    before, results = runs(), checkout.folder / "results"
    assert checkout.run(noise_levels=[0, 0.1], datasets=["haberman", OWN])["Fitting"] == 3
    assert (
        runs().query("dataset == 'my set' and noise == '0.0'").reset_index(drop=True).equals(before)
    )
    assert "Haberman" in (results / "table3.md").read_text(encoding="utf-8")
    assert checkout.run()["Fitting"] == 0
    assert runs().equals(before)
    assert "Haberman" not in (results / "table3.md").read_text(encoding="utf-8")
    assert not (checkout.folder / "figures/figure1_noise0.1.png").exists()
