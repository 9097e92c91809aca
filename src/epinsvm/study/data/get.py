"""The step that reads one data set, and sums it up."""

from pathlib import Path

from epinsvm.study.data import originals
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
    Summary(
        name=source.name,
        source=source.source,
        path=source.path,
        rows=len(dataset.X),
        features=dataset.X.shape[1],
        positive=dataset.positive_label,
        positives=int(dataset.positive.sum()),
        notes=dataset.notes,
        digest=dataset.digest,
        content=dataset.content,
    ).write(summary)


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
