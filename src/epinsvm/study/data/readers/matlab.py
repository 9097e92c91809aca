"""MATLAB's .mat: one matrix, or a matrix of features and a vector of labels."""

import math
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

import numpy as np
from joblib.externals.loky import get_reusable_executor
from scipy import io, sparse

from epinsvm.study.data.dataset import check_size
from epinsvm.study.data.readers.cells import plain
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.table import Column, Table, is_position, numbered, place_of
from epinsvm.study.errors import StudyError

Shapes = dict[str, tuple[int, ...]]
_NO_NUMBERS = ("cell", "char", "struct", "object", "function", "opaque")


def read(path: Path, options: Options) -> Table:
    listing = _call(io.whosmat, path)
    shapes = {name: shape for name, shape, _ in listing if 0 < len(shape) <= 2}
    numeric = [name for name, _, kind in listing if kind not in _NO_NUMBERS and name in shapes]
    matrices = [name for name in numeric if min(shapes[name]) > 1 or len(numeric) == 1]
    # Words as long as a matrix's row are the features' names.
    shapes = {
        name: shape
        for name, shape in shapes.items()
        if name in numeric or options.target or any(shapes[m][0] in shape for m in matrices)
    }
    choices = _choices(shapes, matrices, options.target)
    if len(choices) != 1:
        variables = ", ".join(
            f"{name} ({' × '.join(map(str, shape))} {kind})" for name, shape, kind in listing
        )
        raise StudyError(
            "the file must hold one matrix of features and at most one vector of labels of its "
            f"length, or target must name that vector. Its variables are: {variables or 'none'}."
        )
    ((matrix, vector),) = choices
    rows, width = shapes[matrix]
    turned = vector is not None and rows != math.prod(shapes[vector])
    check_size(*((width, rows) if turned else (rows, width - (vector is None))))
    content = _call(io.loadmat, path, variable_names=[matrix, vector or matrix])
    if not all(hasattr(content.get(name), "dtype") for name in (matrix, vector or matrix)):
        raise StudyError("the file is not a readable .mat file: a variable is damaged.")
    X = _numbers(content[matrix], matrix)
    columns = list(map(Column.of_numbers, X if turned else X.T))
    names = numbered(len(columns))
    if vector:
        names, columns = [*names, vector], [*columns, _labels(content[vector], vector)]
    target = len(names) - 1 if vector else place_of(options.target or "last", names, "target")
    return Table(names, columns, np.arange(1, len(columns[0].codes) + 1), target)


def _call(reader: Any, path: Path, **options: Any) -> Any:
    """In another process, since SciPy's reader can crash on a damaged file."""
    try:
        worker = get_reusable_executor(max_workers=1)
        return worker.submit(reader, str(path.resolve()), appendmat=False, **options).result()
    except BrokenExecutor as error:
        raise StudyError("the file is not a readable .mat file: it is damaged.") from error
    except NotImplementedError as error:
        raise StudyError("the file is of version 7.3. Save it with save(..., '-v7').") from error
    except Exception as error:  # A damaged file makes SciPy raise a dozen kinds of error.
        raise StudyError(f"the file is not a readable .mat file ({error}).") from error


def _choices(
    shapes: Shapes, matrices: list[str], target: str | None
) -> list[tuple[str, str | None]]:
    """Each way to take a matrix, with the vector that labels it."""
    if target and is_position(target):
        return [(matrix, None) for matrix in matrices]
    vectors = {
        name: math.prod(shape)
        for name, shape in shapes.items()
        if math.prod(shape) == max(shape) > 1 and plain(name) == plain(target or name)
    }
    for axis in (0, 1):  # Some keep a sample in each column.
        if pairs := [(m, v) for m in matrices for v in vectors if vectors[v] == shapes[m][axis]]:
            return list(pairs)
    return [] if target or vectors else [(matrix, None) for matrix in matrices]


def _numbers(array: Any, name: str) -> Any:
    if sparse.issparse(array):
        try:
            array.check_format()
        except ValueError as error:
            raise StudyError(f"the sparse matrix {name} is damaged ({error}).") from error
        array = array.toarray()
    if array.dtype.kind not in "biuf":
        raise StudyError(f"{name} does not hold real numbers.")
    return array.astype(float, copy=False)


def _labels(array: Any, name: str) -> Column:
    if array.dtype.kind in "OU":
        return Column.of_texts([" ".join(map(str, np.ravel(cell))) for cell in array.ravel()])
    return Column.of_numbers(_numbers(array, name).ravel())
