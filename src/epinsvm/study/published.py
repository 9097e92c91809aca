"""`epinsvm compare`: whether a run agrees with the published one, and where it does not."""

import json
from pathlib import Path
from typing import Any

from epinsvm.bundle import ROOT
from epinsvm.study.errors import StudyError
from epinsvm.study.results import RUN_KEY, read_table
from epinsvm.study.vocabulary import CONFUSION

PUBLISHED = ROOT / "docs" / "published"
COMPARED = ["C", "tau", "gamma", *CONFUSION]
_SETTINGS = ("protocol", "noise_kind", "seed", "folds", "test_size")
_SHOWN = 30


def compare(results: Path, published: Path = PUBLISHED) -> tuple[bool, str]:
    """Whether every run that both have chose the same parameters and made the same errors."""
    for name in ("runs.csv", "provenance.json"):
        if not (results / name).is_file():
            raise StudyError(
                f"there is no {results / name}. Run the study first, or name its results folder."
            )
    mine, theirs = (read_table(folder / "runs.csv") for folder in (results, published))
    both = mine.merge(theirs, on=RUN_KEY, suffixes=("", "_published"))
    if both.empty:
        return False, "The run shares no data set, noise level and model with the published one."
    both["differs"] = (
        both[COMPARED].fillna(0).to_numpy()
        != both[[f"{c}_published" for c in COMPARED]].fillna(0).to_numpy()
    ).any(axis=1)
    scope = f"{len(both):,} runs compared; {len(mine) - len(both):,} of yours are not published, and {len(theirs) - len(both):,} published ones are not in yours."
    if not both.differs.any():
        return True, f"Your run agrees with the published one.\n{scope}"
    both["published"] = (both.tp_published + both.tn_published) / both[
        [f"{c}_published" for c in CONFUSION]
    ].sum(axis=1)
    cells = both.groupby([key for key in RUN_KEY if key != "repeat"], sort=False).agg(
        runs_that_differ=("differs", "sum"),
        your_accuracy=("accuracy", "mean"),
        published=("published", "mean"),
    )
    cells = cells[cells.runs_that_differ > 0].reset_index()
    cells = cells.loc[
        (cells.your_accuracy - cells.published)
        .abs()
        .sort_values(ascending=False, kind="stable")
        .index
    ]
    lines = [f"Your run differs from the published one in {both.differs.sum():,} runs.", scope, ""]
    lines += [
        cells.head(_SHOWN).to_string(
            index=False, formatters=dict.fromkeys(["your_accuracy", "published"], "{:.2%}".format)
        )
    ]
    lines += [f"… and {len(cells) - _SHOWN} more cells."] * (len(cells) > _SHOWN)
    mine_facts, their_facts = (_facts(folder) for folder in (results, published))
    causes = [
        f"  {key}: {value} here, {their_facts[key]} published"
        for key, value in mine_facts.items()
        if their_facts.get(key, value) != value
    ]
    return False, "\n".join(
        [
            *lines,
            "",
            "What else differs:" if causes else "Settings, data and versions are the same.",
            *causes,
        ]
    )


def _facts(folder: Path) -> dict[str, Any]:
    record = json.loads((folder / "provenance.json").read_text(encoding="utf-8"))
    return {
        **{key: record["config"][key] for key in _SETTINGS},
        **{f"grid.{key}": axis for key, axis in record["config"]["grid"].items()},
        **{f"data of {name}": digest[:12] for name, digest in record["data"].items()},
        **record["versions"],
    }
