"""Copy a finished run into the docs: the default study, the contest, or the study on Cloud."""

import argparse
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

from epinsvm.study.analysis.records import JudgedClaim, Verdict
from epinsvm.study.bundle import ROOT
from epinsvm.study.config.load import resolve
from epinsvm.study.labels import KERNELS, SELECTIONS, count
from epinsvm.study.reporting.captions import captions
from epinsvm.study.reporting.provenance import Provenance
from epinsvm.study.reporting.tables.markup import markdown, markdown_text
from epinsvm.study.reporting.tables.table import Cell, Column, Table

_CLOUD_CLAIM = "5c"
_SETTINGS = ["noise_levels", "noise_kind", "protocol", "repeats", "folds", "test_size", "seed"]
_SETTINGS += ["scoring", "grid"]


def study(results: Path, record: Verdict, docs: Path) -> None:
    if not record.about_paper:
        sys.exit(f"{results} does not hold the paper's study.")
    for old in (docs / "published").glob("*.png"):
        old.unlink()
    kept = [results / "runs.csv", results / "provenance.json", *results.glob("table*_tuned.md")]
    copy([*kept, *(results.parent / "figures").glob("*.png")], docs / "published")
    fill(docs.parent / "README.md", finding=finding(record))
    fill(
        docs / "results.md",
        finding=finding(record),
        picture=picture(record, "differences", "published"),
        means=means(record),
        tests=tables(results, "comparisons"),
        claims=claims(record, [claim for claim in record.claims if tested(claim)]),
        tables=tables(results, "table1", "table3", "table4"),
    )


def contest(results: Path, record: Verdict, docs: Path) -> None:
    if record.entrants or record.about_paper:
        sys.exit(f"{results} does not hold the contest.")
    names = ["differences", "noise", "ranks", "sensitivity"]
    figures = [results.parent / "figures" / f"{name}.png" for name in names]
    copy([*figures, results / "table4.csv"], docs / "published" / "contest")
    fill(docs.parent / "README.md", contest=markdown_text(record.finding[0]) + "\n")
    fill(
        docs / "contest.md",
        finding=finding(record),
        picture=picture(record, "differences", "published/contest"),
        leaderboard=tables(results, "leaderboard"),
        tests=tables(results, "comparisons"),
        timing=tables(results, "timing"),
        figures="\n".join(picture(record, name, "published/contest") for name in names[1:]),
    )


def cloud(results: Path, record: Verdict, docs: Path) -> None:
    found = [claim for claim in record.claims if claim.number == _CLOUD_CLAIM and tested(claim)]
    config = Provenance.read(results / "provenance.json").model_dump()["config"]
    if not found or [(s["name"], s.get("max_rows")) for s in config["datasets"]] != [
        ("cloud", None)
    ]:
        sys.exit(f"{results} does not test claim {_CLOUD_CLAIM} on all of Cloud, and Cloud alone.")
    copy([results / "runs.csv", results / "provenance.json"], docs / "published" / "cloud")
    if folder := config["datasets"][0].get("folder"):  # It means nothing on another machine.
        copied = docs / "published" / "cloud" / "provenance.json"
        text = json.dumps(json.loads(copied.read_bytes()), indent=1)
        copied.write_text(text.replace(json.dumps(folder), '"FOLDER"') + "\n", encoding="utf-8")
    defaults = resolve({}).model_dump(mode="json")
    changed = {"datasets": ["cloud"], "source": "uci", "kernels": config["kernels"]}
    changed |= {"models": record.models}
    changed |= {key: config[key] for key in _SETTINGS if config[key] != defaults[key]}
    settings = [f"{key}={json.dumps(value).replace(chr(34), '')}" for key, value in changed.items()]
    command = f"epinsvm run --config {shlex.join(settings)}"
    parts = [claims(record, found), means(record), f"```sh\n{command}\n```\n"]
    fill(docs / "results.md", cloud="\n".join(parts))


def copy(files: list[Path], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for path in files:
        shutil.copy(path, folder)


def fill(page: Path, **parts: str) -> None:
    """Replace what stands between <!-- name --> and <!-- end -->, for the names given."""
    pattern = re.compile(rf"<!-- ({'|'.join(parts)}) -->\n.*?<!-- end -->", re.DOTALL)
    text = page.read_text(encoding="utf-8")
    text = pattern.sub(lambda found: f"<!-- {found[1]} -->\n{parts[found[1]]}<!-- end -->", text)
    page.write_text(text, encoding="utf-8")


def finding(record: Verdict) -> str:
    answer, *evidence = map(markdown_text, record.finding)
    return f"**{answer}**\n\n" + "".join(f"- {sentence}\n" for sentence in evidence)


def picture(record: Verdict, name: str, folder: str) -> str:
    width = 480 if name == "differences" else 720
    image = f'<img src="{folder}/{name}.png" width="{width}" alt="Figure: {name}">'
    return f"{image}\n\n{markdown_text(captions(record)[name])}\n"


def tables(results: Path, *names: str) -> str:
    return "\n".join((results / f"{name}.md").read_text(encoding="utf-8") for name in names)


def table(title: str, header: list[str], rows: list[list[str]]) -> str:
    cells = [list(map(Cell, row)) for row in rows]
    return markdown(Table(title, [], list(map(Column, header)), cells))


def means(record: Verdict) -> str:
    rows = [
        [KERNELS[each.kernel], SELECTIONS[each.selection]]
        + [f"{100 * each.means[model]:.2f}" for model in record.models]
        for each in record.contests
    ]
    header = ["Kernel", "Parameters", *record.labels.values()]
    over = f"{count(record.size['dataset'], 'data set')}, all noise levels"
    title = (
        f"Mean test {record.measure} (%) over {over} and {count(record.size['repeat'], 'split')}"
    )
    return table(title, header, rows)


def tested(claim: JudgedClaim) -> bool:
    return any(each.verdict != "not tested" for each in claim.outcomes)


def claims(record: Verdict, shown: list[JudgedClaim]) -> str:
    header = ["Claim"] + [
        f"{record.labels[outcome.reading]}, {SELECTIONS[outcome.selection]}"
        for outcome in shown[0].outcomes
    ]
    rows = [
        [f"{claim.number}. {claim.claim} Rule: {claim.rule}"]
        + [f"{each.verdict.capitalize()}: {each.measured}" for each in claim.outcomes]
        for claim in shown
    ]
    return table(
        "A model is ahead or behind from half a point on, and level otherwise", header, rows
    )


def main(arguments: list[str], docs: Path = ROOT / "docs") -> None:
    runs = {each.__name__: each for each in (study, contest, cloud)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", choices=runs, default="study")
    parser.add_argument("results", nargs="?", type=Path, default=ROOT / "results")
    given = parser.parse_args(arguments)
    results = given.results.resolve()
    if not (results / "verdict.json").is_file():
        sys.exit(f"There is no {results / 'verdict.json'}. Name a finished run's results folder.")
    runs[given.run](results, Verdict.read(results / "verdict.json"), docs)


if __name__ == "__main__":
    main(sys.argv[1:])
