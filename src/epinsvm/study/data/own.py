"""A user's table as a `Dataset`: its numbers, its categories and its positive class."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from epinsvm.arrays import Floats, Mask
from epinsvm.study.data import files
from epinsvm.study.data.dataset import Dataset, check_size
from epinsvm.study.data.readers.cells import marks_proved, parse, plain
from epinsvm.study.errors import StudyError

_MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "<na>", "?"}
_MISSING_NUMBER = _MISSING | {"-", "--", "–", "—", ".", "none", "missing"}
_MAX_LEVELS = 200
_YES_NO = {"true": ("yes", "on"), "false": ("no", "off")}  # YAML turns these words into booleans.


def read(path: Path, options: Mapping[str, Any]) -> Dataset:
    """`options` is the data set's entry in the config."""
    if "target" not in options:
        return _from_libsvm(path, options.get("positive"))
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        sheet = files.read_excel(path, options["target"], options.get("sheet"))
    else:
        sheet = files.read_text(path, options["target"], options.get("encoding", "utf-8"))
    return _from_sheet(sheet, options)


def _from_libsvm(path: Path, positive: str | None) -> Dataset:
    from sklearn.datasets import load_svmlight_file  # noqa: PLC0415 (slow, and tables do without)

    try:
        X, labels = load_svmlight_file(io.BytesIO(path.read_bytes().removeprefix(codecs.BOM_UTF8)))
    except ValueError as error:
        raise StudyError(
            f"without a target, the file must be in LIBSVM format, and it is not ({error}). "
            "For a table, add target: with the name of the label column."
        ) from error
    check_size(*X.shape)
    if np.isinf(X.data).any():
        raise StudyError("the file holds an infinite value.")
    classes, label, notes = _classes(
        [f"{label:g}" for label in labels], positive, range(1, len(labels) + 1)
    )
    names = [f"column {place + 1}" for place in range(X.shape[1])]
    kinds, y = np.zeros(X.shape[1], bool), classes.astype(np.intp)
    return Dataset(X.toarray(), y, kinds, classes=["the rest", label], columns=names, notes=notes)


def _from_sheet(sheet: files.Sheet, options: Mapping[str, Any]) -> Dataset:
    names = [
        f"column {place + 1}"
        if re.fullmatch(r"(unnamed: \d+(\.\d+)?|\.\.\.\d+)?", plain(name))
        else name
        for place, name in enumerate(sheet.names)
    ]
    target = _places([options["target"]], names, "target")
    if len(target) > 1:
        raise StudyError(f"{len(target)} columns are named {options['target']!r}.")
    positive, label, notes = _classes(
        sheet.columns[target[0]], options.get("positive"), sheet.row_numbers
    )
    dropped = _places(options.get("drop", []), names, "drop")
    forced = _places(options.get("categorical", []), names, "categorical")
    cells = {
        place: _plain_cells(column)
        for place, column in enumerate(sheet.columns)
        if place not in target + dropped
    }
    for place, column in list(cells.items()):
        empty, unnamed = set(column) <= _MISSING, names[place] != sheet.names[place]
        if unnamed and not (empty or _is_row_numbers(column)):
            raise StudyError(f"{names[place]} has no name. Name it, or add drop: [{names[place]}].")
        if empty or unnamed:
            del cells[place]
            notes += [f"dropped {names[place]} ({'empty' if empty else 'row numbers'})"] * (
                empty != unnamed
            )
    if not cells:
        raise StudyError("no feature column is left.")

    proved = {place: marks_proved(set(column)) for place, column in cells.items()}
    elsewhere = set().union(*proved.values())
    columns, categorical = [], []
    for place, column in cells.items():
        where = _Where(names[place], sheet.columns[place], sheet.row_numbers)
        marks = set(options.get("decimal", "")) or proved[place] or elsewhere
        if not marks and sheet.separator != ";" and not any("," in cell for cell in column):
            marks = {"."}  # Only where semicolons separate the cells can 1.234 be a thousand.
        values = None if place in forced else _numbers(column, marks, where)
        categorical.append(values is None)
        columns.append(_levels(column, where, place in forced) if values is None else values)
    X, kinds = np.column_stack(columns), np.array(categorical)
    check_size(len(X), int((~kinds).sum() + (np.nanmax(X[:, kinds], axis=0) + 1).sum()))
    if dropped:
        notes.append("dropped " + ", ".join(names[place] for place in dropped))
    if kinds.any():
        notes.append(
            "one-hot encoded "
            + ", ".join(names[place] for place, kind in zip(cells, kinds, strict=True) if kind)
        )
    if missing := int(np.isnan(X).sum()):
        notes.append(f"imputed {missing:,} missing value{'s' * (missing > 1)}")
    y, used = positive.astype(np.intp), [names[place] for place in cells]
    return Dataset(X, y, kinds, classes=["the rest", label], columns=used, notes=notes)


class _Where(NamedTuple):
    """A column as the user sees it, for messages."""

    name: str
    cells: Sequence[str]
    row_numbers: Sequence[int]

    def cell(self, index: int) -> str:
        return f"row {self.row_numbers[index]}, column {self.name!r}: {self.cells[index].strip()!r}"


