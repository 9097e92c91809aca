"""The file that carries the published contest: a zip of JSON, so reading it runs no code.

`index.json` names each result by its key. `results.jsonl` has a line for each, in that order.
"""

import json
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from epinsvm.study.bundle import ROOT
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.records import Result
from epinsvm.study.records import Record

CONTEST = ROOT / "workflow" / "published" / "contest.zip"
_FORMAT = 1
_INDEX, _RESULTS = "index.json", "results.jsonl"


class Index(Record):
    provenance: dict[str, Any]  # That of the run which made the results.
    keys: list[str]


def write(path: Path, provenance: dict[str, Any], results: Mapping[str, Result]) -> None:
    """The same results give the same bytes: a `ZipInfo` has a fixed date."""
    index = {"format": _FORMAT, "provenance": provenance, "keys": list(results)}
    lines = "".join(f"{result.model_dump_json()}\n" for result in results.values())
    with zipfile.ZipFile(path, "w") as file:
        for name, text in [(_INDEX, json.dumps(index)), (_RESULTS, lines)]:
            file.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_LZMA)


def read_index() -> Index:
    with _opened(_INDEX) as file:
        content = json.load(file)
        if (found := content.pop("format")) != _FORMAT:
            raise ValueError(f"its format is {found}, and this version reads {_FORMAT}")
        return Index(**content)


def read_results(wanted: Collection[str]) -> dict[str, Result]:
    keys = read_index().keys
    with _opened(_RESULTS) as file:
        lines = zip(keys, file.read().splitlines(), strict=True)
        return {key: Result.model_validate_json(line) for key, line in lines if key in wanted}


@contextmanager
def _opened(name: str) -> Iterator[IO[bytes]]:
    try:
        with zipfile.ZipFile(CONTEST) as archive, archive.open(name) as file:
            yield file
    except Exception as error:  # Each layer has errors of its own for a damaged file.
        raise StudyError(
            f"the published contest {CONTEST} cannot be read: {error}. "
            "Install epinsvm again, or fit everything with --config reuse=false."
        ) from error
