"""What a user can say about a file. docs/data.md explains each key."""

from epinsvm.study.records import Record


class Options(Record):
    target: str | None = None
    header: bool | None = None  # True vouches for a header that looks like data.
    positive: list[str] = []
    group: str | None = None
    drop: list[str] = []
    keep: list[str] = []
    categorical: list[str] = []
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
