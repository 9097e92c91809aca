"""Users' files as named columns of text: CSV, TSV and Excel."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import openpyxl

from epinsvm.study.data.dataset import check_size
from epinsvm.study.data.readers.cells import plain
from epinsvm.study.errors import StudyError

_SEPARATORS = (",", ";", "\t", "|", " ")
_HEADER_WITHIN = 100  # rows


class Sheet(NamedTuple):
    names: list[str]  # Empty where the header has none.
    columns: list[tuple[str, ...]]
    row_numbers: list[int]  # As an editor or a spreadsheet shows them.
    separator: str | None = None


def read_text(path: Path, target: str, encoding: str) -> Sheet:
    try:
        text = path.read_text(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise StudyError(
            f'the file is not {encoding} text. Save it as "CSV UTF-8", or add encoding: '
            "with its encoding, such as cp1252, gb18030 or utf-16."
        ) from error

    def rows(separator: str) -> Iterator[list[str]]:
        source = text if separator != " " else "\n".join(line.strip() for line in text.split("\n"))
        return csv.reader(io.StringIO(source), delimiter=separator, skipinitialspace=True)

    try:
        tops = {
            separator: list(islice(rows(separator), _HEADER_WITHIN))
            for separator in _SEPARATORS[:-1]
        }
        if all(_header(top, target) is None for top in tops.values()):
            tops[" "] = list(islice(rows(" "), _HEADER_WITHIN))
        separator = _readings_with_target(tops, target)[0]
        return _sheet(rows(separator), tops[separator], target)._replace(separator=separator)
    except csv.Error as error:
        raise StudyError(
            f"the file is not a readable table ({error}). Look for an unclosed quote."
        ) from error


def read_excel(path: Path, target: str, sheet: str | None) -> Sheet:
    try:
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError) as error:
        raise StudyError(
            "the file is not an .xlsx workbook. Save it as .xlsx or as CSV."
        ) from error
    pages = {
        page.title: page
        for page in book.worksheets
        if sheet is None or plain(page.title) == plain(sheet)
    }
    if not pages:
        raise StudyError(
            f"there is no sheet {sheet!r}. The sheets are: {', '.join(book.sheetnames)}."
        )

    def rows(title: str) -> Iterator[list[str]]:
        pages[title].reset_dimensions()  # Some programs record a wrong size, which would hide rows.
        for row in pages[title].iter_rows(values_only=True):
            yield ["" if value is None else str(value) for value in row]

    tops = {title: list(islice(rows(title), _HEADER_WITHIN)) for title in pages}
    titles = _readings_with_target(tops, target)
    if len(titles) > 1:
        raise StudyError(
            f"several sheets have a column {target!r}: {', '.join(titles)}. "
            "Add sheet: with one of them."
        )
    width = max(map(len, tops[titles[0]]))
    padded = (row + [""] * (width - len(row)) for row in rows(titles[0]))
    return _sheet(padded, tops[titles[0]], target)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _header(top: list[list[str]], target: str) -> int | None:
    """The fullest row that names the target. A title above it may name the target too."""
    naming = [
        n for n, row in enumerate(top) if _filled(row) > 1 and plain(target) in map(plain, row)
    ]
    return max(naming, key=lambda n: _filled(top[n]), default=None)


def _readings_with_target(tops: dict[str, list[list[str]]], target: str) -> list[str]:
    """Of some ways to read the file's top, those with a header; the widest comes first."""
    widths = {
        key: _filled(top[n]) for key, top in tops.items() if (n := _header(top, target)) is not None
    }
    if not widths:
        rows = [row for key, top in tops.items() if key != " " for row in top]
        # Decimal commas split a data row wider than its header, so count cells with letters.
        likeliest = max(
            rows, key=lambda row: sum(any(map(str.isalpha, cell)) for cell in row), default=[]
        )
        names = ", ".join(repr(cell.strip()) for cell in likeliest[:40]) or "none"
        raise StudyError(
            f"no column is named {target!r}. The {len(likeliest)} columns seem to be: {names}."
        )
    return sorted(widths, key=lambda key: -widths[key])


def _sheet(rows: Iterable[list[str]], top: list[list[str]], target: str) -> Sheet:
    start = _header(top, target) or 0
    names, body, numbers = [cell.strip() for cell in top[start]], [], []
    while not names[-1]:
        names.pop()
    for number, row in enumerate(islice(rows, start + 1, None), start + 2):
        if any(map(str.strip, row)):
            body.append(row)
            numbers.append(number)
            check_size(len(body), len(names))
    if not body:
        raise StudyError("there are no rows below the header.")
    firsts = [row[0].strip() for row in body]
    longer = all(len(row) == len(names) + 1 for row in body) and any(
        row[-1].strip() for row in body
    )
    if longer and len(top[start]) == len(names) and len(set(firsts)) == len(firsts):
        names.insert(0, "")  # R writes no header cell above its row names.
    for number, row in zip(numbers, body, strict=True):
        if len(row) < len(names) or any(map(str.strip, row[len(names) :])):
            raise StudyError(
                f"row {number} has {len(row)} cells, but the header has {len(names)} names. "
                "Look for a note, a column without a name, or a separator or decimal comma "
                "that is not in quotes."
            )
    return Sheet(names, list(zip(*(row[: len(names)] for row in body), strict=True)), numbers)
