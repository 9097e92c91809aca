"""The step that reads one data set, and sums it up."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from epinsvm.arrays import Indices
from epinsvm.splits import sampled, seed_for
from epinsvm.study.data import leaks, originals
from epinsvm.study.data.dataset import MAX_VALUES, Dataset
from epinsvm.study.data.source import Source
from epinsvm.study.data.summary import Summary
from epinsvm.study.errors import StudyError


def run(arrays: Path, summary: Path, source: Source) -> None:
    try:
        whole = _read(source)
        dataset = _finished(whole, source)
    except (StudyError, OSError) as error:
        where = f" ({source.path})" if source.path else ""
        raise StudyError(f"data set {source.name!r}{where}: {error}") from error
    dataset.save(arrays)
    _summary(dataset, whole, source).write(summary)


def _summary(dataset: Dataset, whole: Dataset, source: Source) -> Summary:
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
        separating=leaks.separating_columns(whole),
        fingerprint=leaks.fingerprint(whole),
        digest=dataset.digest,
        content=dataset.content,
    )


def load(source: Source) -> Dataset:
    """Read a data set from its local files. A download has to be there already."""
    return _finished(_read(source), source)


def _finished(dataset: Dataset, source: Source) -> Dataset:
    """Sampled, if it is too large, and with notes on what it holds."""
    notes = list(dataset.notes)
    # A given test file is scored whole.
    kept = np.zeros(len(dataset.y), bool) if dataset.test is None else dataset.test.copy()
    if source.max_rows and (rows := int((~kept).sum())) > source.max_rows:
        random = np.random.RandomState(seed_for(source.sample_seed, source.name, "sample"))
        kept[~kept] = drawn = sampled(dataset.y[~kept], source.max_rows, random)
        dataset = dataset.take(kept)
        notes.append(f"sampled {drawn.sum():,} of {rows:,} rows")
    width = dataset.X.shape[1] + sum(len(levels) - 1 for levels in dataset.levels.values())
    if width * len(dataset.y) > MAX_VALUES:
        raise StudyError(
            f"with a column for each category, {len(dataset.y):,} rows of {width:,} columns are "
            f"past the limit of {MAX_VALUES:,} values. Add max_rows, or drop some columns."
        )
    if missing := int(np.isnan(dataset.X).sum()):
        notes.append(f"imputed {missing:,} missing value{'s' if missing > 1 else ''}")
    if dataset.groups is not None:
        notes.append(f"kept {len(np.unique(dataset.groups)):,} groups whole")
    if dataset.test is not None:
        notes.append(f"tested on {dataset.test.sum():,} given rows")
        if repeated := leaks.repeated_test_rows(dataset):
            notes[-1] += f", of which {repeated:,} have a training row's features"
    return replace(dataset, notes=notes)


def _read(source: Source) -> Dataset:
    name, (file, *others) = source.name, source.files
    if source.path or source.uci_id:
        from epinsvm.study.data import own  # noqa: PLC0415 (the catalogue's sets need no pandas)

        downloaded = {"target": "target", "header": True, "decimal": "."} if source.uci_id else {}
        return own.read(file, source.model_copy(update=downloaded), *others)
    try:
        if source.folder:
            return originals.from_originals(name, lambda each: (file.parent / each).read_bytes())
        return originals.from_copy(name, file)
    except StudyError as error:
        cached = source.source == "uci"
        way_out = "Delete it to download it again" if cached else "Restore the original"
        raise StudyError(
            f"the copy in {source.folder or file} is not UCI's data set: {error}. "
            f"{way_out}, or list an edited file with path and target."
        ) from error
