"""The UCI data sets known by name. Each has a description in data/bundled."""

import tomllib

from epinsvm.study.bundle import DATA
from epinsvm.study.records import Record


class Description(Record):
    title: str
    creators: str
    doi: str
    uci_id: int
    rows: int
    features: int
    positive: str
    positives: int
    digest: str  # The SHA-256 of its values in canonical order; see `Dataset.digest`.
    files: tuple[str, ...]  # UCI's original files.
    label_column: int = -1  # In those files.
    id_column: int | None = None
    address: str | None = None  # Of the original, where ucimlrepo's table is not the data set.


CATALOGUE = {
    path.stem: Description(**tomllib.loads(path.read_text(encoding="utf-8")))
    for path in sorted(DATA.glob("*.toml"))
}
SUITES = {"suite": list(CATALOGUE)}
