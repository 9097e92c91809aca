"""A data set in memory and on disk, and the limits on its size."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.study.errors import StudyError

MAX_ROWS = 1_000_000
MAX_VALUES = 20_000_000
MAX_FILE_BYTES = 512 * 2**20
_FITTED = ("X", "y", "categorical", "groups", "test")


@dataclass(frozen=True)
class Dataset:
    X: Floats  # NaN marks a missing value. A categorical column holds level numbers.
    y: Indices  # Class numbers. Of two classes, 1 is the positive one.
    categorical: Mask
    groups: Indices | None = None  # Rows with one number stay on one side of every split.
    test: Mask | None = None  # The test rows, where the split is given.

    # The rest describes the data to people, and no fit sees it.
    classes: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    levels: dict[int, list[str]] = field(default_factory=dict)  # By a categorical column's place.
    row_numbers: Indices | None = None  # In a user's file.
    notes: list[str] = field(default_factory=list)  # What Table 1 says was done.

    @property
    def positive(self) -> Mask:
        return np.asarray(self.y == 1)

    @property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    @property
    def digest(self) -> str:
        """The SHA-256 of the values, whatever file they came from."""
        table = np.ascontiguousarray(np.column_stack([self.X, self.y]), "<f8")
        table += 0.0  # Makes −0 and 0 one value.
        digest = hashlib.sha256(str(table.shape).encode())
        digest.update(table.data)
        return digest.hexdigest()

    @property
    def content(self) -> str:
        """A digest of all that `save` keeps, and so of all that a fit can depend on."""
        digest = hashlib.sha256(self.digest.encode())
        for name, array in self._arrays().items():
            if name not in ("X", "y"):
                digest.update(name.encode() + array.tobytes())
        return digest.hexdigest()

    def take(self, rows: Indices | Mask) -> Dataset:
        by_row = {name: getattr(self, name) for name in ("X", "y", "groups", "test", "row_numbers")}
        return replace(self, **{key: a[rows] for key, a in by_row.items() if a is not None})

    def save(self, path: Path) -> None:
        np.savez(path, **self._arrays())

    @classmethod
    def load(cls, path: Path) -> Dataset:
        with np.load(path) as arrays:
            return cls(**arrays)

    def _arrays(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FITTED if getattr(self, name) is not None}


def check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise StudyError(
            f"the content is past the limit of {MAX_FILE_BYTES >> 20} MB. Use a part of its rows."
        )


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_VALUES:
        raise StudyError(
            f"{rows:,} or more rows of {columns:,} columns are past the study's limit of "
            f"{MAX_ROWS:,} rows and {MAX_VALUES:,} values. "
            "Use a part of the file, or the estimators, which have no such limit."
        )
