"""What follows the last job: the products and the finding, or the cause of a failure."""

import atexit
import json
import sys
from pathlib import Path

from epinsvm.study.jobs import products, store
from epinsvm.study.jobs.console import console
from epinsvm.study.jobs.plan import REPORTS, Plan


def succeed(plan: Plan) -> None:
    downloaded = all(source.files[0].exists() for source in plan.downloads.values())
    if not (downloaded and plan.checked.exists() and any((REPORTS / plan.report).glob("*/*"))):
        return  # The run was told to stop before any product.
    products.show(REPORTS / plan.report)
    store.mark_in_use(plan.entries)
    verdict, report = Path("results/verdict.json"), Path("results/report.html")
    lines = [""]
    if verdict.exists():
        lines += [*json.loads(verdict.read_bytes())["finding"], ""]
    if report.exists():
        lines += [f"Report:  {report.resolve()}"]
    lines += [f"Tables:  {report.parent.resolve()}"]
    if any(Path("figures").glob("*.png")):
        lines += [f"Figures: {Path('figures').resolve()}"]
    # Snakemake has more to say after its handlers, and this should be the last thing printed.
    atexit.register(print, *lines, sep="\n")


def fail(started: float) -> None:
    causes = set()
    for log in store.LOGS.glob("*.log"):
        if log.stat().st_mtime >= started:
            text = "\n" + log.read_text(encoding="utf-8", errors="replace")
            if "\nepinsvm: " in text:
                causes.add(text[text.rindex("\nepinsvm: ") :].strip())
    if causes:
        console.explained = True
        atexit.register(print, "", *sorted(causes), sep="\n", file=sys.stderr)
