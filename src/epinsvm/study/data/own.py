"""A user's file as a `Dataset`."""

from pathlib import Path

import numpy as np

from epinsvm.arrays import Indices
from epinsvm.study.data.classes import classes
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.features import Features, features
from epinsvm.study.data.readers.cells import MISSING, plain
from epinsvm.study.data.readers.formats import read_table
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.table import Table, place_of
from epinsvm.study.errors import StudyError


def read(path: Path, options: Options, test_path: Path | None = None) -> Dataset:
    return interpret(read_both(path, options, test_path), options)[0]


def read_both(path: Path, options: Options, test_path: Path | None = None) -> Table:
    table = read_table(path, options)
    if test_path:
        try:
            test = read_table(test_path, options)
        except StudyError as error:
            raise StudyError(f"in {test_path}, {error}") from error
        table = table.with_test_rows(test)
    return table


def interpret(table: Table, options: Options) -> tuple[Dataset, Features]:
    y, names, notes = classes(table, options.positive)
    if unlabelled := int((y < 0).sum()):
        rows = "1 row" if unlabelled == 1 else f"{unlabelled:,} rows"
        notes = [f"left out {rows} without a label (first: {table.row(int(y.argmin()))})", *notes]
        table, y = table.take(y >= 0), y[y >= 0]
    apart, groups = [table.target], None
    if options.group:
        apart.append(place_of(options.group, table.names, "group"))
        groups = _groups(table, apart[-1])
    found = features(table, options, apart)
    dataset = Dataset(
        found.X,
        y,
        np.isin(np.arange(len(found.names)), list(found.levels)),
        groups,
        table.test,
        classes=names,
        columns=found.names,
        levels=found.levels,
        row_numbers=table.row_numbers,
        notes=[*table.notes, *notes, *found.notes],
    )
    return dataset, found


def _groups(table: Table, place: int) -> Indices:
    if place == table.target:
        raise StudyError("group names the target.")
    column = table.columns[place].as_text()
    texts = [plain(text).removesuffix(".0") for text in column.texts]
    code_of = {text: code for code, text in enumerate(sorted(set(texts) - MISSING))}
    groups = np.array([code_of.get(text, -1) for text in texts], np.intp)[column.codes]
    if groups.min() < 0:
        raise StudyError(
            f"{table.row(int(groups.argmin()))} has no {table.names[place]!r}, its group."
        )
    if table.test is not None and (both := table.test & np.isin(groups, groups[~table.test])).any():
        index = int(both.argmax())
        raise StudyError(
            f"the group {column.texts[column.codes[index]].strip()!r} is in {table.row(index)} "
            "and among the training rows. Move its rows to one file."
        )
    return groups
