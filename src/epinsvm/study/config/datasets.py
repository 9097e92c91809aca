"""The entries of `datasets`."""

import codecs
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, model_validator

from epinsvm.study.config.fields import (
    Name,
    Section,
    Text,
    checked,
    choice,
    known_keys,
    listing,
    refusal,
    whole,
)
from epinsvm.study.config.patterns import is_pattern, matching_files, short_name
from epinsvm.study.data.catalogue import CATALOGUE, SUITES
from epinsvm.study.data.dataset import MAX_FILE_BYTES, MAX_ROWS
from epinsvm.study.data.source import Source
from epinsvm.study.errors import StudyError


def _encoding(name: str) -> str:
    try:
        "".encode(name)  # Refuses codecs that are no encodings of text, such as hex.
        return codecs.lookup(name).name
    except LookupError, ValueError:
        raise refusal(name, "an encoding such as utf-8, cp1252, gb18030 or utf-16") from None


Words = Annotated[list[Text], listing(None)]
Place = Annotated[Text, AfterValidator(lambda path: str(Path(path).expanduser()))]
_Key = Annotated[str, choice([*CATALOGUE, *SUITES])]
_OF_DOWNLOADS = ["name", "uci_id", "positive", "group", "drop", "keep", "categorical", "max_rows"]


class _Entry(Section):
    """A user's files, a set of UCI's, or a sample of the catalogue's sets."""

    name: Name | None = None
    path: Place | None = None
    test_path: Place | None = None
    uci_id: Annotated[int, whole(1, 1_000_000)] | None = None
    target: Text | None = None
    header: bool | None = None
    positive: Words = []
    group: Text | None = None
    drop: Words = []
    keep: Words = []
    categorical: Words = []
    max_rows: Annotated[int, whole(10, MAX_ROWS)] | None = None
    sheet: Text | None = None
    decimal: Annotated[str, choice([".", ","])] | None = None
    encoding: Annotated[Text, AfterValidator(_encoding)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        given, who = self.model_dump(exclude_defaults=True), repr(self.name or self.path)
        if self.path and self.uci_id:
            raise ValueError(f"{who} needs either path or uci_id.")
        if self.uci_id:
            known_keys(given, _OF_DOWNLOADS, ["name"])
        elif not self.path:
            if not self.name or set(given) - {"name", "max_rows"}:
                raise ValueError(
                    f"{given} needs path or uci_id. A catalogue set takes only name and max_rows."
                )
        elif not self.target and self.path.lower().endswith((".csv", ".tsv", ".xlsx")):
            raise ValueError(
                f"{who} needs target: the name of its label column or, with header: false, "
                "first, last or its number."
            )
        return self


def resolve_origin(origin: str) -> str:
    """The setting `source`: bundled, uci or a folder."""
    if origin.casefold() in ("bundled", "uci"):
        return origin.casefold()
    if not Path(origin).expanduser().is_dir():
        raise StudyError(f"source: {refusal(origin, 'bundled, uci, or a folder that exists')}")
    return str(Path(origin).expanduser())


def resolve_datasets(entry: Any, origin: str, seed: int) -> list[Source]:
    """The data sets that one entry stands for."""
    if not isinstance(entry, dict):
        entry = {"name": checked("datasets", _Key, entry)}
    typed = checked("datasets", _Entry, entry)
    if typed.path:
        sources = _from_files(typed, typed.path)
    elif typed.uci_id:
        sources = [Source(**typed.model_dump(), source="uci")]
    else:
        key = checked("datasets", _Key, typed.name)
        sources = [_from_catalogue(name, origin) for name in SUITES.get(key, [key])]
    for source in sources:
        _check_files(source)
    sample = {"max_rows": typed.max_rows, "sample_seed": seed} if typed.max_rows else {}
    return [source.model_copy(update=sample) for source in sources]


def resolve_dataset(entry: Any, origin: str) -> Source:
    """For an entry that stands for one data set."""
    (source,) = resolve_datasets(entry, origin, seed=0)
    return source


def _check_files(source: Source) -> None:
    for path in source.files if source.source != "uci" else []:
        if not path.is_file():
            raise StudyError(
                f"datasets: {source.name!r} needs the file {path.resolve()}, which does not exist."
            )
        if path.stat().st_size > MAX_FILE_BYTES:
            raise StudyError(
                f"datasets: {path} is past the limit of {MAX_FILE_BYTES >> 20} MB. "
                "Use a part of its rows."
            )
    if source.test_path and Path.samefile(*source.files):
        raise StudyError(f"datasets: {source.name!r} has one file as both path and test_path.")


def _from_files(entry: _Entry, path: str) -> list[Source]:
    if not is_pattern(path):
        files = {entry.name or short_name(path): (path, entry.test_path)}
    else:
        found = matching_files(path, entry.test_path)
        files = {f"{entry.name or ''} {name}".strip(): pair for name, pair in found.items()}
    shared = entry.model_dump(exclude={"name", "path", "test_path"})
    return [
        Source(
            name=checked("datasets.name", Name, name),
            source="file",
            path=train,
            test_path=test,
            **shared,
        )
        for name, (train, test) in files.items()
    ]


def _from_catalogue(name: str, origin: str) -> Source:
    bundled = Source(name=name, source="bundled")
    if not CATALOGUE[name].files:  # Its copy is a package's, which no original would match.
        return bundled
    if origin not in ("bundled", "uci"):
        return Source(name=name, source="folder", folder=origin)
    if origin == "bundled" and bundled.files[0].exists():
        return bundled
    return Source(name=name, source="uci")
