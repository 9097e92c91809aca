"""Copy the run in results/ and figures/ into the docs. `make publish` runs the study first."""

import re
import shutil
from pathlib import Path

from epinsvm.study.analysis.published import PUBLISHED
from epinsvm.study.analysis.records import Verdict
from epinsvm.study.bundle import ROOT
from epinsvm.study.labels import KERNELS, SELECTIONS
from epinsvm.study.reporting.tables.markup import Cell, Column, Table

RESULTS = ROOT / "results"


def main() -> None:
    shutil.rmtree(PUBLISHED)
    PUBLISHED.mkdir()
    for path in [
        *(RESULTS / name for name in ("runs.csv", "provenance.json")),
        *RESULTS.glob("table*_test_tuned.md"),
        *(ROOT / "figures").glob("*.png"),
    ]:
        shutil.copy(path, PUBLISHED)
    record = Verdict.read(RESULTS / "verdict.json")
    finding = " ".join(record.finding) + "\n"
    tables = [(RESULTS / f"table{n}.md").read_text(encoding="utf-8") for n in (1, 3, 4)]
    fill(ROOT / "README.md", finding=finding)
    fill(
        ROOT / "docs" / "results.md",
        finding=f"{finding}\n{means(record)}",
        claims=claims(record),
        tables="\n".join(tables),
    )


def fill(page: Path, **parts: str) -> None:
    """Replace what stands between <!-- name --> and <!-- end -->."""
    text = page.read_text(encoding="utf-8")
    pattern = re.compile(r"<!-- (\w+) -->\n.*?<!-- end -->", re.DOTALL)
    text = pattern.sub(lambda found: f"<!-- {found[1]} -->\n{parts[found[1]]}<!-- end -->", text)
    page.write_text(text, encoding="utf-8")


def table(caption: str, header: list[str], rows: list[list[str]]) -> str:
    cells = [list(map(Cell, row)) for row in rows]
    return Table(caption, list(map(Column, header)), cells).markdown()


def means(record: Verdict) -> str:
    rows = [
        [KERNELS[contest.kernel], SELECTIONS[contest.selection]]
        + [f"{100 * contest.means[model]:.1f}" for model in record.models]
        for contest in record.contests
    ]
    header = ["Kernel", "Parameters", *(record.labels[model] for model in record.models)]
    return table(
        "Mean test accuracy (%) over all data sets, noise levels and splits:", header, rows
    )


def claims(record: Verdict) -> str:
    header = ["Claim"] + [
        f"{record.labels[outcome.reading]}, {SELECTIONS[outcome.selection]}"
        for outcome in record.claims[0].outcomes
    ]
    rows = [
        [f"{claim.number}. {claim.claim} Rule: {claim.rule}"]
        + [f"{each.verdict.capitalize()}: {each.measured}" for each in claim.outcomes]
        for claim in record.claims
    ]
    return table("“Both” means SVM and Pin-SVM. “Level” means within half a point.", header, rows)


if __name__ == "__main__":
    main()
