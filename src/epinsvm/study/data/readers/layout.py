"""Where a table's titles, header and rows are. A data row is never taken for the other two."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from epinsvm.study.data.readers.cells import MISSING_NUMBER, is_number, parse, plain
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.table import is_position, listed, numbered, place_of
from epinsvm.study.errors import StudyError

Row = list[str]
TOP_ROWS = 300  # What the layout is judged by.
HEADER_WITHIN = 100  # rows
_JUDGED_COLUMNS = 60
_NO_HEADER = "add header: false, and target: first, last or a column's number"


class Layout(NamedTuple):
    names: list[str]
    start: int  # The rows before this one are titles and the header.
    target: int
    header: Row | None = None
    unnamed: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual_rows(top: list[Row]) -> list[Row]:
    """Those of the commonest length."""
    rows = [row for row in top if filled(row)]
    lengths = Counter(map(len, rows))
    usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
    return [row for row in rows if len(row) == usual]


def by_name(options: Options) -> bool:
    """Whether the header is found by the target's name, and not by the rows' shape."""
    return options.header is not False and not is_position(options.target or "last")


def naming_row(top: list[Row], target: str) -> int | None:
    """The fullest row that names the target. A title or a label may spell that name too."""
    wanted = plain(target)
    naming = [
        n
        for n, row in enumerate(top[:HEADER_WITHIN])
        if filled(row) > 1 and wanted in plain(" ".join(row)) and wanted in map(plain, row)
    ]
    if len({tuple(top[n]) for n in naming}) > 3:  # Then it is a label.
        return naming[0]
    for n in sorted(naming, key=lambda n: (-filled(top[n]), -n)):
        if n == naming[0] or not _is_data(top[n], top):
            return top.index(top[n])
    return None


def no_such_column(target: str, rows: list[Row]) -> StudyError:
    # Decimal commas split a data row wider than its header, so count cells with letters.
    likeliest = max(
        rows, key=lambda row: sum(any(map(str.isalpha, cell)) for cell in row), default=[]
    )
    names = listed([cell.strip() for cell in likeliest], 40) or "none"
    return StudyError(
        f"no column is named {target!r}. The {len(likeliest)} columns seem to be: {names}. "
        f"If the file has no header, {_NO_HEADER}."
    )


def find_layout(top: list[Row], options: Options) -> Layout:
    target, width = options.target or "last", max(map(_length, usual_rows(top)), default=0)
    if options.header is False:
        if width < 2:
            raise StudyError("the file has no rows of two cells or more.")
        rows = (n for n, row in enumerate(top) if _is_row(row, top, width))
        start = next(rows, 0)
        titles = sum(map(bool, map(filled, top[:start])))
        notes = (f"title rows skipped: {titles}",) if titles else ()
        names = numbered(width)
        return Layout(names, start, place_of(target, names, "target"), notes=notes)
    place = naming_row(top, target) if by_name(options) else _first_full_row(top, width)
    if place is None:
        raise no_such_column(target, top)
    _check_header(top, place, options)
    names, unnamed = header_names(top[place], top[place + 1 :])
    return Layout(names, place + 1, place_of(target, names, "target"), top[place], unnamed)


def header_names(header: Row, below: list[Row]) -> tuple[list[str], frozenset[str]]:
    """The columns' names, and those of them that stand in for a blank."""
    given = _with_row_names([cell.strip() for cell in header], below)
    names = [
        usual if re.fullmatch(r"(unnamed: \d+(\.\d+)?|\.\.\.\d+)?", plain(name)) else name
        for name, usual in zip(given, numbered(len(given)), strict=True)
    ]
    return names, frozenset(names) - frozenset(given)


def body(rows: Iterable[Row], layout: Layout) -> Iterator[tuple[int, Row]]:
    """The rows that have cells, each with its number. Joined files repeat their header."""
    width = len(layout.names)
    for number, row in enumerate(islice(rows, layout.start, None), layout.start + 1):
        if row == layout.header or not any(map(str.strip, row)) or row == ["\x1a"]:
            continue
        if len(row) != width:
            if len(row) < width or filled(row[width:]):
                cells = len(row) if len(row) < width else _length(row)
                raise StudyError(
                    f"row {number} has {cells} cells, but the table has {width} columns. "
                    "Look for a note, a column without a name, or a separator or decimal comma "
                    "that is not in quotes."
                )
            row = row[:width]
        yield number, row


def _length(row: Row) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def _is_row(row: Row, top: list[Row], width: int) -> bool:
    """Whether it is data, whole or not, and so no title."""
    return (_length(row) == width and filled(row) > 1) or _is_data(row, top)


def _first_full_row(top: list[Row], width: int) -> int | None:
    """A header may lack one name, that of the row names."""
    full = [n for n, row in enumerate(top) if filled(row) >= max(width - 1, 2)][:2]
    if full[1:] and filled(top[full[0]]) < filled(top[full[1]]) and not _is_data(top[full[1]], top):
        return full[1]
    return full[0] if full else None


def _check_header(top: list[Row], place: int, options: Options) -> None:
    if options.header:
        return
    for n, row in enumerate(top[: place + 1]):
        if (n == place or filled(row) >= filled(top[place]) - 1 > 1) and _is_data(row, top):
            raise StudyError(
                f"row {n + 1} looks like data, not like a header: {listed(row, 6)}. If the file "
                f"has no header, {_NO_HEADER}. If it has one, add header: true."
            )


def _with_row_names(header: Row, below: list[Row]) -> Row:
    """R writes no header cell above its row names."""
    names, rows = header[: _length(header)], [row for row in below if filled(row)]
    longer = all(len(row) == len(names) + 1 for row in rows) and any(r[-1].strip() for r in rows)
    if longer and names == header and len({row[0] for row in rows}) == len(rows):
        return ["", *names]
    return names


def _is_data(row: Row, top: list[Row]) -> bool:
    """Whether more of its cells are like the rest of their columns than not."""
    others = [each for each in usual_rows(top) if each != row]
    judged = [*range(min(len(row), _JUDGED_COLUMNS) - 1), len(row) - 1] if row else []
    cells = {n: plain(row[n]) for n in judged if plain(row[n]) not in MISSING_NUMBER}
    counting = _is_scale([parse(cell, ".") for cell in cells.values()])
    like = unlike = 0
    for n, cell in cells.items():
        column = [plain(each[n]) for each in others if n < len(each)]
        distinct = set(column) - MISSING_NUMBER
        repeats = 2 * len(distinct) <= len(column)
        numeric = sum(map(is_number, distinct)) / (len(distinct) or 1)
        if is_number(cell) and numeric > 0.3:
            like += not counting or (n == judged[-1] and repeats and cell in distinct)
        elif cell in distinct:
            like += 1
        else:
            unlike += 2 if numeric > 0.7 else repeats
    return like > 0 and like >= unlike


def _is_scale(values: list[float | None]) -> bool:
    """Whether a row's numbers could be names: column numbers, years or wavelengths."""
    steps = np.diff([value for value in values if value is not None])
    if len(steps) > 3:
        return bool((steps > 0).all() or (steps < 0).all())
    return len(steps) > 0 and bool((steps == 1).all())
