"""LIBSVM's sparse rows: a label, then index:value pairs."""

import re
from collections.abc import Iterator
from tempfile import TemporaryFile

import numpy as np

from epinsvm.study.data.dataset import check_size
from epinsvm.study.data.readers.layout import TOP_ROWS
from epinsvm.study.data.readers.table import Column, Table
from epinsvm.study.data.readers.text import BLANK, TextFile
from epinsvm.study.errors import StudyError

_ROW = re.compile(r"\s*[-+]?\.?\d[\d.e+-]*(\s+qid:\d+)?(\s+\d+:\S+)+\s*")
_LAST_INDEX = re.compile(r"(?:^|[\s,;])(\d{1,30}):[^:]*$")
_MAX_FEATURES = 200_000


def recognises(file: TextFile, need_labels: bool = True) -> bool:
    lines = [line.partition("#")[0] for line in file.top[:TOP_ROWS]]
    pairs = [_spaced(line, "" if need_labels else "0 ") for line in lines if ":" in line]
    return 2 * sum(bool(_ROW.fullmatch(line)) for line in pairs) > len(pairs)


def read(file: TextFile, need_labels: bool = True) -> Table:
    from sklearn.datasets import load_svmlight_file  # noqa: PLC0415 (slow, and tables do without)

    titles = _titles(file.top)
    file.check_size(max(map(_width, file.top[titles:])), titles)
    row_numbers, width = [], 0
    with TemporaryFile() as spool:
        for number, line in _rows(file, titles, "" if need_labels else "nan "):
            row_numbers.append(number)
            check_size(len(row_numbers), width := max(width, _width(line)))
            spool.write(f"{line}\n".encode())
        spool.seek(0)
        try:
            X, labels = load_svmlight_file(spool, zero_based=True)
        except (ValueError, OverflowError) as error:
            read_bytes = spool.tell()
            spool.seek(0)
            number = row_numbers[spool.read(read_bytes).count(b"\n") - 1]
            raise StudyError(f"row {number} is not in LIBSVM format ({error}).") from error
    first = min(X.indices.min(initial=1), X.shape[1] - 1)  # Indices start at 0 or 1.
    columns = [labels, *X.T.toarray()[first:]]
    names = ["label", *(f"feature {index}" for index in range(first, X.shape[1]))]
    notes = [f"title rows skipped: {titles}"] if any(map(_content, file.top[:titles])) else []
    numbers = list(map(Column.of_numbers, columns))
    return Table(names, numbers, np.array(row_numbers), 0, sparse=True, notes=notes)


def _content(line: str) -> str:
    return line.partition("#")[0].strip(BLANK)


def _titles(top: list[str]) -> int:
    """The lines before the first that starts with a number or holds a pair."""
    return next(n for n, line in enumerate(top) if re.search(r"^[-+.\d]|\d:\S", _content(line)))


def _rows(file: TextFile, titles: int, no_label: str) -> Iterator[tuple[int, str]]:
    with file.open() as text:
        for number, line in enumerate(text, 1):
            if number > titles and (content := _content(line)):
                yield number, _spaced(content, no_label)


def _spaced(line: str, no_label: str) -> str:
    """`no_label` goes before a row that starts with a pair."""
    spaced = line.replace(",", " ").replace(";", " ")
    return no_label + spaced if no_label and re.match(r"\s*\w+:", spaced) else spaced


def _width(line: str) -> int:
    last = _LAST_INDEX.search(_content(line)[-100:])
    if last and int(last[1]) > _MAX_FEATURES:
        raise StudyError(f"the index {last[1]} is past the limit of {_MAX_FEATURES:,} features.")
    return int(last[1]) if last else 0
