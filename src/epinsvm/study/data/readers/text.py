"""A text file, compressed or not, and its limits."""

import bz2
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from epinsvm.study.data import dataset
from epinsvm.study.errors import StudyError

BLANK = " \t\n\xa0\x1a,;|"  # What a row without cells may consist of.
_UNPACK: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_LONGEST_LINE = 2**23
_TRUSTED_SAMPLE = 2**25  # Characters from which the size of the rest is estimated.


def unknown_format(why: str) -> StudyError:
    return StudyError(
        f"the format is unknown: {why}. The known ones are Excel, .mat, and as plain text, .gz or "
        ".bz2: CSV or TSV, ARFF, KEEL and LIBSVM."
    )


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path, self.encoding = path, encoding or "utf-8"
        self._packing = path.suffix.lower()
        self._unpacked: IO[str] | None = None

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        if self._unpacked:
            with self._unpacked as text:
                self._unpacked = None
                text.seek(0)
                yield text
            return
        codec = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with self.path.open("rb") as self._raw:
            unpacked = _UNPACK.get(self._packing, lambda raw: raw)(self._raw)
            try:
                with io.TextIOWrapper(unpacked, codec) as text:
                    yield text
            except UnicodeError as error:
                raise self._not_text() from error
            except (gzip.BadGzipFile, EOFError, zlib.error, OSError) as error:
                if getattr(error, "errno", None):  # The disk's fault, and not the file's.
                    raise
                raise StudyError(f"the {self._packing} file is damaged ({error}).") from error

    @cached_property
    def top(self) -> list[str]:
        """Its first lines."""
        with self.open() as text:
            return self._piece(text, 2**21).removesuffix("\n").split("\n")

    def check_size(self, columns: int, skipped: int = 0) -> None:
        """Refuse a file past the limits without keeping it. `skipped` lines are no rows."""
        size = rows = lines = 0
        with self.open() as text, ExitStack() as unless_passed:
            # bzip2 is so slow that the rest is estimated, and the text is kept for `open`.
            slow = self._packing == ".bz2"
            copy = (
                unless_passed.enter_context(TemporaryFile("w+", encoding="utf-8")) if slow else None
            )
            while piece := self._piece(text, 2**20):
                parts = piece.split("\n")
                size, lines = size + len(piece), lines + len(parts)
                rows += sum(1 for line in parts if line.strip(BLANK))
                scale = 1.0
                if slow and size > _TRUSTED_SAMPLE:
                    scale = max(0.9 * self.path.stat().st_size / self._raw.tell(), 1)
                dataset.check_bytes(int(scale * size))
                dataset.check_size(max(int(scale * rows) - skipped, lines // 4), columns)
                if copy:
                    copy.write(piece)
            unless_passed.pop_all()
        self._unpacked = copy

    def _piece(self, text: IO[str], size: int) -> str:
        piece, rest = text.read(size), text.readline(_LONGEST_LINE)
        if "\0" in piece or "\0" in rest:
            raise self._not_text()
        if len(rest) == _LONGEST_LINE:
            raise StudyError(f"a line is past the limit of {_LONGEST_LINE:,} characters.")
        return piece + rest

    def _not_text(self) -> StudyError:
        advice = "add encoding: with its encoding, such as cp1252, gb18030 or utf-16"
        if {".csv", ".tsv", ".txt", ".arff"} & {each.lower() for each in self.path.suffixes}:
            return StudyError(
                f"the file is not {self.encoding} text. Save it as UTF-8, or {advice}."
            )
        return unknown_format(f"the file is not {self.encoding} text (if it is text, {advice})")
