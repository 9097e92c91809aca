"""A file of rows to predict. The model knows its columns, so its layout needs no guessing."""

from dataclasses import replace
from pathlib import Path

from epinsvm.practice import positions
from epinsvm.practice.schema import NO_TARGET, Schema
from epinsvm.study.data.readers import arff, delimited, excel, layout, libsvm
from epinsvm.study.data.readers.cells import MISSING, MISSING_NUMBER, is_number, marks_proved, plain
from epinsvm.study.data.readers.formats import check_has_rows, read_table
from epinsvm.study.data.readers.layout import Layout, Row
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.table import Table, keys_of, listed, numbered
from epinsvm.study.data.readers.text import TextFile
from epinsvm.study.errors import StudyError

Tops = dict[str, list[Row]]  # The first rows under each separator, or of each sheet.
_ROWS_TO_PROVE_ROW_NAMES = 20  # In fewer, a cell too many may be a stray decimal comma.


def read(path: Path, schema: Schema, options: Options) -> Table:
    if path.suffix.lower() == ".mat":
        return _matlab(path, schema)
    if path.suffix.lower() in excel.SUFFIXES:
        grids = excel.sheets(path, options.sheet)
        tops = {title: excel.top_of(grid) for title, grid in grids.items()}
        (title, found), *others = _layouts(tops, schema, options)
        if rivals := [
            name for name, each in others if _found(each.names, schema) == len(schema.keys)
        ]:
            raise StudyError(
                f"several sheets have the model's columns: {listed([title, *rivals])}. "
                "Add sheet: with one of them."
            )
        table = excel.table_of(grids[title], found)
        return table if found.header else positions.checked(table, schema)
    file = TextFile(path, options.encoding)
    if arff.recognises(file):
        return arff.read(file, Options(target="last", decimal=options.decimal))
    check_has_rows(file)
    if schema.sparse and libsvm.recognises(file, need_labels=False):
        return libsvm.read(file, need_labels=False)
    return _delimited(file, schema, options)


def _matlab(path: Path, schema: Schema) -> Table:
    try:
        table = read_table(path, Options(target=schema.names[schema.target]))
    except StudyError:  # There is no vector of labels.
        table = read_table(path, Options(target="last"))
    if not (names := schema.names_by_position(len(table.names))):
        raise schema.wrong_width(len(table.names))
    return positions.checked(replace(table, names=names), schema)


def _delimited(file: TextFile, schema: Schema, options: Options) -> Table:
    tops = delimited.tops_of(file)
    separator, found = _layouts(tops, schema, options)[0]
    numeric = {key for key, f in zip(schema.keys, schema.features, strict=True) if f.levels is None}
    is_numeric = [key in numeric for key in keys_of(found.names)]
    rows = [row for row in tops[separator][found.start :] if len(row) >= len(is_numeric)]
    if found.header is None and found.names == schema.names:
        _check_not_shifted(rows, schema)
    columns = ({plain(row[n]) for row in rows} for n, yes in enumerate(is_numeric[:100]) if yes)
    decimal = schema.decimal_in(separator, set().union(*map(marks_proved, columns)))
    words = [name for name, yes in zip(found.names, is_numeric, strict=True) if not yes]
    reading = Options(categorical=words, decimal=options.decimal or decimal)
    table = delimited.table_of(file, separator, found, reading)
    return table if found.header else positions.checked(table, schema)


def _check_not_shifted(rows: list[Row], schema: Schema) -> None:
    """Rows without a target are as wide as those with one, if they end in a separator."""
    last = len(schema.names) - 1
    targets = {plain(row[schema.target]) for row in rows}
    if not any(row[last].strip() for row in rows) and targets - MISSING - set(schema.labels):
        raise StudyError(
            f"the last column is empty, and column {schema.target + 1} does not hold the labels. "
            "If the target is left out, remove the separator at the end of each row."
        )


def _layouts(tops: Tops, schema: Schema, options: Options) -> list[tuple[str, Layout]]:
    """Each that can be meant, the likeliest first."""
    if options.header is not False and (named := _by_name(tops, schema)):
        return named
    if options.header is False or not schema.header:
        return _by_position(tops, schema)
    needed = [schema.names[feature.place] for feature in schema.features]
    raise StudyError(
        f"no row names the model's columns: {listed(needed)}. "
        "If the file has no header, add header: false."
    )


def _found(row: Row, schema: Schema) -> int:
    return len(set(keys_of(row)).intersection(schema.keys))


def _by_name(tops: Tops, schema: Schema) -> list[tuple[str, Layout]]:
    """The header is the row that names the most features."""
    ranked = []
    for key, top in tops.items():
        fits = [(_found(row, schema), layout.filled(row)) for row in top[: layout.HEADER_WITHIN]]
        found, width = max(fits, default=(0, 0))
        if found:
            place = fits.index((found, width))
            below = top[place + 1 :]
            row_names = schema.names[:1] == numbered(1) or len(below) >= _ROWS_TO_PROVE_ROW_NAMES
            names, unnamed = layout.header_names(top[place], below if row_names else [])
            rank = found, key == schema.separator, key != " ", width
            ranked.append((rank, key, Layout(names, place + 1, NO_TARGET, top[place], unnamed)))
    return [each[1:] for each in sorted(ranked, key=lambda each: each[0], reverse=True)]


def _by_position(tops: Tops, schema: Schema) -> list[tuple[str, Layout]]:
    ranked, widths, full = [], [0], len(schema.names)
    for key, top in tops.items():
        if not (rows := layout.usual_rows(top)):
            continue
        spare = any(layout.filled(row[full:]) for row in rows)
        widths.append(len(rows[0]) if spare else min(len(rows[0]), full))
        if names := schema.names_by_position(widths[-1]):
            start = _first_data_row(top, names, schema)
            target = "with" if names == schema.names else "without"
            notes = [f"read {len(names)} columns by position, {target} the target"]
            if titles := sum(map(bool, map(layout.filled, top[:start]))):
                notes.append(f"title rows skipped: {titles}")
            cells = [plain(cell) for row in rows[:50] for cell in row[:50]]
            rank = sum(map(is_number, cells)) / len(cells), key == schema.separator, len(names)
            ranked.append((rank, key, Layout(names, start, NO_TARGET, notes=tuple(notes))))
    if not ranked:
        raise schema.wrong_width(max(widths))
    if any(key != " " and len(found.names) > 1 for _, key, found in ranked):
        ranked = [each for each in ranked if each[1] != " "]  # Spaces would swallow empty cells.
    return [each[1:] for each in sorted(ranked, key=lambda each: each[0], reverse=True)]


def _first_data_row(top: list[Row], names: list[str], schema: Schema) -> int:
    """A title has words in its first cell, and nothing else. Padded to a full row, it can be
    told from data only if that column holds numbers.
    """
    numeric = any(schema.names[f.place] == names[0] and f.levels is None for f in schema.features)

    def is_title(row: Row) -> bool:
        words = plain(row[0]) not in MISSING_NUMBER and not is_number(plain(row[0]))
        return (
            words
            and not layout.filled(row[1:])
            and (len(row) < len(names) or (numeric and len(names) > 1))
        )

    return next((n for n, row in enumerate(top) if layout.filled(row) and not is_title(row)), 0)
