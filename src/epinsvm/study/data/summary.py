"""What later steps need to know of the data sets without opening them."""

from epinsvm.study.records import Record


class Summary(Record):
    name: str
    source: str
    path: str | None
    rows: int
    features: int
    classes: list[str]  # Of two, the second is the positive one.
    counts: list[int]  # The rows of each class.
    test_counts: list[int] | None  # Of those, the test rows, where the split is given.
    group_counts: list[int] | None  # The groups that have training rows of each class.
    notes: list[str]
    separating: list[str]  # The columns that alone tell the classes apart.
    fingerprint: str  # The same for the same rows, in any order and under any class names.
    digest: str
    content: str

    @property
    def where(self) -> str:
        return f"data set {self.name!r}" + (f" ({self.path})" if self.path else "")


class Summaries(Record):
    datasets: list[Summary]
