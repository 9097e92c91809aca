"""Cells as people type them: gaps, decimal commas, grouped digits, signs and symbols."""

import math
import re
import unicodedata
from collections.abc import Iterable

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "<na>", "<null>", "?"}
MISSING_NUMBER = MISSING | {"-", "--", "–", "—", ".", "none", "missing"}
_GROUPS = {
    mark: rf"[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+" for mark, other in [(".", ","), (",", ".")]
}
_NUMBER = {
    mark: re.compile(rf"[-+]?(?:(?:\d+|{groups})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?")
    for mark, groups in _GROUPS.items()
}
_SYMBOLS = str.maketrans({"−": "-", "–": "-"} | dict.fromkeys("$€£¥"))


def plain(cell: str) -> str:
    """A cell without the differences that nobody means: case, stray spaces, full-width forms."""
    return " ".join(unicodedata.normalize("NFKC", cell).replace("\u200b", "").casefold().split())


def parse(cell: str, mark: str) -> float | None:
    """The finite number in a plain cell whose decimal mark is `mark`, if it holds one."""
    text = cell.translate(_SYMBOLS).removesuffix("%").strip()
    if text.startswith("(") and text.endswith(")"):  # An accountant's negative.
        text = "-" + text[1:-1]
    if not _NUMBER[mark].fullmatch(text):
        return None
    digits = re.sub(rf"[^\de+\-{mark}]", "", text).replace(",", ".")
    value = float(f"{digits}e-2" if cell.endswith("%") and "e" not in digits else digits)
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return parse(cell, ".") is not None or parse(cell, ",") is not None


def is_stored_number(cell: object) -> bool:
    """Whether a workbook or a DataFrame holds it as a number. A truth value is none."""
    return type(cell) in (int, float)


def spell(number: float) -> str:
    return "" if math.isnan(number) else repr(number + 0.0).removesuffix(".0")


def marks_proved(column: Iterable[str]) -> set[str]:
    """The decimal marks that some plain cell needs: 1,5 proves the comma, and 1,500 nothing.

    A column of mostly words proves nothing.
    """
    cells, proved = [cell for cell in column if cell not in MISSING_NUMBER], set()
    sample = cells[:: len(cells) // 200 + 1]
    if 2 * sum(map(is_number, sample)) <= len(sample):
        return set()
    for mark in ".,":
        for cell in (cell for cell in cells if mark in cell):
            readable = [each for each in ".," if parse(cell, each) is not None]
            if len(readable) == 1:
                proved.add(readable[0])
                break
    return proved
