"""The step that writes Table 1."""

from pathlib import Path
from typing import Any

from epinsvm.study.data.summary import Summaries, Summary
from epinsvm.study.labels import dataset_label, separation
from epinsvm.study.reporting.tables.markup import Cell, Column, Table

_COLUMNS = {
    "dataset": Column("Data set"),
    "rows": Column("Rows", align="r"),
    "features": Column("Features", align="r"),
    "classes": Column("Classes", align="r"),
    "positive": Column("Positive class"),
    "positives": Column("Positives", align="r"),
    "source": Column("Source"),
    "preparation": Column("Preparation", align="p{5cm}"),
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
    caption = "Table 1. The data sets. F1 is for the positive class"
    if any(len(each.classes) > 2 for each in datasets):
        caption += " or, with more than two classes, the mean over all of them"
    Table(f"{caption}.", list(_COLUMNS.values()), rows, records).write(files)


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
