"""Catalogue sets from UCI's original files or our CSV copy, checked against their digests."""

import gzip
import io
import zlib
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from epinsvm.study.data.catalogue import CATALOGUE, Description
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.errors import StudyError


def from_originals(key: str, read: Callable[[str], bytes]) -> Dataset:
    """`read` gives the content of an original file by its name."""
    entry = CATALOGUE[key]
    text = "\n".join(read(name).decode("utf-8-sig", "replace") for name in entry.files)
    rows = [line.replace(",", " ").split() for line in text.splitlines() if line.strip()]
    if key == "cloud":
        # The file is an e-mail with two unlabelled blocks of numbers; the class is the block.
        blocks = [list(block) for numeric, block in groupby(rows, _is_cloud_row) if numeric]
        features = [row for block in blocks for row in block]
        return verified(key, features, [n == 0 for n, block in enumerate(blocks) for _ in block])
    others = [column for column in (entry.label_column, entry.id_column) if column is not None]
    if {len(row) for row in rows} != {entry.features + len(others)}:
        raise StudyError(f"its lines do not all have {entry.features + len(others)} values")
    table = np.array(rows)
    return verified(
        key, np.delete(table, others, axis=1), table[:, entry.label_column] == entry.classes[1]
    )


def from_copy(key: str, path: Path) -> Dataset:
    """Read what `to_copy` wrote."""
    content = path.read_bytes()
    try:
        text = (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
        table = np.array([line.split(",") for line in text.splitlines()[1:]], float, ndmin=2)
        y, features = table[:, -1], table[:, :-1]
    except (ValueError, IndexError, OSError, EOFError, zlib.error) as error:
        raise StudyError(f"it is not a table of numbers ({error})") from error
    if CATALOGUE[key].grouped_digest:
        return verified(key, features[:, :-1], y, features[:, -1])
    return verified(key, features, y)


def to_copy(dataset: Dataset) -> str:
    columns: dict[str, Any] = {f"x{n + 1}": column for n, column in enumerate(dataset.X.T)}
    if dataset.groups is not None:
        columns["group"] = dataset.groups
    columns["positive" if dataset.n_classes == 2 else "class"] = dataset.y
    text, table = io.StringIO(), np.column_stack(list(columns.values()))
    np.savetxt(text, table, "%.12g", ",", header=",".join(columns), comments="")
    return text.getvalue()


def verified(key: str, features: Any, y: Any, groups: Any = None) -> Dataset:
    """The data set in its canonical form, if it is the one that the catalogue describes."""
    entry = CATALOGUE[key]
    dataset = canonical(entry, features, y, groups)
    counts = tuple(int((dataset.y == code).sum()) for code in range(len(entry.classes)))
    if (dataset.X.shape, counts) != ((entry.rows, entry.features), entry.counts):
        raise StudyError(
            f"it has {len(dataset.X)} rows of {dataset.X.shape[1]} features in classes of "
            f"{counts}, not {entry.rows} of {entry.features} in classes of {entry.counts}"
        )
    if dataset.digest != entry.digest:
        raise StudyError(
            f"its values have changed: digest {dataset.digest[:12]}, not {entry.digest[:12]}"
        )
    if entry.grouped_digest not in (None, dataset.content):
        raise StudyError("its groups have changed")
    return dataset


def canonical(entry: Description, features: Any, y: Any, groups: Any) -> Dataset:
    try:
        # Twelve digits keep every value in the sources, and undo differences between parsers.
        X = np.array([[float(f"{float(x):.12g}") for x in row] for row in features], ndmin=2) + 0.0
    except ValueError as error:
        raise StudyError(f"it is not a table of numbers ({error})") from error
    if len(X) != len(y):
        raise StudyError("it has no rows")
    notes = [entry.differs] if entry.differs else []
    if entry.categorical:
        notes.append(f"one-hot encoded {len(entry.categorical)} of the features")
    dataset = Dataset(
        X,
        np.asarray(y).astype(np.intp),
        np.isin(np.arange(X.shape[1]), entry.categorical),
        None if groups is None else np.asarray(groups).astype(np.intp),
        classes=list(entry.classes),
        columns=[f"column {place + 1}" for place in range(X.shape[1])],
        notes=notes,
    )
    return dataset.take(np.lexsort([dataset.y, *X.T[::-1]]))


def _is_cloud_row(row: list[str]) -> bool:
    return len(row) == CATALOGUE["cloud"].features and all(
        set(cell) <= set("0123456789.-+eE") for cell in row
    )
