"""The step that writes Table 1."""

from pathlib import Path
from typing import Any

from epinsvm.study.data.summary import Summaries, Summary
from epinsvm.study.labels import dataset_label, separation
from epinsvm.study.reporting.tables.markup import write
from epinsvm.study.reporting.tables.table import Cell, Column, Table

_COLUMNS = {
    "dataset": Column("Data set"),
    "rows": Column("Rows", kind="number"),
    "features": Column("Features", kind="number"),
    "classes": Column("Classes", kind="number"),
    "positive": Column("Positive class", kind="prose"),
    "positives": Column("Positives", kind="number"),
    "source": Column("Source"),
    "preparation": Column("Preparation", kind="prose"),
}


def run(checked: Path, files: list[Path]) -> None:
    datasets = Summaries.read(checked).datasets
    records = list(map(_record, datasets))
    rows = [
        [
            Cell(dataset_label(value) if key == "dataset" else str(value) or "–")
            for key, value in record.items()
        ]
        for record in records
    ]
    note = "F1 is for the positive class"
    if any(len(each.classes) > 2 for each in datasets):
        note += " or, with more than two classes, the mean over all of them"
    table = Table("The data sets", [f"{note}."], list(_COLUMNS.values()), rows, records, number=1)
    write("table1", [table], files)


def _record(data: Summary) -> dict[str, Any]:
    notes, binary = data.notes, len(data.classes) == 2
    if data.separating:
        notes = [*notes, separation(data.separating)]
    return {
        "dataset": data.name,
        "rows": data.rows,
        "features": data.features,
        "classes": len(data.classes),
        "positive": data.classes[1] if binary else "",
        "positives": data.counts[1] if binary else "",
        "source": data.source,
        "preparation": "; ".join(notes) or "none",
    }
