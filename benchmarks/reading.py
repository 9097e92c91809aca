"""Reading a large file, and refusing one that is past a limit."""

import bz2
import gzip
import io
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import Data, Row, peak_megabytes, row

from epinsvm.study.data.dataset import MAX_FILE_BYTES, MAX_ROWS

_FEATURES, _BLOCK = 19, 100_000
_HEADER = ",".join(f"x{n}" for n in range(_FEATURES)) + ",y\n"
_ARFF = "".join(f"@attribute x{n} real\n" for n in range(_FEATURES)) + "@attribute y {0,1}\n@data\n"
# The whole step, with its imports, its checks and the arrays that it saves.
_STEP = """
import sys
from pathlib import Path
from epinsvm.study.data import get
from epinsvm.study.data.source import Source
from epinsvm.study.errors import StudyError
try:
    source = Source(name="large", source="file", path=sys.argv[1], target="y")
    get.run(Path("data.npz"), Path("summary.json"), source)
except StudyError as error:
    assert sys.argv[2] == "Refusing" and "limit" in str(error), error
else:
    assert sys.argv[2] == "Reading"
"""


def _block() -> bytes:
    X, text = np.random.RandomState(0).randn(_BLOCK, _FEATURES), io.BytesIO()
    np.savetxt(text, np.c_[X, X[:, 0] > X[:, 1]], ["%.6f"] * _FEATURES + ["%d"], ",")
    return text.getvalue()


def _files() -> Iterator[tuple[str, str, str, int, bytes]]:
    """Each file's fate, description, name, rows and content. Packed pieces can be joined."""
    block, header, times = _block(), _HEADER.encode(), MAX_ROWS // _BLOCK
    whole, one_more = header + block * times, block.splitlines(keepends=True)[0]
    german = whole.replace(b",", b";").replace(b".", b",")
    yield "Reading", "CSV", "a.csv", MAX_ROWS, whole
    yield "Reading", "CSV with decimal commas", "a.csv", MAX_ROWS, german
    yield "Reading", "ARFF", "a.arff", MAX_ROWS, _ARFF.encode() + block * times
    yield "Refusing", "CSV", "a.csv", MAX_ROWS + 1, whole + one_more
    for suffix, library in {"gz": gzip, "bz2": bz2}.items():
        start, piece, name = library.compress(header), library.compress(block), f"a.csv.{suffix}"
        yield "Reading", f"CSV as .{suffix}", name, MAX_ROWS, start + piece * times
        yield "Refusing", f"CSV as .{suffix}", name, 2 * MAX_ROWS, start + piece * 2 * times
    with zipfile.ZipFile(book := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr("xl/worksheets/sheet1.xml", bytes(MAX_FILE_BYTES + 1))
    yield "Refusing", "a workbook that unpacks past the limit", "a.xlsx", 0, book.getvalue()


def reading(data: Data) -> Iterator[Row]:
    for fate, description, name, rows, content in _files():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, name).write_bytes(content)
            started = time.perf_counter()
            megabytes = peak_megabytes([sys.executable, "-c", _STEP, name, fate], cwd=folder)
            seconds = time.perf_counter() - started
        yield row(f"{fate} a file", description, rows, seconds, "", np.nan, megabytes=megabytes)
