"""The step that every fit waits for: all data sets are there, and large enough to split."""

import json
from pathlib import Path

from epinsvm.study.errors import StudyError
from epinsvm.study.protocol import held_out_counts


def run(inputs: list[Path], outputs: list[Path], test_size: float, folds: int) -> None:
    for path in inputs:
        facts = json.loads(path.read_text(encoding="utf-8"))
        rows, positives = facts["rows"], facts["positives"]
        held_negative, held_positive = held_out_counts(rows, positives, test_size)
        left = min(rows - positives - held_negative, positives - held_positive)
        if left < folds:
            raise StudyError(
                f"data set {facts['name']!r}: its {positives} positive and {rows - positives} "
                f"negative rows leave {max(left, 0)} training rows in a class, too few for "
                f"{folds} folds. Add rows, or lower folds or test_size."
            )
    outputs[0].touch()
