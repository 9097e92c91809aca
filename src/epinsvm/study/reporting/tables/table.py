"""What a table holds, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


class Cell(NamedTuple):
    text: str
    bold: bool = False


class Column(NamedTuple):
    label: str
    group: str = ""  # What a model's column holds. Those without one are in each part of a table.
    kind: Literal["text", "number", "prose"] = "text"  # Only prose is wrapped.


@dataclass(frozen=True)
class Table:
    title: str  # No two tables of a run share one. It has no full stop.
    notes: list[str]
    columns: list[Column]
    rows: list[list[Cell]]
    records: list[dict[str, Any]] = field(default_factory=list)  # The unrounded values, for CSV.
    footer: list[list[Cell]] = field(default_factory=list)
    number: int | None = None  # In the paper.

    @property
    def caption(self) -> str:
        numbered = [f"Table {self.number}."] if self.number else []
        return " ".join([*numbered, f"{self.title}.", *self.notes])


def best_of(values: Sequence[float], eligible: Sequence[bool], pick: Any = max) -> list[bool]:
    """Which to set in bold: none, unless some eligible value is worse than another."""
    field = {value for value, ok in zip(values, eligible, strict=True) if ok and value == value}
    best = pick(field) if len(field) > 1 else None
    return [ok and value == best for value, ok in zip(values, eligible, strict=True)]
