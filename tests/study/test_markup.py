"""Users' text stays text in every format."""

import csv
import shutil
import subprocess

import html5lib
import pytest

from epinsvm.study.reporting.figures import style
from epinsvm.study.reporting.tables.markup import write
from epinsvm.study.reporting.tables.table import Cell, Column, Table

TEXTS = ["a_b 5% R&D", "<b>x</b>", "=1+1", r"\input{x} $a$ #1 ~^", "[a](b) | *c*", "数据"]


@pytest.fixture
def written(tmp_path):
    rows = [[Cell(text), Cell("1.0 ± 0.1", bold=True)] for text in TEXTS]
    columns = [
        Column("Data set", kind="prose"),
        Column("Epin-SVM (e^τ − 1)", "Accuracy (%)", "number"),
    ]
    paths = {suffix: tmp_path / f"table.{suffix}" for suffix in ("csv", "md", "tex", "html")}
    table = Table("R&D", [TEXTS[3]], columns, rows, [{"name": text} for text in TEXTS])
    write("table", [table], paths.values())
    return {suffix: path.read_text(encoding="utf-8") for suffix, path in paths.items()}


def test_csv_holds_no_formula(written):
    names = [row["name"] for row in csv.DictReader(written["csv"].splitlines())]
    assert names == [f"'{text}" if text[0] == "=" else text for text in TEXTS]


def test_html_holds_no_markup(written):
    cells = list(html5lib.parse(written["html"], namespaceHTMLElements=False).iter("td"))
    assert [cell.text for cell in cells[::2]] == TEXTS


def test_markdown_and_latex_are_escaped(written):
    assert r"| \[a\](b) \| \*c\* | **1.0 ± 0.1** |" in written["md"] and "<b>" not in written["md"]
    assert r"a\_b 5\% R\&D & \textbf{1.0 $\pm$ 0.1}" in written["tex"]
    assert r"\input" not in written["tex"]


@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs XeLaTeX")
def test_latex_compiles(written, tmp_path):
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "main.tex").write_text(preamble + r"\input{table}\end{document}")
    subprocess.run(["xelatex", "-halt-on-error", "main"], cwd=tmp_path, check=True, input=b"")
    assert (tmp_path / "main.pdf").stat().st_size > 1000


@pytest.mark.filterwarnings("error")  # Matplotlib warns of a missing glyph.
def test_figures_draw_any_name(tmp_path):
    figure, axes = style.panels([*TEXTS, r"$\frac$"])
    style.save(figure, "names", [tmp_path / "names.png"])
    assert axes[0].get_title() == TEXTS[0]
