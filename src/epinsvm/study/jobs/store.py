"""The folder that keeps every result under a name made from all that it depends on.

A file appears there whole or not at all, and only if the code and data that its name stands for
were unchanged while it was made. So any file in it is right, whichever run or job wrote it.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from epinsvm.study.errors import StudyError

STORE = Path("results/store")
LOGS = STORE / "logs"
_FITS = STORE / "fits"
_DRAFTS = STORE / "drafts"
_IN_USE = STORE / "in-use.txt"

watched: dict[str, str] = {}  # The files that this job's names stand for, with their digests.


def fit_path(key: str) -> Path:
    return _FITS / f"{key}.json"


def stored_fits() -> set[str]:
    """Their keys. One listing is far cheaper than looking for thousands of files."""
    return {name.removesuffix(".json") for name in os.listdir(_FITS)} if _FITS.exists() else set()  # noqa: PTH208


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_watched() -> None:
    for path, digest in watched.items():
        if not Path(path).is_file() or file_digest(Path(path)) != digest:
            raise StudyError(f"{path} changed during the run. Run the study again.")


@contextmanager
def written(path: Path) -> Iterator[Path]:
    """Yields a draft of the same name, which replaces `path` if all goes well."""
    _DRAFTS.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=_DRAFTS) as folder:
        yield Path(folder, path.name)
        check_watched()
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(Path(folder, path.name), path)


def mark_in_use(entries: Iterable[Path]) -> None:
    with written(_IN_USE) as draft:
        draft.write_text("\n".join(map(str, entries)), encoding="utf-8")


def in_use(folder: Path = Path()) -> list[Path]:
    """The entries that the last finished run in that folder used, relative to it."""
    return list(map(Path, (folder / _IN_USE).read_text(encoding="utf-8").splitlines()))


def clean() -> tuple[int, int]:
    """Remove what the last finished run did not use. Returns the entries and bytes removed.

    Whatever is newer than that run stays, since an unfinished one may need it.
    """
    if not _IN_USE.exists():
        raise StudyError("no run has finished in this folder, so nothing is known to be unused.")
    used, finished, sizes = set(in_use()), _IN_USE.stat().st_mtime, []
    for entry in STORE.glob("*/*"):
        files = [entry, *entry.rglob("*")]
        if entry not in used and all(file.lstat().st_mtime <= finished for file in files):
            sizes.append(sum(file.lstat().st_size for file in files if file.is_file()))
            (shutil.rmtree if entry.is_dir() else os.remove)(entry)
    return len(sizes), sum(sizes)
