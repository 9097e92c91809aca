"""One run with all that the default lacks: own data, a new loss, rivals, and every metric."""

import html5lib
import numpy as np
import pandas as pd
import pytest
import yaml
from commands import EPINSVM, TINY, call, code_blocks, write_config
from samples import noisy

from epinsvm.metrics import METRICS, Confusion

pytestmark = pytest.mark.xdist_group("contest")
NAME, LABEL = "<b>5% R&D_数据 $(x)", "=<b>sick"
# One of each kind. tests/study/test_models.py plays them all.
MODELS = ["svm", "pin", "huber", "insensitive", "truncated", "pin-twin"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, page = tmp_path_factory.mktemp("contest"), "docs/adding-a-loss.md"
    for file, block in [("mine.py", 0), ("my_loss.py", -1)]:
        (folder / file).write_text(code_blocks(page, "python")[block], encoding="utf-8")
    new_losses = [yaml.safe_load(block)["entrants"][-1] for block in code_blocks(page, "yaml")]
    rival = {
        "name": "k_NN",
        "estimator": "sklearn.neighbors.KNeighborsClassifier",
        "grid": {"n_neighbors": ["3", 9]},
    }
    X, y = noisy(90, class_sep=2)
    X[::9, 0] = np.nan
    table = (
        pd.DataFrame(X)
        .add_prefix("x")
        .assign(site=list("abc") * 30, Outcome=np.where(y > 0, LABEL, "well"))
    )
    table.to_csv(folder / "trial.csv", sep=";", decimal=",")
    X, y = noisy(60, n_classes=3, class_sep=2)
    three = pd.DataFrame(X).assign(code=y, patient=np.arange(60) // 2, label=y)
    three.to_csv(folder / "three.data.gz", header=False, index=False)
    config = {
        "datasets": [
            {"name": NAME, "path": "trial.csv", "target": "outcome", "positive": LABEL},
            {"path": "*.gz", "header": False, "target": "last", "group": 7},
        ],
        "kernels": ["rbf"],
        "models": [*MODELS, *new_losses, rival],
        "noise_levels": [0.1],
        "noise_kind": ["feature", "boundary"],
        "scoring": "gmean",
        "repeats": 1,
        "protocol": "literal",
        "grid": {"C": [1, 8], "gamma": [0.5], "tau": [0.5]},
        "metrics": [*(name for name in METRICS if name not in Confusion._fields), "confusion"],
    }
    write_config(folder, TINY | config)
    call(EPINSVM, "run", folder=folder)
    return folder


def test_every_model_plays(study):
    runs = pd.read_csv(study / "results/runs.csv").groupby("model")
    assert len(runs) == 9 and runs.accuracy.mean().min() > 0.6
    assert runs.solver.first()[["Squared pinball", "pin-twin", "Cauchy", "k_NN"]].tolist() == [
        "cvxpy",
        "cvxpy",
        "descent",
        "own",
    ]


def test_local_optima_are_labelled(study):
    page = (study / "results/report.html").read_text(encoding="utf-8")
    assert "Local optima, without a duality gap: Truncated pinball, Cauchy." in page
    assert "from stationary" in page and "L-BFGS lowers the objective" in page


def test_every_metric_is_in_the_table(study):
    table = pd.read_csv(study / "results/table4.csv")
    three, table = table[table.dataset == "three"], table[table.dataset == NAME]
    for name, metric in METRICS.items():
        assert three[f"{name}_mean"].isna().all() == metric.two_classes
    assert "they need two classes: MAE" in (study / "results/table4.md").read_text(encoding="utf-8")
    assert list(table.noise_kind.unique()) == ["feature", "boundary"]
    assert all(np.isfinite(table[f"{name}_mean"]).all() for name in METRICS)
    assert table.accuracy_mean.to_numpy() == pytest.approx((table.tp_mean + table.tn_mean) / 18)
    assert table.roc_auc_mean.min() > 0.6
    assert "Literal protocol" in (study / "results/table4.tex").read_text(encoding="utf-8")


def test_outputs_that_need_what_the_run_lacks_are_left_out(study):
    assert not [*study.glob("results/table3*"), *study.glob("figures/figure1*")]


def test_names_stay_text_and_table_1_says_what_was_done(study):
    page = html5lib.parse((study / "results/report.html").read_bytes(), namespaceHTMLElements=False)
    assert {NAME, LABEL} <= {cell.text for cell in page.iter("td")} and not list(page.iter("b"))
    row, three = pd.read_csv(study / "results/table1.csv").itertuples()
    assert three.preparation.endswith("30 groups whole; 'column 6' alone separates the classes")
    finding = next(each.text for each in page.iter("p") if each.get("id") == "finding")
    assert "mean G-mean" in finding and "In three, 'column 6' alone separates" in finding
    assert (row.dataset, row.positive) == (NAME, f"'{LABEL}")
    assert (
        row.preparation
        == "dropped column 1 (row numbers); one-hot encoded site; imputed 10 missing values"
    )


def test_snakemakes_own_report(study):
    call(EPINSVM, "run", "--report", "snakemake.html", folder=study)
    assert "boundaries.png" in (study / "snakemake.html").read_text(encoding="utf-8")
