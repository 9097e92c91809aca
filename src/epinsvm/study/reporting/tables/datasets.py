"""The step that writes Table 1."""

from pathlib import Path

from epinsvm.study.data.summary import Summaries
from epinsvm.study.labels import dataset_label
from epinsvm.study.reporting.tables.markup import Cell, Column, Table

_COLUMNS = {
    "dataset": Column("Data set"),
    "rows": Column("Rows", align="r"),
    "features": Column("Features", align="r"),
    "positive": Column("Positive class"),
    "positives": Column("Positives", align="r"),
    "source": Column("Source"),
    "preparation": Column("Preparation", align="p{5cm}"),
}


def run(checked: Path, files: list[Path]) -> None:
    records = []
    for each in Summaries.read(checked).datasets:
        facts = {"dataset": each.name, "preparation": "; ".join(each.notes) or "none"}
        records.append({key: (each.model_dump() | facts)[key] for key in _COLUMNS})
    rows = [
        [
            Cell(dataset_label(value) if key == "dataset" else str(value))
            for key, value in record.items()
        ]
        for record in records
    ]
    caption = "Table 1. The data sets. F1 is for the positive class."
    Table(caption, list(_COLUMNS.values()), rows, records).write(files)
