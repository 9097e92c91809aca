"""The commands' options, checked as an entry of `datasets` is, and messages in their terms."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from epinsvm.study.config.datasets import resolve_datasets
from epinsvm.study.data.source import Source
from epinsvm.study.errors import StudyError

_KEYS = "target|sheet|encoding|decimal"
_AS_OPTIONS: dict[str, Any] = {
    r"^datasets: 'FILE'": "the command",
    r"^datasets: ": "",
    r"^datasets\.(max_rows)": r"\1",
    r"^datasets\.": "--",
    r"\b(drop|keep|categorical): \[(.*?)\](?=[,. ])": lambda m: _option(m[1], m[2]),
    r"\b(group): (.*?)(?= if rows share)": lambda m: _option(m[1], m[2]),
    r"\bheader: false": "--no-header",
    r"\bheader: true": "--header",
    rf"\b([Aa]dd|and|or|needs) ({_KEYS}):": r"\1 --\2",
    r"\b(list in|classes with) positive": r"\1 --positive",
    r"\bmax_rows": "--max-rows",
    r"\bpath and test_path": "FILE and --test-path",
}


def source_of(file: Path, entry: dict[str, Any], seed: int = 0) -> Source:
    for path in filter(None, [file, entry.get("test_path")]):
        if not Path(path).expanduser().is_file():
            raise StudyError(f"there is no file {path}.")
    given = {key: value for key, value in entry.items() if value is not None}
    with about(file):
        (source,) = resolve_datasets({"name": "FILE", "path": str(file)} | given, "bundled", seed)
    return source


@contextmanager
def about(file: Path) -> Iterator[None]:
    """The readers' advice is written for a config, and here it has to name options."""
    try:
        yield
    except StudyError as error:
        message = str(error)
        for key, option in _AS_OPTIONS.items():
            message = re.sub(key, option, message)
        raise StudyError(f"{file}: {message}") from error


def _option(key: str, column: str) -> str:
    return f"--{key}{'=' if column.startswith('-') else ' '}{shlex.quote(column)}"
