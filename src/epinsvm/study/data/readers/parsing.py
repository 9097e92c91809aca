"""From rows of text to columns. pandas parses the plain numbers, which is ten times as fast."""

import csv
import warnings
from collections.abc import Iterable
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import pandas as pd

from epinsvm.study.data.readers.cells import MISSING_NUMBER, marks_proved, plain
from epinsvm.study.data.readers.layout import TOP_ROWS, Layout, Row
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.table import Column, Table, places
from epinsvm.study.errors import StudyError

_BETWEEN = "\x1f"  # ASCII's unit separator.
_SAMPLED_COLUMNS = 100
_GAPS = {form(word) for word in MISSING_NUMBER for form in (str, str.upper, str.title)} | {"NaN"}


def parse_rows(
    rows: Iterable[tuple[int, Row]],
    layout: Layout,
    separator: str,
    options: Options,
    nominal: Iterable[str] = (),
) -> Table:
    """The rows must be whole. pandas would pad a short one without a word."""
    rows, names = iter(rows), layout.names
    if not (top := list(islice(rows, TOP_ROWS))):
        raise StudyError("there are no rows of data.")
    words = {layout.target, *places(options.categorical, names, "categorical")}
    words |= {*places([options.group] if options.group else [], names, "group")}
    words |= {place for place, name in enumerate(names) if name in nominal}
    maybe_numbers = [place for place in range(len(names)) if place not in words]
    dropped = places(options.drop, names, "drop")
    seen = [
        {plain(row[n]) for _, row in top}
        for n in maybe_numbers[:_SAMPLED_COLUMNS]
        if n not in dropped
    ]
    proved = set(options.decimal or "") or set().union(*map(marks_proved, seen))
    # Only where semicolons separate the cells, or commas occur in them, can 1.234 be a thousand.
    assumed = not proved and separator != ";" and not any("," in "".join(each) for each in seen)
    mark = min(proved) if len(proved) == 1 else "."
    with TemporaryFile() as spool:
        row_numbers = _write(chain(top, rows), spool)
        numbers = _numbers(spool, maybe_numbers, mark)
        texts = _texts(spool, [place for place in range(len(names)) if place not in numbers])
        late = (texts[n].texts for n in maybe_numbers if n in texts and n not in dropped)
        if assumed and any("," in marks_proved(map(plain, each)) for each in late):
            assumed = False
        if not (assumed or len(proved) == 1):
            texts |= _texts(spool, [n for n, each in numbers.items() if each.dtype.kind == "f"])
    return Table(
        names,
        [texts.get(n) or Column.of_numbers(numbers[n].to_numpy(float)) for n in range(len(names))],
        np.array(row_numbers),
        layout.target,
        layout.unnamed,
        frozenset(nominal),
        separator=separator,
        marks=frozenset(proved),
        notes=list(layout.notes),
    )


def _write(rows: Iterable[tuple[int, Row]], spool: IO[bytes]) -> list[int]:
    """A line for each row, without quotes, so that pandas has no say in what a row is."""
    row_numbers = []
    for number, row in rows:
        line = _BETWEEN.join(row).replace("\n", " ").replace("\r", " ")
        if line.count(_BETWEEN) >= len(row):
            raise StudyError(f"row {number} holds a control character.")
        spool.write(f"{line}\n".encode(errors="replace"))
        row_numbers.append(number)
    return row_numbers


def _read(spool: IO[bytes], columns: list[int], **options: Any) -> Any:
    if not columns:
        return {}
    spool.seek(0)
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            spool,
            sep=_BETWEEN,
            header=None,
            usecols=columns,
            quoting=csv.QUOTE_NONE,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            **options,
        )


def _numbers(spool: IO[bytes], columns: list[int], mark: str) -> dict[int, Any]:
    """Those of the columns that hold only finite numbers and gaps."""
    try:
        found = _read(spool, columns, decimal=mark, na_values=_GAPS).items()
    except OverflowError:  # A whole number of hundreds of digits.
        return {}
    return {
        place: column
        for place, column in found
        if column.dtype.kind in "iuf" and column.notna().any() and not np.isinf(column).any()
    }


def _texts(spool: IO[bytes], columns: list[int]) -> dict[int, Column]:
    found = _read(spool, columns, dtype=object, na_filter=False)
    return {place: Column.of_texts(cells) for place, cells in found.items()}
