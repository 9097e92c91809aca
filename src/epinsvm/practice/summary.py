"""What `epinsvm fit` says, in plain words."""

from pathlib import Path

from epinsvm.metrics import METRICS
from epinsvm.practice.estimate import FOLDS, Score, Scored
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.labels import separation

_QUICK_ROWS = 20_000


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def reading(data: Dataset, separating: list[str], scoring: str) -> str:
    size = f"{counted(len(data.y), 'row')} with {counted(len(data.columns), 'feature')}"
    notes = [note for note in data.notes if not note.startswith("F1 is for")]
    if data.n_classes == 2:
        names = [f"{name!r} ({(data.y == n).sum():,})" for n, name in enumerate(data.classes)]
        positive = ", of which the second is the positive one" * (scoring != "accuracy")
        notes.insert(0, f"the classes are {' and '.join(names)}{positive}")
    lines = [f"Read {size}.", *(f"  - {note}" for note in notes)]
    if separating:
        lines.append(
            f"Warning: {separation(separating)}. A column that repeats the label makes the "
            "scores too good: leave it out with --drop."
        )
    if len(data.y) > _QUICK_ROWS:
        lines.append("So many rows can take minutes. For a first look, use --max-rows 2000.")
    return "\n".join(lines)


def expectation(data: Dataset, scored: Scored, scores: dict[str, Score], better: bool) -> str:
    lines, scoring = [], list(scores)[-1]
    for name, score in scores.items():
        metric = METRICS[name]
        value, low, high, guessing = (format(x, ".1%" if metric.percent else ".3f") for x in score)
        interval = (
            f"95% interval: {low} to {high}" if low != high else "no interval: it never varied"
        )
        lines += [
            f"{metric.label} to expect on new rows: {value} ({interval}).",
            f"  Always guessing {data.classes[scored.commonest]!r}, the commonest class, "
            f"gives {guessing}.",
        ]
    if not better:
        lines.append("The model is no better than guessing: any lead that it has could be luck.")
        if scoring == "accuracy" and scores[scoring].guessing > 2 / 3:
            lines.append("  If a rare class is what matters, try --scoring balanced_accuracy.")
    lines += [
        f"Measured on {counted(len(scored.y), 'row')} that had no part in the model that predicted "
        f"them ({_method(data, scored)}),",
        "against the file's labels, wrong ones included.",
    ]
    return "\n".join(lines)


def _method(data: Dataset, scored: Scored) -> str:
    if data.test is not None:
        return "the test file"
    if len(scored.y) == len(data.y):
        return f"{scored.folds}-fold cross-validation"
    return f"{scored.folds} of {FOLDS} folds held out"


def saved(model: Path, suspects: Path, count: int, better: bool) -> str:
    doubt = "" if better else " With such a model, they say little."
    return (
        f"Saved the model in {model}.\n"
        f"Listed {counted(count, 'suspect row')} in {suspects}, worst first.{doubt}"
    )
