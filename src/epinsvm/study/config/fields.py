"""The types of the settings. Each coerces what people type, and says what it expects."""

import difflib
from collections.abc import Callable, Collection
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    WrapValidator,
    model_validator,
)

from epinsvm.study.errors import StudyError
from epinsvm.study.records import Record


def checked[Checked](key: str, kind: type[Checked], value: Any) -> Checked:
    """The value as that type, or a one-line `StudyError` that names the key at fault."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        path = ".".join(part for part in (key, *first["loc"]) if part and isinstance(part, str))
        cause = first.get("ctx", {}).get("error", f"{first['input']!r}: {first['msg']}.")
        raise StudyError(f"{path or 'config'}: {cause}") from None


def refusal(value: Any, expected: str) -> ValueError:
    return ValueError(f"{value!r} is not valid; use {expected}.")


def _hint(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word, known, 1)
    return f" (did you mean {close[0]}?)" if close else ""


def known_keys(value: Any, known: Collection[str], required: Collection[str] = ()) -> Any:
    if not isinstance(value, dict):
        raise refusal(value, f"a mapping with the keys {', '.join(known)}")
    for key in value:
        if key not in known:
            hint = _hint(str(key), known)
            raise ValueError(f"unknown key {key!r}{hint}; the keys are: {', '.join(known)}.")
    for key in required:
        if key not in value:
            raise ValueError(f"the key {key!r} is missing.")
    return value


class Section(Record):
    """A mapping that a user typed."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, value: Any) -> Any:
        required = [key for key, field in cls.model_fields.items() if field.is_required()]
        return known_keys(value, cls.model_fields, required)


def number(expected: str, **limits: Any) -> BeforeValidator:
    """A finite number within pydantic's `limits`."""
    adapter: Any = TypeAdapter(Annotated[float, Field(allow_inf_nan=False, **limits)])

    def check(value: Any) -> Any:
        try:
            # Adding zero makes −0 and 0 one value.
            return adapter.validate_python(None if isinstance(value, bool) else value) + 0.0
        except ValidationError:
            raise refusal(value, expected) from None

    return BeforeValidator(check)


def whole(least: int, most: int) -> BeforeValidator:
    return number(f"a whole number from {least} to {most:,}", ge=least, le=most, multiple_of=1)


def choice(choices: Collection[str]) -> BeforeValidator:
    """One of the choices, in any letter case."""

    def check(value: Any) -> str:
        known = {option.casefold(): option for option in choices}
        spelled = str(value).strip().casefold()
        if spelled not in known:
            raise refusal(value, f"one of: {', '.join(choices)}{_hint(spelled, known)}")
        return known[spelled]

    return BeforeValidator(check)


def listing(example: str | None, ordered: bool = False) -> WrapValidator:
    """A list without repeats. A single value stands for a list of one.

    It may be empty only if there is no `example` of what it takes.
    """

    def check(value: Any, validate: Callable[[Any], list[Any]]) -> list[Any]:
        items = validate([] if value is None else value if isinstance(value, list) else [value])
        if example and not items:
            raise ValueError(f"the list is empty; it takes {example}.")
        distinct = [item for place, item in enumerate(items) if items.index(item) == place]
        return sorted(distinct) if ordered else distinct

    return WrapValidator(check)


def _text(value: Any) -> str:
    if not isinstance(value, (str, int, float)) or not str(value).strip():
        raise refusal(value, "some text")
    return str(value).strip()


def _name(name: str) -> str:
    """A user's name for a data set or a model has to stay text in every output."""
    if name[0] in "=+-@":
        raise refusal(
            name, "a name that does not start with = + - or @, which spreadsheets read as a formula"
        )
    if len(name) > 40 or not name.isprintable():
        raise refusal(name, "a name of at most 40 printable characters")
    return name


Text = Annotated[str, BeforeValidator(_text)]
Name = Annotated[Text, AfterValidator(_name)]
Positive = Annotated[float, number("a number above 0", gt=0)]
NotNegative = Annotated[float, number("a number of at least 0", ge=0)]
