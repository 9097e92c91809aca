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
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.data.dataset import MAX_FILE_BYTES
from epinsvm.study.data.source import Source
from epinsvm.study.errors import StudyError


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise refusal(name, "an encoding such as utf-8, cp1252, gb18030 or utf-16") from None


Columns = Annotated[list[Text], listing(None)]
Place = Annotated[Text, AfterValidator(lambda path: str(Path(path).expanduser()))]


class _Entry(Section):
    """A data set that the catalogue lacks."""

    name: Name
    path: Place | None = None
    uci_id: Annotated[int, whole(1, 1_000_000)] | None = None
    target: Text | None = None
    header: bool | None = None
    positive: Columns = []
    group: Text | None = None
    keep: Columns = []
    drop: Columns = []
    categorical: Columns = []
    sheet: Text | None = None
    decimal: Annotated[str, choice([".", ","])] | None = None
    encoding: Annotated[Text, AfterValidator(_encoding)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = self.model_dump(exclude_defaults=True)
        if self.name.casefold() in CATALOGUE:
            raise ValueError(
                f"{self.name!r} is the name of a catalogue set. "
                "List it by name alone, or choose another."
            )
        if (self.path is None) == (self.uci_id is None):
            raise ValueError(f"{self.name!r} needs either path or uci_id.")
        if self.path is None:
            known_keys(given, ["name", "uci_id", "positive", "drop", "categorical"])
        elif self.target is None and (
            set(given) - {"name", "path", "positive"}
            or self.path.lower().endswith((".csv", ".tsv", ".xlsx"))
        ):
            raise ValueError(
                f"{self.name!r} needs target, the name of its label column. "
                "Only a LIBSVM file has none."
            )
        return self


def resolve_origin(origin: str) -> str:
    """The setting `source`: bundled, uci or a folder."""
    if origin.casefold() in ("bundled", "uci"):
        return origin.casefold()
    if not Path(origin).expanduser().is_dir():
        raise StudyError(f"source: {refusal(origin, 'bundled, uci, or a folder that exists')}")
    return str(Path(origin).expanduser())


def resolve_dataset(entry: Any, origin: str) -> Source:
    if isinstance(entry, dict):
        own = checked("datasets", _Entry, entry)
        source = Source(**own.model_dump(), source="file" if own.path else "uci")
    else:
        source = _from_catalogue(checked("datasets", _Key, entry), origin)
    for path in source.files if source.source != "uci" else []:
        if not path.is_file():
            raise StudyError(
                f"datasets: {source.name!r} needs the file {path.resolve()}, which does not exist."
            )
        if path.stat().st_size > MAX_FILE_BYTES:
            raise StudyError(
                f"datasets: {path} is past the limit of {MAX_FILE_BYTES >> 20} MB. "
                "Use a sample of its rows."
            )
    return source


_Key = Annotated[str, choice(CATALOGUE)]


def _from_catalogue(name: str, origin: str) -> Source:
    if origin not in ("bundled", "uci"):
        return Source(name=name, source="folder", folder=origin)
    bundled = Source(name=name, source="bundled")
    if origin == "bundled" and bundled.files[0].exists():
        return bundled
    return Source(name=name, source="uci")
