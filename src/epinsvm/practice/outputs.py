"""The files that the commands write: whole or not at all, and never over an input."""

import csv
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.study.config.patterns import short_name
from epinsvm.study.data.readers import excel
from epinsvm.study.data.readers.cells import is_number, plain, spell
from epinsvm.study.data.readers.layout import Row
from epinsvm.study.data.readers.table import Table
from epinsvm.study.errors import StudyError
from epinsvm.study.reporting.tables.markup import spreadsheet_text

_OTHER_FORMATS = (*excel.SUFFIXES, ".mat", ".arff", ".gz", ".bz2")
# In a row whose cells each follow a NUL: a cell that starts like a formula, and is no plain number.
_MAYBE_FORMULA = re.compile(r"\0(?:[=@]|[-+](?![\d.,]*(?:\0|$)))")


def named_after(source: Path, ending: str) -> Path:
    """In the working folder."""
    return Path(f"{short_name(str(source))}-{ending}")


def check(outputs: Sequence[Path], inputs: Sequence[Path], force: bool) -> None:
    """Before the work, so that none is wasted. The last output is a CSV file."""
    if outputs[-1].suffix.lower() in _OTHER_FORMATS:
        raise StudyError(f"{outputs[-1]} would hold CSV text. End its name with .csv.")
    for place, output in enumerate(outputs):
        for other in [*inputs, *outputs[:place]]:
            if _same(output, other):
                raise StudyError(f"writing {output} would overwrite {other}. Choose another name.")
    for output in outputs:
        if output.exists() and not output.is_file():
            raise StudyError(f"{output} is a folder or a device. Name a file.")
        if output.exists() and not force:
            raise StudyError(f"{output} exists already. Add --force to replace it.")
        try:
            TemporaryFile(dir=output.resolve().parent).close()
        except OSError as error:
            raise StudyError(f"{output} cannot be written: {error.strerror}.") from error


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return plain(str(one.resolve())) == plain(str(other.resolve()))  # Some disks ignore case.


@contextmanager
def drafts(outputs: Sequence[Path]) -> Iterator[list[Path]]:
    """Files to write, which take the outputs' places once all are complete."""
    finals = [output.resolve() for output in outputs]
    paths = [final.with_name(f".epinsvm-{secrets.token_hex(8)}{final.suffix}") for final in finals]
    try:
        yield paths
        for path, final in zip(paths, finals, strict=True):
            path.replace(final)
    finally:
        for path in paths:
            path.unlink(missing_ok=True)


def header_of(table: Table) -> Row:
    return ["" if name in table.unnamed else name for name in table.names]


def rows_of(table: Table) -> Iterator[tuple[int, Row]]:
    """Each row's number and cells. LIBSVM's and MATLAB's cells are spelled afresh."""
    if table.written:
        yield from table.written()
        return
    for index in np.flatnonzero(table.row_numbers if table.test is None else ~table.test):
        cells = [
            column.texts[column.codes[index]]
            if column.texts
            else spell(float(column.numbers[index]))
            for column in table.columns
        ]
        yield int(table.row_numbers[index]), cells


def new_names(wanted: Row, table: Table) -> Row:
    """With a number added to those that the table has already."""
    taken, names, number = set(map(plain, table.names)), wanted, 1
    while taken.intersection(map(plain, names)):
        number += 1
        names = [f"{name} ({number})" for name in wanted]
    return names


def spelled(fractions: Floats, table: Table) -> Iterator[Row]:
    """With a decimal comma where the table's spreadsheet expects one."""
    mark = "," if table.separator == ";" and "." not in table.marks else "."
    form = " ".join(["%.6f"] * fractions.shape[1])
    return ((form % tuple(row.tolist())).replace(".", mark).split() for row in fractions)


def write_csv(path: Path, rows: Iterable[Row], table: Table) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else ";" if table.separator == ";" else ","
    with path.open("x", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(map(_as_text, rows))


def _as_text(row: Row) -> Row:
    if not _MAYBE_FORMULA.search("\0" + "\0".join(row)):
        return row
    return [
        cell if (text := spreadsheet_text(cell)) == cell or is_number(plain(cell)) else text
        for cell in row
    ]
