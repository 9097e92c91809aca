"""On made-up results, the prose, the page and the pictures tell one story."""

from pathlib import Path

import html5lib
import numpy as np
import pytest
from made_up import NAMES, TREE, made_up

from epinsvm.study.analysis.claims import bayes_consistent
from epinsvm.study.analysis.records import PAPER_MODELS
from epinsvm.study.analysis.verdict import reuse
from epinsvm.study.config.models import BUILT_IN
from epinsvm.study.reporting import report
from epinsvm.study.reporting.figures import differences
from epinsvm.study.reporting.figures.standings import draw as draw_ranks
from epinsvm.study.reporting.provenance import Provenance, Reused
from epinsvm.study.reporting.tables import standings


def page_text(runs, record, config, reused=None):
    verdict, origin, page = map(Path, ["verdict.json", "provenance.json", "report.html"])
    record.write(verdict)
    runs.to_csv("runs.csv", index=False)
    Provenance(config={}, versions={}, data={}, reused=reused).write(origin)
    names = ["leaderboard", "comparisons", "comparisons_test_tuned"]
    tables = [Path(f"{name}.html") for name in names]
    standings.run(Path("runs.csv"), verdict, tables, config)
    figures = [Path("differences.png"), Path("ranks.png")]
    for path in figures:
        path.touch()
    report.run(verdict, origin, tables, figures, page, config)
    parsed = html5lib.HTMLParser(strict=True).parse(page.read_text(encoding="utf-8"))
    return " ".join("|".join(parsed.itertext()).split())


def row_names(figure):
    return [label.get_text() for label in figure.axes[0].get_yticklabels()]


def outcomes(record, reading):
    return {
        claim.number: outcome.verdict
        for claim in record.claims
        for outcome in claim.outcomes
        if (outcome.reading, outcome.selection) == (reading, "cv")
    }


def test_a_known_winner(folder):
    runs, record, config = made_up({"epin": 0.04, "svm": -0.02})
    answer, leaders, *_, optimism = record.finding
    assert record.title == "Does Epin-SVM beat Pin-SVM?"
    assert answer == "With either kernel, Epin-SVM (e^τ) is significantly better than Pin-SVM."
    assert "85.2% in the linear table, for Epin-SVM (e^τ); Pin-SVM has 81.0%" in leaders
    assert "adds 2.0 points" in optimism
    assert record.evidence.largest_gap == 0.25  # Its sign does not hide it.
    labels = row_names(draw_ranks(record))
    assert (labels[1], labels[-1]) == ("Epin-SVM (e^τ) (better)  1.00", "SVM (worse)  4.00")
    markers = [line.get_marker() for line in differences.draw(record).axes[0].lines]
    assert [marker for marker in markers if marker != "None"] == [">", "o", "<"] * 2
    text = page_text(runs, record, config)
    assert text.index(answer) < text.index("The typical difference") < text.index(leaders)
    assert "Epin-SVM (e^τ)|+4.18|+4.18|+4.06 to +4.30|10/0/0|0.006|better" in text
    assert "1. Epin-SVM (e^τ)|1.00|85.18|85.18|85.18|85.18" in text
    assert "Sun Xuelian" in text and "Sonar, Ionosphere and Haberman are stand-ins" in text
    failed = [number for number, outcome in outcomes(record, "epin").items() if outcome == "fails"]
    assert failed == ["3b", "5a", "6b"]


def test_all_ties(folder):
    runs, record, config = made_up({})
    assert "too few data sets differ for any test" in record.finding[0]
    assert record.finding[1].count("for all models") == 2
    assert record.contests[0].ranking.groups == [list(PAPER_MODELS)]
    assert "–|0/10/0|1.000|too few sets" in page_text(runs, record, config)
    held = [number for number, outcome in outcomes(record, "epin").items() if outcome == "holds"]
    assert held == ["5a", "6a", "7"]


def test_what_the_run_lacks_is_not_tested(folder):
    runs, record, config = made_up({"epin": 0.03}, ["wdbc"], noise_levels=[0.1])
    tested = [number for number, said in outcomes(record, "epin").items() if said != "not tested"]
    assert tested == ["3b", "7"]
    assert page_text(runs, record, config).count("Rule:") == 2


