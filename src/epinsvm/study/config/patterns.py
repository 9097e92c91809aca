"""A pattern in `path`: the files that it matches, their names and their test files."""

import glob
import os
import re
from pathlib import Path

from epinsvm.study.errors import StudyError


def is_pattern(path: str) -> bool:
    return bool(re.search(r"[*?[]", path)) and not Path(path).exists()


def short_name(path: str) -> str:
    return Path(re.sub(r"\.(gz|bz2)$", "", path, flags=re.IGNORECASE)).stem


def matching_files(pattern: str, test_pattern: str | None) -> dict[str, tuple[str, str | None]]:
    """Each data set's file and test file, by a name that tells it from the others."""
    found = glob.glob(pattern, recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
    # Excel keeps a lock file beside an open workbook.
    paths = sorted(p for p in found if Path(p).is_file() and not Path(p).name.startswith("~$"))
    tests = {path: _test_file(path, pattern, test_pattern) for path in paths}
    paths = [path for path in paths if path not in set(tests.values()) - {tests[path]}]
    if not paths:
        raise StudyError(f"datasets: no file matches {Path(pattern).absolute()}.")
    names = list(map(short_name, paths))
    if len({name.casefold() for name in names}) < len(names):
        names = [os.path.relpath(path, os.path.commonpath(paths)) for path in paths]
    return {name: (path, tests[path]) for name, path in zip(names, paths, strict=True)}


def _test_file(path: str, pattern: str, test_pattern: str | None) -> str | None:
    if test_pattern is None:
        return None
    if any(re.findall(r"[*?[]", each) != ["*"] for each in (pattern, test_pattern)):
        raise StudyError(
            "datasets: with a pattern, path and test_path need one * each, which stands for the "
            "same text in both."
        )
    before, after = pattern.split("*")
    return test_pattern.replace("*", path.removeprefix(before).removesuffix(after))
