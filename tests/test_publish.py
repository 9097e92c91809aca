"""docs/publish.py fills its own part of each page, and no other."""

import re
import runpy
import shutil

import pytest
from commands import ROOT
from made_up import made_up

from epinsvm.study.reporting.provenance import Provenance

publish = runpy.run_path(str(ROOT / "docs/publish.py"))["main"]


def test_the_claim_about_cloud_comes_with_its_command(folder):
    docs, results = folder / "docs", folder / "results"
    (docs / "published").mkdir(parents=True)
    results.mkdir()
    page = shutil.copy(ROOT / "docs/results.md", docs / "results.md")
    before = page.read_text(encoding="utf-8")
    settings = {"models": ["pin", "epin"], "kernels": ["rbf"]}
    runs, record, config = made_up({"epin": 0.01}, ["cloud"], **settings)
    runs.to_csv(results / "runs.csv")
    record.write(results / "verdict.json")
    resolved = config.model_dump(mode="json") | {"datasets": [{"name": "cloud"}]}
    Provenance(config=resolved, versions={}, data={}).write(results / "provenance.json")
    publish(["cloud", str(results)], docs)
    after, part = page.read_text(encoding="utf-8"), re.compile("<!-- cloud.*?end -->", re.DOTALL)
    assert part.sub("", after) == part.sub("", before)
    assert "| Holds: +1.00 points |" in part.search(after)[0]
    assert "'kernels=[rbf]' 'models=[pin, epin]' repeats=3\n" in part.search(after)[0]
    with pytest.raises(SystemExit, match="does not hold the contest"):
        publish(["contest", str(results)], docs)
