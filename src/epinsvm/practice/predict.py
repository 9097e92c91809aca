"""`epinsvm predict`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from epinsvm.arrays import Floats
from epinsvm.practice import new_rows, outputs
from epinsvm.practice.arguments import about, source_of
from epinsvm.practice.model import read
from epinsvm.practice.summary import counted
from epinsvm.study.data.readers.layout import Row
from epinsvm.study.data.readers.table import Table
from epinsvm.study.errors import StudyError


def run(model: Path, file: Path, output: Path | None, force: bool, **entry: Any) -> None:
    saved = read(model)
    source = source_of(file, entry | {"target": "last"})  # An entry needs one; new rows do not.
    output = output or outputs.named_after(file, "predictions.csv")
    outputs.check([output], [model, *source.files], force)
    with about(file):
        table = new_rows.read(source.files[0], saved.schema, source)
        values, notes = saved.schema.values(table, source.decimal)
        probabilities = saved.classifier.probabilities(values)
        with outputs.drafts([output]) as (draft,):
            outputs.write_csv(draft, _rows(table, saved.labels, probabilities), table)
    counts = np.bincount(probabilities.argmax(axis=1), minlength=len(saved.labels))
    classes = ", ".join(
        f"{name!r} ({n:,})" for name, n in zip(saved.labels, counts, strict=True) if n
    )
    print(f"Wrote {counted(len(values), 'row')} to {output}.")
    for note in [f"predicted {classes}", *table.notes, *notes]:
        print(f"  - {note}")


def _rows(table: Table, labels: list[str], probabilities: Floats) -> Iterator[Row]:
    added = ["predicted", *(f"probability_{label}" for label in labels)]
    yield outputs.header_of(table) + outputs.new_names(added, table)
    predicted, spelled = (
        probabilities.argmax(axis=1).tolist(),
        outputs.spelled(probabilities, table),
    )
    try:
        for (_, cells), code, numbers in zip(
            outputs.rows_of(table), predicted, spelled, strict=True
        ):
            yield [*cells, labels[code], *numbers]
    except ValueError as error:
        raise StudyError("the file changed while it was read. Run the command again.") from error
