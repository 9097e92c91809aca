"""CSV, TSV and their kin."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from epinsvm.study.data.readers import layout
from epinsvm.study.data.readers.cells import is_number, plain
from epinsvm.study.data.readers.layout import Layout, Row
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.parsing import parse_rows
from epinsvm.study.data.readers.table import Table
from epinsvm.study.data.readers.text import TextFile
from epinsvm.study.errors import StudyError

SEPARATORS = (",", ";", "\t", "|", " ")


def read(file: TextFile, options: Options) -> Table:
    tops = tops_of(file)
    if layout.by_name(options):
        separator = _separator_by_name(tops, options.target or "")
    else:
        separator = _separator_by_shape(tops, file.top[: layout.TOP_ROWS])
    return table_of(file, separator, layout.find_layout(tops[separator], options), options)


def tops_of(file: TextFile) -> dict[str, list[Row]]:
    """The first rows, as each separator would part them."""
    return {separator: _top(file, separator) for separator in SEPARATORS}


def table_of(file: TextFile, separator: str, found: Layout, options: Options) -> Table:
    def rows() -> Iterator[tuple[int, Row]]:
        with file.open() as text:
            yield from layout.body(_checked_rows(text, separator, len(found.names)), found)

    file.check_size(len(found.names) - 1, found.start)
    return replace(parse_rows(rows(), found, separator, options), written=rows)


def split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _top(file: TextFile, separator: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(csv.Error):  # Reading the whole file will say where.
        rows.extend(islice(split((f"{line}\n" for line in file.top), separator), layout.TOP_ROWS))
    return rows


def _checked_rows(lines: Iterable[str], separator: str, width: int) -> Iterator[Row]:
    """A stray quote would swallow the rows after it into one cell."""
    reader, number, line = split(lines, separator), 0, 0
    try:
        for number, row in enumerate(reader, 1):
            line, before = reader.line_num, line  # type: ignore[attr-defined]
            if line > before + 1 and any(
                "\n" in cell.strip() and cell.count(separator) >= width - 1 for cell in row
            ):
                raise StudyError(f"row {number} has a quote that is not closed in that row.")
            yield row
    except csv.Error as error:
        raise StudyError(
            f"row {number + 1} is not readable ({error}). Look for an unclosed quote."
        ) from error


def _separator_by_name(tops: dict[str, list[Row]], target: str) -> str:
    """The one that gives the widest header. Names may hold spaces, so the space comes last."""
    widths = {
        separator: layout.filled(top[place])
        for separator, top in tops.items()
        if (place := layout.naming_row(top, target)) is not None
    }
    if not widths:
        raise layout.no_such_column(target, [row for key in SEPARATORS[:-1] for row in tops[key]])
    return max(widths, key=lambda separator: (separator != " ", widths[separator]))


def _separator_by_shape(tops: dict[str, list[Row]], lines: list[str]) -> str:
    """Of those that give most rows one length, the one that gives the most numbers."""
    usual = {separator: layout.usual_rows(top) for separator, top in tops.items()}
    even = [
        separator
        for separator, rows in usual.items()
        if rows and len(rows[0]) > 1 and 2 * len(rows) > sum(map(any, tops[separator]))
    ]
    if " " in even and 2 * sum(" \t" in line for line in lines) > len(usual[" "]):
        even = [separator for separator in even if separator != "\t"]  # Columns aligned by eye.
    # Spaces lose to any other separator, unless its only rival may be a decimal comma.
    commas = [line for line in lines if "," in line]
    decimal = 2 * sum(not re.search(r"\D,|,\D", line) for line in commas) > len(commas)
    if set(even) - {" ", *([","] if decimal else [])}:
        even = [separator for separator in even if separator != " "]

    def share_of_numbers(separator: str) -> float:
        cells = [cell for row in usual[separator][:50] for cell in row[:50]]
        return sum(is_number(plain(cell)) for cell in cells) / len(cells)

    if not even:
        return max(SEPARATORS, key=lambda key: sum(len(row) > 1 for row in usual[key]))
    return max(even, key=lambda separator: (share_of_numbers(separator), separator != ","))
