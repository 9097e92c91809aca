"""The step that reads one data set, and sums it up."""

from pathlib import Path

import numpy as np

from epinsvm.arrays import Indices
from epinsvm.study.data import leaks, originals
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.source import Source
from epinsvm.study.data.summary import Summary
from epinsvm.study.errors import StudyError


def run(arrays: Path, summary: Path, source: Source) -> None:
    try:
        dataset = load(source)
    except (StudyError, OSError) as error:
        where = f" ({source.path})" if source.path else ""
        raise StudyError(f"data set {source.name!r}{where}: {error}") from error
    dataset.save(arrays)
    _summary(dataset, source).write(summary)


def _summary(dataset: Dataset, source: Source) -> Summary:
    def counts(y: Indices) -> list[int]:
        return list(map(int, np.bincount(y, minlength=dataset.n_classes)))

    y, test, group_counts = dataset.y, dataset.test, None
    if dataset.groups is not None:
        pairs = np.column_stack([dataset.groups, y])[slice(None) if test is None else ~test]
        group_counts = counts(np.unique(pairs, axis=0)[:, 1])
    return Summary(
        name=source.name,
        source=source.source,
        path=source.path,
        rows=len(y),
        features=dataset.X.shape[1],
        classes=dataset.classes,
        counts=counts(y),
        test_counts=None if test is None else counts(y[test]),
        group_counts=group_counts,
        notes=dataset.notes,
        separating=leaks.separating_columns(dataset),
        fingerprint=leaks.fingerprint(dataset),
        digest=dataset.digest,
        content=dataset.content,
    )


def load(source: Source) -> Dataset:
    """Read a data set from its local files. A download has to be there already."""
    name, file = source.name, source.files[0]
    if name not in CATALOGUE:
        from epinsvm.study.data import own  # noqa: PLC0415 (the catalogue's sets need no Excel reader)

        options = source.model_dump(exclude_defaults=True)
        return own.read(
            file, options | ({"target": "target", "decimal": "."} if source.uci_id else {})
        )
    try:
        if source.folder:
            return originals.from_originals(name, lambda each: (file.parent / each).read_bytes())
        return originals.from_copy(name, file.read_text(encoding="utf-8"))
    except StudyError as error:
        downloaded = source.source == "uci"
        way_out = "Delete it to download it again" if downloaded else "Restore the original"
        raise StudyError(
            f"the copy in {source.folder or file} is not UCI's data set: {error}. "
            f"{way_out}, or list an edited file with path and target."
        ) from error
