"""The tutorial, run from its own page.

`PYTHONPATH=tests python tests/practice/test_tutorial.py` renews the output that the page shows.
"""

import contextlib
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from commands import ROOT, call, code_blocks
from practising import epinsvm, records

PAGE = "docs/noisy-labels.md"
WRONG = {
    5,
    36,
    57,
    70,
    78,
    98,
    106,
    111,
    119,
    129,
    139,
    141,
    145,
    149,
    154,
    160,
    168,
    174,
    175,
    189,
}


def replayed(block):
    text = ""
    for command in re.findall(r"^\$ (.*)", block, re.MULTILINE):
        program, *arguments = shlex.split(command)
        ours = program == "epinsvm"
        text += f"$ {command}\n"
        text += epinsvm(*arguments) if ours else call(program, *arguments, folder=".")
    return text


def wording(text):
    """Without the figures and the suspects' order, which rounding can change."""
    return re.sub(r"\d+", "0", re.sub(r"(?m)^\d+;(table|juice);.*", "", text))


def test_the_tutorial(folder, capsys):
    shutil.copytree(ROOT / "docs/apples", "docs/apples")
    for block in code_blocks(PAGE, "console"):
        assert wording(replayed(block)) == wording(block)
    (code,) = code_blocks(PAGE, "py")
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall("# (.*)", code)

    suspects = records("graded-suspects.csv", ";")
    assert sum(int(row["crate_id"]) in WRONG for row in suspects[:10]) >= 8
    lines = Path("docs/apples/graded.csv").read_text().splitlines()
    for row in suspects:
        assert lines[int(row["row"]) - 1] == ";".join(list(row.values())[4:])
        assert row["suggested"] != row["given"] == row["grade"]
    qualities = [row["label_quality"] for row in suspects]
    assert qualities == sorted(qualities)


if __name__ == "__main__":
    page = (ROOT / PAGE).read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        shutil.copytree(ROOT / "docs/apples", "docs/apples")
        for block in code_blocks(PAGE, "console"):
            page = page.replace(block, replayed(block))
    (ROOT / PAGE).write_text(page, encoding="utf-8")
