"""On made-up results, the prose, the tables and the diagram tell one story."""

from itertools import product

import html5lib
import numpy as np
import pandas as pd
import pytest

from epinsvm.metrics import METRICS
from epinsvm.study.analysis.claims import bayes_consistent
from epinsvm.study.analysis.verdict import decide
from epinsvm.study.config.load import resolve
from epinsvm.study.reporting import report
from epinsvm.study.reporting.figures import ranks
from epinsvm.study.reporting.provenance import Provenance
from epinsvm.study.reporting.tables.scores import score_table

MODELS = ["svm", "pin", "epin", "epin-expm1"]
NAMES = ["monks3", "wdbc", "cloud", *"abcdefg"]


def made_up(leads, datasets=NAMES, levels=(0, 0.05, 0.1)):
    """Results in which each model lies its lead above 80%, a little more on later sets."""
    keys = ["dataset", "noise", "repeat", "kernel", "model", "selection"]
    runs = pd.DataFrame(
        product(datasets, levels, range(3), ["linear", "rbf"], MODELS, ["cv", "test"]), columns=keys
    )
    lead = runs.model.map(leads).fillna(0) * (1 + runs.dataset.map(datasets.index) / 100)
    runs["accuracy"] = runs["score"] = runs["f1"] = (
        0.8 + lead + 0.01 * runs.repeat + 0.02 * (runs.selection == "test")
    )
    runs = runs.assign(
        classes_predicted=2,
        noise_kind="label",
        solver="cvxpy",
        objective=1.0,
        dual_gap=np.where(runs.index == 5, -0.25, 1e-13),
        objective_difference=0.0,
        search_accuracy=runs.accuracy,
    )
    curves = runs[runs.repeat == 0].merge(pd.DataFrame({"tau": [-1, 0, 1]}), how="cross")
    return runs, decide(runs, curves, resolve({}))


def page_text(record, folder):
    record.write(folder / "verdict.json")
    Provenance(config={}, versions={}, data={}).write(folder / "provenance.json")
    (folder / "ranks.png").touch()
    inputs = folder / "verdict.json", folder / "provenance.json", [], [folder / "ranks.png"]
    report.run(*inputs, folder / "report.html")
    page = html5lib.HTMLParser(strict=True).parse((folder / "report.html").read_text())
    return "|".join(page.itertext())


def diagram_labels(record):
    return [label.get_text() for label in ranks.draw(record).axes[0].get_yticklabels()[1:]]


def bold_models(runs):
    table = score_table(
        "",
        runs[(runs.kernel == "rbf") & (runs.selection == "cv")],
        {"accuracy": METRICS["accuracy"]},
        resolve({}).labels,
    )
    return {MODELS[n] for row in table.rows for n, cell in enumerate(row[2:]) if cell.bold}


def outcomes(record, reading):
    return {
        claim.number: outcome.verdict
        for claim in record.claims
        for outcome in claim.outcomes
        if (outcome.reading, outcome.selection) == (reading, "cv")
    }


def test_a_known_winner(folder):
    runs, record = made_up({"epin": 0.04, "svm": -0.02})
    leaders, significance, _, optimism = record.finding
    assert "Epin-SVM (e^τ) leads in the linear table (85.2%)" in leaders
    assert "(e^τ) in the Gaussian table are significantly better than Pin-SVM" in significance
    assert "SVM in the Gaussian table are significantly worse" in significance
    assert "adds 2.0 points" in optimism
    assert record.evidence.largest_gap == 0.25  # Its sign does not hide it.
    assert bold_models(runs) == {"epin"}
    labels = diagram_labels(record)
    assert (labels[0], labels[-1]) == ("Epin-SVM (e^τ) (better)  1.00", "SVM (worse)  4.00")
    text = page_text(record, folder)
    assert " ".join(record.finding) in text
    assert "Epin-SVM (e^τ)|85.18|+4.18|10 / 0 / 0|0.00586|better" in text
    failed = [number for number, outcome in outcomes(record, "epin").items() if outcome == "fails"]
    assert failed == ["3b", "5a", "6b"]


def test_all_ties(folder):
    runs, record = made_up({})
    assert record.finding[0].count("all models are level") == 2
    assert "No comparison with Pin-SVM can reach significance" in record.finding[1]
    assert bold_models(runs) == set(MODELS)
    assert all(label.endswith("2.50") and "better" not in label for label in diagram_labels(record))
    assert record.contests[0].ranking.groups == [MODELS]
    assert "0 / 10 / 0|1|significance cannot be reached" in page_text(record, folder)
    held = [number for number, outcome in outcomes(record, "epin").items() if outcome == "holds"]
    assert held == ["5a", "6a", "7"]


def test_what_the_run_lacks_is_not_tested(folder):
    _, record = made_up({"epin": 0.03}, ["wdbc"], [0.1])
    tested = [
        number for number, outcome in outcomes(record, "epin").items() if outcome != "not tested"
    ]
    assert tested == ["3b", "7"]
    assert "fewer than 6 data sets" in record.finding[1]
    assert "A ranking needs 6 data sets; this run has 1." in page_text(record, folder)


@pytest.mark.parametrize("tau", [-1, -0.3, 0, 0.5, 1])
def test_the_theorem_needs_a_slope_that_is_not_negative(tau):
    assert bayes_consistent(np.exp(tau))
    assert bayes_consistent(np.expm1(tau)) == (tau >= 0)


def test_a_model_that_predicts_one_class_is_marked_and_never_bold(folder):
    runs, _ = made_up({"epin": 0.04}, ["wdbc"], [0])
    runs.loc[(runs.model == "epin") & (runs.repeat == 0), "classes_predicted"] = 1
    runs = runs[(runs.kernel == "rbf") & (runs.selection == "cv")]
    table = score_table("", runs, {"accuracy": METRICS["accuracy"]}, resolve({}).labels)
    assert [cell.text[-1] == "†" for cell in table.rows[0][2:]] == [False, False, True, False]
    assert not bold_models(runs)
    assert [record["one_class_splits"] for record in table.records] == [0, 0, 1, 0]
