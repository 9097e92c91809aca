"""A binary data set in memory and on disk, and the limits on its size."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from epinsvm.arrays import Floats, Mask
from epinsvm.study.errors import StudyError

MAX_ROWS = 1_000_000
MAX_VALUES = 20_000_000


@dataclass(frozen=True)
class Dataset:
    X: Floats  # NaN marks a missing value. A categorical column holds level numbers.
    positive: Mask
    categorical: Mask
    positive_label: str = ""
    notes: list[str] = field(default_factory=list)  # What Table 1 says was done.

    @property
    def digest(self) -> str:
        """The SHA-256 of the values, whatever file they came from."""
        table = np.column_stack([self.X + 0.0, self.positive]).astype("<f8")
        return hashlib.sha256(str(table.shape).encode() + table.tobytes()).hexdigest()

    @property
    def content(self) -> str:
        """A digest of all that `save` keeps, and so of all that a fit can depend on."""
        return hashlib.sha256(self.digest.encode() + self.categorical.tobytes()).hexdigest()

    def save(self, path: Path) -> None:
        np.savez(path, X=self.X, positive=self.positive, categorical=self.categorical)

    @classmethod
    def load(cls, path: Path) -> "Dataset":
        with np.load(path) as arrays:
            return cls(**arrays)


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_VALUES:
        raise StudyError(
            f"{rows:,} or more rows of {columns:,} columns are past the study's limit of "
            f"{MAX_ROWS:,} rows and {MAX_VALUES:,} values. "
            "Use a sample, or the estimators, which have no such limit."
        )
