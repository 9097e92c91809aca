"""What the tables for a paper hold, and how LaTeX lays them out."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from made_up import NAMES, TREE, made_up, made_up_runs
from sklearn.metrics import precision_recall_curve

from epinsvm.metrics import METRICS
from epinsvm.study.config.models import BUILT_IN
from epinsvm.study.reporting.figures import sensitivity
from epinsvm.study.reporting.figures.curves import both_curves
from epinsvm.study.reporting.tables.fits import parameters, timing
from epinsvm.study.reporting.tables.latex import latex
from epinsvm.study.reporting.tables.scores import score_table


def first_table(runs):
    return runs[(runs.kernel == runs.kernel[0]) & (runs.selection == "cv")]


def scores(runs, config, metrics=("accuracy",)):
    return score_table(first_table(runs), {name: METRICS[name] for name in metrics}, config)


def bold(table):
    rows = [*table.rows, *table.footer]
    return {table.columns[n].label for row in rows for n, cell in enumerate(row) if cell.bold}


def test_the_last_rows_agree_with_the_verdict(folder):
    runs, record, config = made_up({"epin": 0.01}, luck=0.02)
    means, ranks = ([float(cell.text) for cell in row[2:]] for row in scores(runs, config).footer)
    standing = record.reported[0]
    assert means == pytest.approx([100 * standing.means[m] for m in record.models], abs=0.0051)
    assert ranks == pytest.approx([standing.ranks[m] for m in record.models], abs=0.0051)


def test_bold_needs_a_score_that_beats_another(folder):
    runs, config = made_up_runs({"epin": 0.04})
    assert bold(scores(runs, config)) == {"Epin-SVM (e^τ)"}
    assert not bold(scores(runs.assign(accuracy=0.0), config))


def test_a_model_that_predicts_one_class_is_marked_and_never_bold(folder):
    runs, config = made_up_runs({"epin": 0.04}, ["wdbc", "sonar"], noise_levels=[0])
    runs.loc[(runs.model == "epin") & (runs.repeat == 0), "classes_predicted"] = 1
    table = scores(runs, config)
    assert [cell.text[-1] == "†" for cell in table.rows[0][2:]] == [False, False, True, False]
    assert not bold(table)
    assert [record["one_class_splits"] for record in table.records] == [0, 0, 1, 0] * 2


def test_a_model_without_the_kernel_is_marked_and_never_bold(folder):
    runs, config = made_up_runs({"Tree": 0.1, "pin": 0.01}, models=["svm", "pin", TREE])
    table = scores(runs, config)
    assert table.columns[-1].label == "Tree‡" and "‡" in table.caption
    assert bold(table) == {"Pin-SVM"}


def test_parameters_and_times(folder):
    runs, config = made_up_runs({}, ["wdbc"], models=["pin", TREE], noise_levels=[0])
    runs = first_table(runs).assign(
        C=[8, None, 0.5, None, 2, None],
        tau=[0.1, None] * 3,
        gamma=None,
        other_params=[None, '{"depth": null}', None, '{"depth": 3}', None, '{"depth": null}'],
        support_vectors=[10, None, 20, None, 60, None],
    )
    table = parameters(runs, config)
    assert [each.label for each in table.columns[2:]] == [
        "Pin-SVM (C, τ)",
        "Tree‡ (depth)",
        "Pin-SVM",
    ]
    assert [cell.text for cell in table.rows[0]] == ["WDBC", "0%", "2, 0.1", "None", "30"]
    times = runs.assign(search_seconds=range(6), fit_seconds=0.002, searched_together=[2, 1] * 3)
    table = timing(times.assign(reused=[False, True] * 3), config)
    assert [[cell.text for cell in row] for row in table.rows] == [
        ["Pin-SVM", "2.000§", "2.0"],
        ["Tree‡*", "3.000", "2.0"],
    ]


@pytest.fixture(scope="module")
def by_size():
    """The LaTeX of Table 4 for 2, 5 and 25 models."""
    texts = {}
    for size in (2, 5, 25):
        runs, config = made_up_runs({}, NAMES, 0.02, models=list(BUILT_IN)[:size], kernels=["rbf"])
        texts[size] = latex(f"of{size}", [scores(runs, config, ["accuracy", "f1"])])
    return texts


@pytest.mark.parametrize(("size", "floats"), [(2, 1), (5, 2), (25, 10)])
def test_latex_is_cut_into_equal_parts(size, floats, by_size):
    text = by_size[size]
    for pattern in (r"\\caption.*", r"\\label.*"):
        assert len(set(re.findall(pattern, text))) == text.count(r"\caption") == floats
    assert len(set(re.findall(r"\\begin\{tabular\}\{.*", text))) == 1
    assert text.count(r"$\pm$") == 2 * size * 30 + 1


@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs XeLaTeX")
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_latex_fits_the_page(columns, by_size, tmp_path):
    start = (
        rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}"
    )
    (tmp_path / "main.tex").write_text("\n".join([start, *by_size.values(), r"\end{document}"]))
    command = ["xelatex", "-no-pdf", "-halt-on-error", "main"]
    subprocess.run(command, cwd=tmp_path, check=True, input=b"", stdout=subprocess.DEVNULL)
    log = (tmp_path / "main.log").read_text(errors="replace")
    assert "Output written" in log and not re.search("Overfull|too large|Missing character", log)


def test_any_searched_parameter_gets_a_panel(folder):
    _, record, _ = made_up({}, ["a"], models=["ramp", TREE], kernels=["rbf"])
    axes = [("ramp", "C", "8"), ("ramp", "C", "0.5"), ("ramp", "s", "1"), ("ramp", "s", "2")]
    axes += [("Tree", "criterion", '"gini"'), ("Tree", "criterion", "null")]
    one = pd.DataFrame(axes, columns=["model", "parameter", "value"]).assign(kernel="rbf")
    points = pd.concat([one.assign(accuracy=0.5), one.assign(accuracy=[0.7, 0.9, np.nan, 1, 1, 1])])
    c, s, criterion = sensitivity.draw(points, record).axes
    assert [panel.get_xlabel() for panel in (c, s, criterion)] == ["C", "s", "criterion"]
    assert c.lines[0].get_ydata() == pytest.approx([70, 60])
    assert np.isnan(s.lines[0].get_ydata()[0])  # One data set has no model there.
    assert [label.get_text() for label in criterion.get_xticklabels()] == ["gini", "None"]


def test_precision_is_scikit_learns():
    random = np.random.default_rng(0)
    positive = random.random(60) < 0.3
    values = (positive + random.normal(size=60)).round(1)
    precision, recall, _ = precision_recall_curve(positive, values)
    expected = [precision[:-1][recall[:-1] >= x - 1e-12][-1] for x in np.linspace(0.01, 1, 100)]
    assert both_curves(positive, values)[1, 1:] == pytest.approx(expected)
