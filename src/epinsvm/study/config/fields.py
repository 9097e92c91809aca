"""Checks for config values. Each takes the key, for the message, and returns a clean value."""

import difflib
import math
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

from epinsvm.study.errors import StudyError

Item = TypeVar("Item")
_WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}


def refuse(key: str, value: Any, expected: str) -> NoReturn:
    raise StudyError(f"{key}: {value!r} is not valid; use {expected}.")


def number(key: str, value: Any, valid: Callable[[float], bool], expected: str) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and math.isfinite(float(value)) and valid(float(value)):
            return float(value) + 0.0  # −0 and 0 are one value.
    refuse(key, value, expected)


def positive(key: str, value: Any) -> float:
    return number(key, value, lambda x: x > 0, "a number above 0")


def whole(key: str, value: Any, least: int, most: int) -> int:
    return int(
        number(
            key,
            value,
            lambda x: x % 1 == 0 and least <= x <= most,
            f"a whole number from {least} to {most:,}",
        )
    )


def text(key: str, value: Any) -> str:
    if not isinstance(value, (str, int, float)) or not str(value).strip():
        refuse(key, value, "some text")
    return str(value).strip()


def name(key: str, value: Any) -> str:
    """A user's name for a data set or a model, which has to stay text in every output."""
    cleaned = text(key, value)
    if cleaned[0] in "=+-@":
        refuse(
            key,
            value,
            "a name that does not start with = + - or @, which spreadsheets read as a formula",
        )
    if len(cleaned) > 40 or not cleaned.isprintable():
        refuse(key, value, "a name of at most 40 printable characters")
    return cleaned


def choice(key: str, value: Any, choices: Collection[str]) -> str:
    known = {option.casefold(): option for option in choices}
    spelled = str(value).strip().casefold()
    if spelled not in known:
        close = difflib.get_close_matches(spelled, known, 1)
        refuse(
            key,
            value,
            f"one of: {', '.join(choices)}"
            + (f" (did you mean {known[close[0]]}?)" if close else ""),
        )
    return known[spelled]


def listed(key: str, value: Any, check: Callable[[str, Any], Item], example: str) -> list[Item]:
    """A list without repeats. A single value stands for a list of one."""
    if value is None or value == []:
        raise StudyError(f"{key}: the list is empty; it takes {example}.")
    items: list[Item] = []
    for item in value if isinstance(value, list) else [value]:
        if (checked := check(key, item)) not in items:
            items.append(checked)
    return items


def mapping(
    key: str, value: Any, known: Collection[str] | None, required: Collection[str] = ()
) -> dict[str, Any]:
    if not isinstance(value, dict):
        refuse(key, value, "a mapping" + (f" with the keys {', '.join(known)}" if known else ""))
    for each in value:
        if known is not None and each not in known:
            close = difflib.get_close_matches(str(each), known, 1)
            hint = f" (did you mean {close[0]}?)" if close else ""
            raise StudyError(
                f"{key}: unknown key {each!r}{hint}; the keys are: {', '.join(known)}."
            )
    for each in required:
        if each not in value:
            raise StudyError(f"{key}: the key {each!r} is missing.")
    return value


def literal(value: Any) -> Any:
    """An estimator's parameter, with numbers and truth values that arrived as strings restored."""
    if isinstance(value, list):
        return [literal(item) for item in value]
    if isinstance(value, str):
        for kind in (int, float):
            with suppress(ValueError):
                return kind(value)
        return _WORDS.get(value, value)
    return value
