"""Numbers as people type them: decimal commas, grouped digits, signs and symbols."""

import math
import re
import unicodedata
from collections.abc import Iterable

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
    value = float(digits + "e-2" * (cell.endswith("%") and "e" not in digits))
    return value if math.isfinite(value) else None


def marks_proved(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell needs: 1,5 proves the comma, and 1,500 nothing."""
    proved = set()
    for cell in cells:
        if "." in cell or "," in cell:
            readable = [mark for mark in ".," if parse(cell, mark) is not None]
            if len(readable) == 1:
                proved.add(readable[0])
    return proved