def _places(wanted: Sequence[str], names: list[str], option: str) -> list[int]:
    known = [plain(name) for name in names]
    for name in wanted:
        if plain(name) not in known:
            raise StudyError(
                f"{option} names {name!r}, but the columns are: {', '.join(map(repr, names))}."
            )
    return [place for place, name in enumerate(known) if name in map(plain, wanted)]


def _plain_cells(column: Sequence[str]) -> list[str]:
    spelling = {cell: plain(cell) for cell in set(column)}
    return [spelling[cell] for cell in column]


def _is_row_numbers(column: list[str]) -> bool:
    return len(set(column)) == len(column) and all(
        re.fullmatch(r"\d+([.,]0*)?", cell) for cell in column
    )


def _numbers(column: list[str], marks: set[str], where: _Where) -> Floats | None:
    """The column's values, or None if it is text. `marks` are the decimal marks it may have."""
    counts = Counter(cell for cell in column if cell not in _MISSING_NUMBER)
    readings = {
        mark: {cell: parse(cell, mark) for cell in counts} for mark in sorted(marks or ".,")
    }
    readable = {
        mark: sum(n for cell, n in counts.items() if values[cell] is not None)
        for mark, values in readings.items()
    }
    mark = max(readable, key=lambda mark: (readable[mark], mark == "."))
    if not readable[mark] or 2 * readable[mark] < counts.total():
        # Numbers under a wrong `decimal`, or among words, must not pass as categories.
        numeric = sum(
            n
            for cell, n in counts.items()
            if parse(cell, ".") is not None or parse(cell, ",") is not None
        )
        if not numeric or 2 * numeric < counts.total():
            return None
    values = readings[mark]
    for cell, value in values.items():
        if value is None:
            raise StudyError(
                f"{where.cell(column.index(cell))} is not a number like the rest of its column. "
                f"Correct it, leave it empty, or add categorical: [{where.name}] if the column "
                "holds categories."
            )
    if len(readings) > 1 and len(set(readable.values())) == 1:
        for cell, value in readings[","].items():
            if value != values[cell]:
                raise StudyError(
                    f"{where.cell(column.index(cell))} could have a decimal mark or a thousands "
                    'mark. Add decimal: "." or decimal: "," to say which is the decimal mark.'
                )
    return np.array([values.get(cell, np.nan) for cell in column], float)


def _levels(column: list[str], where: _Where, forced: bool) -> Floats:
    levels = sorted(set(column) - _MISSING)
    if not forced and len(levels) > min(_MAX_LEVELS, max(len(column) / 2, 10)):
        raise StudyError(
            f"column {where.name!r} has {len(levels):,} different texts in {len(column):,} rows, "
            f"such as {levels[0]!r}, so it is an identifier, a date or a number with a unit. "
            f"Add drop: [{where.name}], turn it into numbers, or add categorical: [{where.name}]."
        )
    codes = {level: code for code, level in enumerate(levels)}
    return np.array([codes.get(cell, np.nan) for cell in column], float)


def _label_key(label: str) -> str:
    number = (
        parse(plain(label).replace(",", "."), ".") if re.fullmatch(r"[-+−\d.,\s]+", label) else None
    )
    return plain(label) if number is None else f"{number + 0.0:.15g}"


def _classes(
    column: Sequence[str], wanted: str | None, row_numbers: Sequence[int]
) -> tuple[Mask, str, list[str]]:
    """Which rows are positive, the positive label, and a note if it was chosen here."""
    key_of = {cell: _label_key(cell) for cell in set(column)}
    keys = [key_of[cell] for cell in column]
    counts = Counter(keys)
    spelling = {key: column[keys.index(key)].strip() for key, _ in counts.most_common(10)}
    listing = ", ".join(f"{spelling[key]!r} ({counts[key]:,})" for key in spelling) + ", …" * (
        len(counts) > 10
    )
    unlabelled = [row for row, key in zip(row_numbers, keys, strict=True) if key in _MISSING]
    if unlabelled:
        raise StudyError(
            f"{len(unlabelled):,} rows have no label, the first is row {unlabelled[0]}. "
            f"The labels are {listing}."
        )
    if len(counts) != 2:
        rarest = row_numbers[keys.index(counts.most_common()[-1][0])]
        hint = f" The rarest first appears in row {rarest}." * (len(counts) > 2)
        raise StudyError(
            f"the study needs two classes, but the target has {len(counts):,}: {listing}.{hint}"
        )
    if wanted is None:
        chosen = min(sorted(counts, reverse=True), key=lambda key: counts[key])
        why = (
            "the rarer class" if len(set(counts.values())) > 1 else "the later of two equal classes"
        )
        notes = [f"F1 is for {why}"]
    else:
        matches = [
            key for key in (_label_key(wanted), *_YES_NO.get(plain(wanted), ())) if key in counts
        ]
        if not matches:
            raise StudyError(f"positive is {wanted!r}, but the labels are {listing}.")
        chosen, notes = matches[0], []
    return np.array(keys) == chosen, spelling[chosen], notes