def test_a_claim_needs_its_models_in_its_kernel(folder):
    _, record, _ = made_up({}, models=["svm", {"name": "pin", "kernels": ["rbf"]}, "epin"])
    assert [contest.control for contest in record.reported] == ["svm", "pin"]
    said = outcomes(record, "epin")
    assert (said["1"], said["5a"]) == ("not tested", "holds")
    assert not outcomes(record, "epin-expm1")


def test_without_an_epin_model_the_paper_is_absent(folder):
    runs, record, config = made_up({"ramp": 0.02}, models=["ramp", "svm"], kernels=["rbf"])
    assert record.title == "Does Ramp beat SVM?" and not record.claims
    text = page_text(runs, record, config)
    assert "Epin" not in text and "claim" not in text.split("}")[-1]


def test_a_large_field_names_its_winner_and_counts_its_losers(folder):
    leads = {"ramp": 0.02, "wave": -0.02, "linex": -0.03, "twin": -0.04, "huber": 0}
    _, record, _ = made_up(leads, models=["svm", *leads], kernels=["rbf"])
    assert record.finding[0] == (
        "In this run, only Ramp is significantly better than SVM, "
        "and 3 of the 5 compared are significantly worse."
    )


def test_an_entrant_meets_every_rival(folder):
    leads = {"ramp": 0.02, "Tree": 0.05, "wave": -0.02}
    settings = {"models": ["svm", "wave", TREE], "entrants": ["ramp"], "kernels": ["rbf"]}
    runs, record, config = made_up(leads, title="<b>Mine</b> & yours", **settings)
    assert record.finding[0] == (
        "In this run, Ramp takes place 2 of 4. It is significantly better than Wave and SVM, "
        "and worse than Tree. It beats SVM."
    )
    assert row_names(differences.draw(record)) == ["Tree‡", "SVM", "Wave"]
    times = runs.assign(reused=(runs.model == "svm") | (runs.model + runs.dataset == "wavea"))
    record = record.model_copy(update={"reused": reuse(times)})
    stale = Reused(runs={}, fitted=0, versions={}, same_code=False)
    text = page_text(runs, record, config, stale)
    assert "|<b>Mine</b> & yours|" in text and "has changed since" in text
    assert "SVM: all 90 runs" in text and "Wave: 9 of the 90 runs, on a." in text


def test_two_entrants_meet_once(folder):
    _, record, _ = made_up({"ramp": 0.02, "wave": 0.04}, models=["svm"], entrants=["ramp", "wave"])
    pairs = [(row.model, row.rival) for row in record.reported[0].comparisons]
    assert pairs == [("ramp", "svm"), ("ramp", "wave"), ("wave", "svm")]
    assert (
        "Wave takes place 1 of 3. It is significantly better than SVM and Ramp" in record.finding[0]
    )


@pytest.mark.parametrize(
    ("lead", "luck", "words"),
    [
        (0.1, 0.01, "is unlikely to explain"),
        (0, 0.05, "could explain"),
        (0.1, 0, "cannot be tested"),
    ],
)
def test_one_file_and_two_models(lead, luck, words, folder):
    settings = {"models": ["svm", "ramp"], "kernels": ["rbf"], "repeats": 10}
    _, record, _ = made_up({"ramp": lead}, ["mine"], luck, **settings)
    assert words in record.finding[0] and "significant" not in record.finding[0]
    assert "about this data set only" in " ".join(record.finding)


def test_a_model_without_the_kernel_does_not_pass_for_one(folder):
    _, record, _ = made_up({"Tree": 0.05}, models=["svm", TREE])
    assert record.finding[0].startswith("In both kernels' tables, Tree is significantly better")
    runs, record, config = made_up({"Tree": 0.05}, models=[TREE, TREE | {"name": "Twig"}])
    text = page_text(runs, record, config)
    assert len(record.reported) == 1 and "linear" not in text.split("}")[-1]


def test_a_large_field_features_the_control_and_the_best(folder):
    models = list(BUILT_IN)[:14]
    leads = {model: place / 1000 for place, model in enumerate(models)}
    _, record, _ = made_up(leads, NAMES[:6], models=models, control="svm", kernels=["rbf"])
    assert record.featured == ["svm", *models[-5:]]
    assert "too few data sets" in record.finding[0]


@pytest.mark.parametrize("tau", [-1, -0.3, 0, 0.5, 1])
def test_the_theorem_needs_a_slope_that_is_not_negative(tau):
    assert bayes_consistent(np.exp(tau))
    assert bayes_consistent(np.expm1(tau)) == (tau >= 0)
