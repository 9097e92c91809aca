"""From a column of labels to class numbers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Indices
from epinsvm.study.data.readers.cells import MISSING, parse, plain
from epinsvm.study.data.readers.table import Table, listed
from epinsvm.study.errors import StudyError

_MAX_CLASSES = 100
_YES_NO = {"true": ("yes", "on"), "false": ("no", "off")}  # YAML turns these words into booleans.

Key = tuple[float, str]  # A label's number or text, so that 1 equals 1.0 and comes before 10.


class Classes(NamedTuple):
    y: Indices  # −1 for a row without a label.
    names: list[str]
    notes: list[str]


class _Labels(NamedTuple):
    keys: list[Key]
    names: list[str]
    codes: Indices
    counts: Indices

    def listing(self, codes: Sequence[int] | None = None) -> str:
        codes = sorted(codes or range(len(self.keys)), key=lambda code: -self.counts[code])
        shown = [f"{self.names[code][:60]!r} ({self.counts[code]:,})" for code in codes[:10]]
        return ", ".join([*shown, "…"] if codes[10:] else shown)


def classes(table: Table, positive: Sequence[str]) -> Classes:
    labels = _labels(table)
    if len(labels.keys) < 2:
        raise StudyError(
            f"the study needs two classes, but the target has {len(labels.keys)}: "
            f"{labels.listing() or 'no row has a label'}."
        )
    if positive:
        return _two(labels, _wanted(labels, positive), [])
    _check_classes(labels, table)
    if len(labels.keys) > 2:
        return Classes(labels.codes, labels.names, [f"the classes are {labels.listing()}"])
    training = labels.codes if table.test is None else labels.codes[~table.test]
    first, second = (training == 0).sum(), (training == 1).sum()
    why = "the rarer class" if first != second else "the later of two equal classes"
    return _two(labels, [int(second <= first)], [f"F1 is for {why}"])


def _key(label: str) -> Key:
    numeric = re.fullmatch(r"[-+−\d.,\s]+(e[-+]?\d+)?", plain(label))
    number = parse(plain(label).replace(",", "."), ".") if numeric else None
    return (np.inf, plain(label)) if number is None else (number + 0.0, "")


def _labels(table: Table) -> _Labels:
    column = table.columns[table.target].as_text()
    if len(column.texts) > 100 * _MAX_CLASSES:
        raise _no_classes(table, len(column.texts), column.texts)
    keys = list(map(_key, column.texts))
    known = sorted(
        {key for key, text in zip(keys, column.texts, strict=True) if plain(text) not in MISSING}
    )
    code_of = {key: code for code, key in enumerate(known)}
    codes = np.array([code_of.get(key, -1) for key in keys], np.intp)[column.codes]
    spelling = dict(zip(keys[::-1], column.texts[::-1], strict=True))
    counts = np.bincount(codes[codes >= 0], minlength=len(known))
    return _Labels(known, [spelling[key].strip() for key in known], codes, counts)


def _no_classes(table: Table, count: int, examples: list[str]) -> StudyError:
    return StudyError(
        f"the target {table.names[table.target]!r} has {count:,} different values, such as "
        f"{listed(examples[:3])}, so it is a quantity or an identifier. The study takes "
        f"classes, up to {_MAX_CLASSES}. Name another target."
    )


def _check_classes(labels: _Labels, table: Table) -> None:
    count, fractions = len(labels.keys), any(n % 1 for n, text in labels.keys if not text)
    scattered = 3 * count > labels.counts.sum() or (count > 30 and labels.counts.min() == 1)
    if count > _MAX_CLASSES or (count > 10 and (fractions or scattered)):
        raise _no_classes(table, count, labels.names)
    if count == 2:
        return
    training = labels.codes if table.test is None else labels.codes[~table.test]
    for code, name in enumerate(labels.names):
        if labels.counts[code] == 1 or code not in training:
            row = table.row(int(np.argmax(labels.codes == code)))
            why = "in no other row" if labels.counts[code] == 1 else "in no training row"
            raise StudyError(
                f"the label {name[:60]!r} is in {row} and {why}. The labels are "
                f"{labels.listing()}. Correct it, or list in positive those that form one class."
            )


def _wanted(labels: _Labels, positive: Sequence[str]) -> list[int]:
    chosen = set()
    for word in positive:
        spellings = map(_key, (word, *_YES_NO.get(plain(word), ())))
        if not (matches := [key for key in spellings if key in labels.keys]):
            raise StudyError(f"positive is {word!r}, but the labels are {labels.listing()}.")
        chosen.add(labels.keys.index(matches[0]))
    if len(chosen) == len(labels.keys):
        raise StudyError(f"positive leaves no negative row: the labels are {labels.listing()}.")
    return sorted(chosen)


def _two(labels: _Labels, chosen: list[int], notes: list[str]) -> Classes:
    rest = [code for code in range(len(labels.keys)) if code not in chosen]
    if rest[1:]:
        notes = [*notes, f"the negative class is {labels.listing(rest)}"]
    y = np.where(labels.codes < 0, -1, np.isin(labels.codes, chosen))
    return Classes(y, [", ".join(labels.names[n] for n in side) for side in (rest, chosen)], notes)
