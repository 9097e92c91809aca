"""What later steps need to know of the data sets without opening them."""

from epinsvm.study.records import Record


class Summary(Record):
    name: str
    source: str
    path: str | None
    rows: int
    features: int
    positive: str
    positives: int
    notes: list[str]
    digest: str
    content: str


class Summaries(Record):
    datasets: list[Summary]
