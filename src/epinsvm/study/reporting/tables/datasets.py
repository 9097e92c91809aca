"""The step that writes Table 1."""

import json
from pathlib import Path

from epinsvm.study.reporting.tables.markup import Cell, Column, Table
from epinsvm.study.vocabulary import dataset_label

_COLUMNS = {
    "dataset": Column("Data set"),
    "rows": Column("Rows", align="r"),
    "features": Column("Features", align="r"),
    "positive": Column("Positive class"),
    "positives": Column("Positives", align="r"),
    "source": Column("Source"),
    "preparation": Column("Preparation", align="p{5cm}"),
}


def run(inputs: list[Path], outputs: list[Path]) -> None:
    records = []
    for path in inputs:
        facts = json.loads(path.read_text(encoding="utf-8"))
        facts |= {"dataset": facts["name"], "preparation": "; ".join(facts["notes"]) or "none"}
        records.append({key: facts[key] for key in _COLUMNS})
    rows = [
        [
            Cell(dataset_label(value) if key == "dataset" else str(value))
            for key, value in record.items()
        ]
        for record in records
    ]
    caption = "Table 1. The data sets. F1 is for the positive class."
    Table(caption, list(_COLUMNS.values()), rows, records).write(outputs)
