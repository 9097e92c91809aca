"""The step that gets one data set from its source, and sums it up for Table 1."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from epinsvm.study.bundle import ROOT
from epinsvm.study.data import download, originals
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.prepare import check_splittable
from epinsvm.study.errors import StudyError


def run(
    inputs: list[Path],
    outputs: list[Path],
    dataset: Mapping[str, Any],
    test_size: float,
    folds: int,
) -> None:
    try:
        data = load(dataset, **json.loads(os.environ["EPINSVM_DOWNLOAD"]))
        check_splittable(data, test_size, folds)
    except (StudyError, OSError) as error:
        where = f" ({dataset['path']})" if "path" in dataset else ""
        raise StudyError(f"data set {dataset['name']!r}{where}: {error}") from error
    arrays, summary = outputs
    data.save(arrays)
    facts = {
        "name": dataset["name"],
        "rows": len(data.X),
        "features": data.X.shape[1],
        "positive": data.positive_label,
        "positives": int(data.positive.sum()),
        "notes": data.notes,
        "source": dataset["source"],
        "digest": data.digest,
    }
    summary.write_text(json.dumps(facts), encoding="utf-8")


def load(dataset: Mapping[str, Any], server: str = "", timeout: float = 30) -> Dataset:
    """`dataset` is an entry of the resolved config."""
    name, source = dataset["name"], dataset["source"]
    if name not in CATALOGUE:
        from epinsvm.study.data import own  # noqa: PLC0415 (the catalogue's sets need no Excel reader)

        if source == "file":
            return own.read(Path(dataset["path"]), dataset)
        table = download.table_copy(dataset["uci_id"], server, timeout)
        return own.read(table, {**dataset, "target": download.TARGET, "decimal": "."})
    if source == "folder":
        place = Path(dataset["folder"])
    elif source == "bundled":
        place = ROOT / "data" / "bundled" / f"{name}.csv"
    else:
        place = download.catalogue_copy(name, server, timeout)
    try:
        if source == "folder":
            return originals.from_originals(name, lambda file: (place / file).read_bytes())
        return originals.from_copy(name, place.read_text(encoding="utf-8"))
    except StudyError as error:
        way_out = "Delete it to download it again" if source == "uci" else "Restore the original"
        raise StudyError(
            f"the copy in {place} is not UCI's data set: {error}. "
            f"{way_out}, or list an edited file with path and target."
        ) from error
