"""From a table's columns to features: numbers and categories, and no identifier."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.study.data.readers.cells import (
    MISSING,
    MISSING_NUMBER,
    is_number,
    marks_proved,
    parse,
    plain,
)
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.table import Table, places
from epinsvm.study.errors import StudyError

_MAX_LEVELS = 200
_FEW = 10  # So few different values can be anything.
_FAULTS_SHOWN = 20
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|idx|uid))$|[a-z](Id|ID)$|^(?i:id[\W_]|index$)")


class Features(NamedTuple):
    X: Floats
    names: list[str]
    levels: dict[int, list[str]]
    notes: list[str]
    places: list[int]  # Among the table's columns.
    marks: frozenset[str]  # The decimal marks that their numbers proved.


def features(table: Table, options: Options, apart: Collection[int]) -> Features:
    """All columns but those set `apart`. Every column at fault is named in one error."""
    kept = set(places(options.keep, table.names, "keep"))
    forced = set(places(options.categorical, table.names, "categorical"))
    dropped = set(places(options.drop, table.names, "drop"))
    dropped |= {n for n, name in enumerate(table.names) if name in table.unused} - kept
    left_out = dropped | set(apart)
    columns = [Cells(table, n) for n in range(len(table.names)) if n not in left_out]
    elsewhere = table.marks.union(*(cells.marks for cells in columns if cells.place not in forced))
    values, used, notes, faults = list[Floats](), [], list[str](), []
    levels: dict[int, list[str]] = {}
    for cells in columns:
        try:
            if cells.empty:
                notes += [] if cells.unnamed else [f"dropped {cells.name} (empty)"]
                continue
            categorical = cells.place in forced or cells.name in table.nominal
            numbers = None if categorical else cells.numbers(options.decimal, elsewhere)
            vouched = categorical or cells.place in kept
            if cells.unnamed and not vouched:
                cells.check_row_numbers(numbers)
                notes.append(f"dropped {cells.name} (row numbers)")
                continue
            if numbers is None:
                numbers, levels[len(values)] = cells.levels()
            if cells.place not in forced and cells.place not in kept:
                cells.check_no_identifier(numbers, levels.get(len(values)))
            values.append(numbers)
            used.append(cells.place)
        except StudyError as error:
            faults.append(str(error))
            levels.pop(len(values), None)
    if faults[1:]:
        shown = "\n  ".join(faults[:_FAULTS_SHOWN])
        raise StudyError(f"{len(faults)} columns are at fault:\n  {shown}")
    if faults or not values:
        raise StudyError(faults[0] if faults else "no feature column is left.")
    names = [table.names[place] for place in used]
    notes += _note("dropped", [table.names[place] for place in sorted(dropped - {*apart})])
    notes += _note("one-hot encoded", [names[place] for place in levels])
    return Features(np.column_stack(values), names, levels, notes, used, elsewhere)


def _note(done: str, names: list[str]) -> list[str]:
    if not names:
        return []
    return [f"{done} {len(names):,} columns" if len(names) > 8 else f"{done} {', '.join(names)}"]


class Cells:
    """One column, with what is needed to read it and to point at a cell."""

    def __init__(self, table: Table, place: int) -> None:
        self.table, self.place, self.column = table, place, table.columns[place]
        self.name = table.names[place]
        self.unnamed = self.name in table.unnamed
        self.texts = list(map(plain, self.column.texts))
        self.marks = marks_proved(self.texts)
        self.stored = int((~np.isnan(self.column.numbers)).sum())  # Cells that are no text.
        self.empty = not self.stored and MISSING.issuperset(self.texts)

    def numbers(
        self, decimal: str | None, elsewhere: Collection[str], fitted: bool = False
    ) -> Floats | None:
        """Its values, or None if it is text. Other columns proved the marks `elsewhere`.

        A column that a model was `fitted` to as numbers is never text.
        """
        if (infinite := np.isinf(self.column.numbers)).any():
            row = self.table.row(int(infinite.argmax()))
            raise StudyError(f"{row}, column {self.name!r}: the value is infinite.")
        if not self.texts:
            return self.column.numbers
        counts = np.bincount(self.column.codes + 1, minlength=len(self.texts) + 1)[1:]
        counts[[text in MISSING_NUMBER for text in self.texts]] = 0
        marks = decimal or self._possible_marks(elsewhere)
        readings = [np.array([parse(text, mark) for text in self.texts], float) for mark in marks]
        unread = [np.isnan(values) & (counts > 0) for values in readings]
        best = min(range(len(marks)), key=lambda n: counts[unread[n]].sum())
        # Numbers under a wrong `decimal`, or among words, must not pass as categories.
        words = [code for code in np.flatnonzero(unread[best]) if not is_number(self.texts[code])]
        total = self.stored + counts.sum()
        if fitted and unread[best].any():
            raise StudyError(
                f"{self._cell(unread[best].argmax())} is not a number like those that this column "
                "had in training. Correct it, or leave it empty."
            )
        if not fitted and (not total or 2 * counts[words].sum() > total):
            return None
        if unread[best].any():
            raise StudyError(
                f"{self._cell(unread[best].argmax())} is not a number like the rest of its column. "
                f"Correct it, leave it empty, add categorical: [{self.name}] if the column "
                f"holds categories, or add drop: [{self.name}]."
            )
        if (doubtful := (readings[0] != readings[-1]) & (counts > 0)).any() and not np.any(unread):
            raise StudyError(
                f"{self._cell(doubtful.argmax())} could have a decimal mark or a thousands "
                'mark. Add decimal: "." or decimal: "," to say which is the decimal mark.'
            )
        codes = self.column.codes
        return np.where(codes < 0, self.column.numbers, readings[best][codes])

    def _possible_marks(self, elsewhere: Collection[str]) -> str:
        marks, text = self.marks or set(elsewhere), "".join(self.texts)
        if not marks and self.table.separator != ";" and "," not in text:
            return "."  # Only where semicolons separate the cells can 1.234 be a thousand.
        if not self.marks and "." in text and self.table.separator in (",", None):
            marks = marks | {"."}  # Here another column's 1,5 may be a list.
        return "".join(sorted(marks, reverse=True)) or ".,"

    def levels(self) -> tuple[Floats, list[str]]:
        column = self.column.as_text()
        texts = list(map(plain, column.texts))
        levels = sorted(set(texts) - MISSING)
        code_of = {level: code for code, level in enumerate(levels)}
        return np.array([code_of.get(text, np.nan) for text in texts])[column.codes], levels

    def check_row_numbers(self, numbers: Floats | None) -> None:
        """Those alone may go without a name."""
        if numbers is None or not _distinct_whole(self._training(numbers)):
            raise StudyError(f"{self.name} has no name. Name it, or add drop: [{self.name}].")

    def check_no_identifier(self, values: Floats, levels: list[str] | None) -> None:
        """In a file sorted by class, a number that only names a row gives its label away."""
        known = self._training(values)
        known = known[~np.isnan(known)]
        if (known % 1).any() or (count := len(np.unique(known))) <= _FEW:
            return
        if levels and count > min(_MAX_LEVELS, len(known) / 2):
            if self.name in self.table.nominal and count < len(known):
                return
            raise StudyError(
                f"column {self.name!r} has {count:,} different texts in {len(known):,} rows, such "
                f"as {levels[0][:60]!r}, so it is an identifier, a date or a number with a unit. "
                f"Add drop: [{self.name}], turn it into numbers, or add categorical: [{self.name}]."
            )
        steps = np.sign(np.diff(known))
        counting = count > 0.9 * len(known) and abs(steps.sum()) > 0.6 * len(known)
        if _IDENTIFIER.search(self.name):
            why = "is named like an identifier"
        elif not levels and (count == len(known) or counting):
            why = (
                f"has {count:,} different whole numbers in {len(known):,} rows, like an identifier"
            )
        else:
            return
        raise StudyError(
            f"column {self.name!r} {why}, which can give the label away. Add drop: [{self.name}], "
            f"or group: {self.name} if rows share it, or keep: [{self.name}] if it is a feature."
        )

    def _training(self, values: Floats) -> Floats:
        return values if self.table.test is None else values[~self.table.test]

    def _cell(self, code: int | np.integer) -> str:
        row = self.table.row(int(np.argmax(self.column.codes == code)))
        return f"{row}, column {self.name!r}: {self.column.texts[code].strip()[:60]!r}"


def _distinct_whole(numbers: Floats) -> bool:
    return not (numbers % 1).any() and len(np.unique(numbers)) == len(numbers)
