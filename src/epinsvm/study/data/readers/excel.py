"""Workbooks: .xlsx, .xlsm, .xls and .ods."""

import re
import zipfile
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np
from python_calamine import CalamineWorkbook

from epinsvm.study.data import dataset
from epinsvm.study.data.readers import layout
from epinsvm.study.data.readers.cells import is_stored_number, plain, spell
from epinsvm.study.data.readers.layout import Layout, Row
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.table import Column, Table, listed
from epinsvm.study.errors import StudyError

Grid = list[list[Any]]
SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,9})(\d{1,20})"[^>/]*><(?!/)')


def read(path: Path, options: Options) -> Table:
    grid = _grid(sheets(path, options.sheet), options)
    return table_of(grid, layout.find_layout(top_of(grid), options))


def sheets(path: Path, wanted: str | None) -> dict[str, Grid]:
    """The cells of the wanted sheet, or of all."""
    try:
        _check_sheets(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            titles = [t for t in book.sheet_names if plain(t) == plain(wanted or t)]
            if not titles:
                raise StudyError(
                    f"there is no sheet {wanted!r}. The sheets are: {listed(book.sheet_names)}."
                )
            found = (book.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
            return {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in found}
    except StudyError, FileNotFoundError, PermissionError:
        raise
    except Exception as error:  # The archive, its XML and calamine each have several kinds.
        raise StudyError(
            f"the file is not a readable workbook ({error}). Save it as .xlsx or as CSV."
        ) from error


def top_of(grid: Grid) -> list[Row]:
    return list(map(_text, grid[: layout.TOP_ROWS]))


def table_of(grid: Grid, found: Layout) -> Table:
    dataset.check_size(len(grid) - found.start, len(found.names) - 1)
    row_numbers = [number for number, _ in layout.body(map(_text, grid), found)]
    if not row_numbers:
        raise StudyError("there are no rows of data.")
    rows = [grid[number - 1] for number in row_numbers]
    columns = [Column.of_cells([row[place] for row in rows]) for place in range(len(found.names))]
    return Table(
        found.names,
        columns,
        np.array(row_numbers),
        found.target,
        found.unnamed,
        notes=list(found.notes),
        written=lambda: zip(row_numbers, map(_text, rows), strict=True),
    )


def _check_sheets(path: Path) -> None:
    """calamine allots memory to the whole rectangle around a sheet's values, and at broken XML
    it stops without a word.
    """
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        dataset.check_bytes(sum(part.file_size for part in archive.infolist()))
        for name in (
            name for name in archive.namelist() if re.search(r"worksheets/[^/]*\.xml$", name)
        ):
            rows, last, piece, xml = 0, b"A", b"", expat.ParserCreate()
            with archive.open(name) as sheet:
                while more := sheet.read(2**22):
                    piece = piece[-200:] + more
                    if cells := _FILLED_CELL.findall(piece):
                        letters = {last, *(letter for letter, _ in cells)}
                        last = max(letters, key=lambda each: (len(each), each))
                        rows = max(rows, *map(int, {number for _, number in cells}))
                        _check_rectangle(last, rows)
                    xml.Parse(more)
            xml.Parse(b"", True)


def _check_rectangle(last: bytes, rows: int) -> None:
    columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last)))
    try:
        dataset.check_size(rows - 1, columns - 1)
    except StudyError as error:
        raise StudyError(f"a sheet has values as far as column {last.decode()}: {error}") from error


def _grid(book: dict[str, Grid], options: Options) -> Grid:
    """The cells of the one sheet that can hold the data."""
    target, grids, others = options.target or "", {}, list[Row]()
    for title, grid in book.items():
        top = top_of(grid)
        others += top
        if layout.by_name(options):
            holds_data = layout.naming_row(top, target) is not None
        else:
            holds_data = any(layout.filled(row) > 1 for row in top)
        if holds_data:
            grids[title] = grid
    if not grids:
        raise layout.no_such_column(target, others)
    if len(grids) > 1:
        raise StudyError(
            f"several sheets have a column {target!r}: {listed(list(grids))}. "
            "Add sheet: with one of them."
        )
    return list(grids.popitem()[1])


def _text(row: list[Any]) -> Row:
    return [spell(float(cell)) if is_stored_number(cell) else str(cell) for cell in row]
