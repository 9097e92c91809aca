"""Columns without names. One too many or too few shifts the rest, which the labels can show."""

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.practice.schema import NEW_LEVEL, Schema, level_numbers
from epinsvm.study.data.readers.table import Column, Table, listed
from epinsvm.study.errors import StudyError

_JUDGED_ROWS = 1000
_BY_CHANCE = 1e-3


def label_shares(table: Table, labels: list[str]) -> dict[int, float]:
    """How often each column beside the target reads as a label. No sample proves a share of 0."""
    shares = {}
    for place in {table.target - 1, table.target + 1}.intersection(range(len(table.names))):
        codes, _ = _as_labels(table.columns[place], labels)
        shares[place] = float((sum(codes != NEW_LEVEL) + 1) / (len(codes) + 1))
    return shares


def checked(table: Table, schema: Schema) -> Table:
    """A table that got its names from `Schema.names_by_position`, unless they seem to be wrong."""
    if table.names == schema.names:
        _, others = _as_labels(table.columns[schema.target], schema.labels)
        if len(others) > len(schema.labels):  # Fewer may be a placeholder, or other spellings.
            raise StudyError(
                f"column {schema.target + 1} should be the target, but holds {listed(others, 3)}. "
                "Without names, give only the training table's columns, in their order."
            )
        return table
    for place, share in schema.label_shares.items():
        shifted = place - (place > schema.target)
        codes, others = _as_labels(table.columns[shifted], schema.labels)
        if not others and len(set(codes)) > 1 and share ** len(codes) < _BY_CHANCE:
            raise StudyError(
                f"column {shifted + 1} holds only labels, so it seems to be the target, and a "
                f"feature seems to be missing: training had {len(schema.names)} columns. "
                f"If it is {schema.names[place]!r}, add an empty column for the target."
            )
    return table


def _as_labels(column: Column, labels: list[str]) -> tuple[Floats, list[str]]:
    """The numbers of a sample's filled cells, and its texts that are no label."""
    rows = np.arange(len(column.codes))
    sample = column.take(rows % (1 + len(rows) // _JUDGED_ROWS) == 0)
    codes, others = level_numbers(sample, {label: n for n, label in enumerate(labels)})
    return codes[~np.isnan(codes)], others
