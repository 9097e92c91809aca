"""How a table's cells were read in training, so that new cells are read the same way."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from epinsvm.arrays import Floats, Mask
from epinsvm.study.data.features import Cells
from epinsvm.study.data.readers.cells import MISSING, parse, plain
from epinsvm.study.data.readers.table import Column, Table, keys_of, listed
from epinsvm.study.errors import StudyError
from epinsvm.study.records import Record

NO_TARGET = -1
NEW_LEVEL = -1.0


class Feature(Record):
    place: int  # Among the training table's columns.
    levels: dict[str, int] | None = None  # Each category's number; None for a column of numbers.

    @classmethod
    def of(cls, place: int, levels: list[str] | None) -> Feature:
        numbers = None if levels is None else {level: n for n, level in enumerate(levels)}
        return cls(place=place, levels=numbers)


class Schema(Record):
    names: list[str]  # Of all the training table's columns.
    features: list[Feature]
    target: int = NO_TARGET
    labels: list[str] = []  # The target's texts, without case and stray spaces.
    label_shares: dict[int, float] = {}  # By place; see positions.py.
    header: bool = True
    sparse: bool = False
    separator: str | None = None
    decimal: str | None = None

    @cached_property
    def keys(self) -> list[tuple[str, int]]:
        """What each feature's column is found by."""
        keys = keys_of(self.names)
        return [keys[feature.place] for feature in self.features]

    def decimal_in(self, separator: str | None, proved: Collection[str]) -> str | None:
        """Training's decimal mark, unless the new file shows that it was saved in another way."""
        alike = separator in (None, self.separator) and set(proved) <= {self.decimal}
        return self.decimal if alike else None

    def values(self, table: Table, decimal: str | None = None) -> tuple[Floats, list[str]]:
        """The rows as a `Recipe` takes them, and notes on what was odd in them."""
        zeros = np.zeros(len(table.row_numbers))
        columns = [None if place is None else Cells(table, place) for place in self._places(table)]
        pairs = list(zip(self.features, columns, strict=True))
        marks = table.marks.union(*(c.marks for each, c in pairs if c and each.levels is None))
        decimal = decimal or self.decimal_in(table.separator, marks)
        values, notes = list[Any](), []
        for feature, cells in pairs:
            if cells is None:
                values.append(zeros)
            elif feature.levels is None:
                values.append(cells.numbers(decimal, marks, fitted=True))
            else:
                codes, new = level_numbers(cells.column, feature.levels)
                values.append(codes)
                if new:
                    notes.append(f"{cells.name!r} has categories that are new: {listed(new, 3)}")
        X = np.column_stack(values)
        return X, notes + self._gaps(np.isnan(X), table)

    def _gaps(self, gaps: Mask, table: Table) -> list[str]:
        notes = [f"missing values imputed: {gaps.sum():,}"] if gaps.any() else []
        if empty := [self.names[self.features[n].place] for n in np.flatnonzero(gaps.all(axis=0))]:
            notes.append(f"no row has a value for {listed(empty)}")
        if (blank := gaps.all(axis=1)).any():
            first = table.row(int(blank.argmax()))
            notes.append(f"rows without any feature: {blank.sum():,} (first: {first})")
        return notes

    def _places(self, table: Table) -> list[int | None]:
        place_of = {key: place for place, key in enumerate(keys_of(table.names))}
        places, before = list(map(place_of.get, self.keys)), Counter(map(plain, self.names))
        missing = []
        for feature, place in zip(self.features, places, strict=True):
            name = self.names[feature.place]
            if (plain(name), before[plain(name)]) in place_of:
                raise StudyError(f"more columns are named {name!r} than in training. Rename one.")
            if place is None and not (self.sparse and table.sparse):
                missing.append(name)
        if missing:
            raise StudyError(
                f"the model needs the column{'s' * (len(missing) > 1)} {listed(missing)}. "
                f"The columns here are: {listed(table.names, 40)}."
            )
        return places

    def names_by_position(self, width: int) -> list[str] | None:
        """For a table without a header, which may lack the target."""
        unlabelled = [name for place, name in enumerate(self.names) if place != self.target]
        return {len(unlabelled): unlabelled, len(self.names): self.names}.get(width)

    def wrong_width(self, width: int) -> StudyError:
        return StudyError(
            f"there are {width} columns without names, and training had {len(self.names)}. "
            "Give all of those in their order, with or without the target."
        )


def level_numbers(column: Column, levels: dict[str, int]) -> tuple[Floats, list[str]]:
    """Also the texts that are no level. Programs turn 007 into 7, and 1 into 1.0, so a number
    that is spelled like no level stands for the only level of its value.
    """
    column = column.as_text()
    value_of = {level: parse(level, ".") for level in levels}
    spellings = Counter(value_of.values())
    by_value = {v: levels[text] for text, v in value_of.items() if spellings[v] == 1}

    def number(text: str) -> float:
        if text in MISSING or text in levels:
            return levels.get(text, np.nan)
        value = parse(text, ".")
        return NEW_LEVEL if value is None else by_value.get(value, NEW_LEVEL)

    numbers = np.array([number(plain(text)) for text in column.texts], float)
    new = [column.texts[code].strip() for code in np.flatnonzero(numbers == NEW_LEVEL)]
    return numbers[column.codes], new


def frame_as_table(frame: pd.DataFrame, names: list[str]) -> Table:
    """Its rows count from 0, as `iloc` does."""
    columns = [_column(cells) for _, cells in frame.items()]
    return Table(names, columns, np.arange(len(frame)), NO_TARGET)


def _column(cells: pd.Series) -> Column:
    if cells.dtype.kind in "iuf":
        return Column.of_numbers(cells.to_numpy(float, na_value=np.nan))
    return Column.of_cells(cells.astype(object).where(cells.notna(), "").tolist())


@contextmanager
def as_value_error() -> Iterator[None]:
    """Python's callers expect that of bad input."""
    try:
        yield
    except StudyError as error:
        raise ValueError(str(error)) from None
