"""Which reader a file gets: a binary format by its suffix, and text by its content."""

import re
from pathlib import Path

from epinsvm.study.data.readers import arff, delimited, excel, layout, libsvm
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.table import Table
from epinsvm.study.data.readers.text import BLANK, TextFile, unknown_format
from epinsvm.study.errors import StudyError


def read_table(path: Path, options: Options) -> Table:
    if path.suffix.lower() == ".mat":
        from epinsvm.study.data.readers import matlab  # noqa: PLC0415 (imports SciPy)

        return matlab.read(path, options)
    if path.suffix.lower() in excel.SUFFIXES:
        _need_target(options)
        return excel.read(path, options)
    file = TextFile(path, options.encoding)
    if arff.recognises(file):
        return arff.read(file, options)
    check_has_rows(file)
    # A named target comes first, since a table of labels and times of day looks the same.
    if not layout.by_name(options) and libsvm.recognises(file):
        return libsvm.read(file)
    _need_target(options)
    try:
        return delimited.read(file, options)
    except StudyError as error:
        if libsvm.recognises(file):
            raise StudyError("the file is in LIBSVM format, which takes no target.") from error
        raise


def check_has_rows(file: TextFile) -> None:
    start = "".join(file.top).lstrip(BLANK)[:100]
    if not start:
        raise StudyError("the file is empty, or starts with nothing but blank rows.")
    if re.match(r'\{\s*"|\[\s*[\[{]|<[?!]|<html', start):
        raise unknown_format("the file holds JSON, XML or a web page")
    if start.startswith("version https://git-lfs"):
        raise unknown_format("the file only points to its content, which `git lfs pull` fetches")


def _need_target(options: Options) -> None:
    if not options.target:
        raise StudyError(
            "the file is not ARFF, KEEL or LIBSVM, so it needs target: with the name of its label "
            "column. If it has no header, add header: false, and target: first, last or a number."
        )
