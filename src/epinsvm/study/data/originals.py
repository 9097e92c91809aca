"""Catalogue sets from UCI's original files or our CSV copy, checked against their digests."""

import io
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from epinsvm.study.data.catalogue import CATALOGUE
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
        key, np.delete(table, others, axis=1), table[:, entry.label_column] == entry.positive
    )


def from_copy(key: str, text: str) -> Dataset:
    """Read what `to_copy` wrote."""
    rows = [line.split(",") for line in text.splitlines()[1:]]
    return verified(key, [row[:-1] for row in rows], [row[-1] == "1" for row in rows])


def to_copy(dataset: Dataset) -> str:
    header = ",".join([*(f"x{n + 1}" for n in range(dataset.X.shape[1])), "positive"])
    text = io.StringIO()
    np.savetxt(
        text,
        np.column_stack([dataset.X, dataset.positive]),
        "%.12g",
        ",",
        header=header,
        comments="",
    )
    return text.getvalue()


def verified(key: str, features: Any, positive: Sequence[bool] | Any) -> Dataset:
    """The data set in its canonical form, if it is the one that the catalogue describes."""
    entry = CATALOGUE[key]
    try:
        # Twelve digits keep every value in the sources, and undo differences between parsers.
        X = (
            np.array(
                [[float(f"{float(value):.12g}") for value in row] for row in features], ndmin=2
            )
            + 0.0
        )
    except ValueError as error:
        raise StudyError(f"it is not a table of numbers ({error})") from error
    positive = np.asarray(positive, bool)
    found, expected = (*X.shape, int(positive.sum())), (entry.rows, entry.features, entry.positives)
    if found != expected:
        raise StudyError(
            "it has {} rows, {} features and {} positives, not {}, {} and {}".format(
                *found, *expected
            )
        )
    order = np.lexsort([positive, *X.T[::-1]])
    dataset = Dataset(
        X[order],
        positive[order].astype(np.intp),
        np.zeros(entry.features, bool),
        classes=["the rest", entry.positive],
        columns=[f"column {place + 1}" for place in range(entry.features)],
    )
    if dataset.digest != entry.digest:
        raise StudyError(
            f"its values have changed: digest {dataset.digest[:12]}, not {entry.digest[:12]}"
        )
    return dataset


def _is_cloud_row(row: list[str]) -> bool:
    return len(row) == CATALOGUE["cloud"].features and all(
        set(cell) <= set("0123456789.-+eE") for cell in row
    )
