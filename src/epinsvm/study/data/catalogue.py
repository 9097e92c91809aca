"""The UCI data sets known by name. Each has a description in data/bundled."""

import tomllib

from epinsvm.study.bundle import DATA
from epinsvm.study.records import Record


class Description(Record):
    title: str
    uci_id: int
    creators: str = ""
    doi: str = ""
    features: int
    classes: tuple[str, ...]  # Of two, the second is the positive one.
    counts: tuple[int, ...]
    categorical: tuple[int, ...] = ()
    differs: str = ""  # How its values differ from UCI's.
    digest: str  # The SHA-256 of its values in canonical order; see `Dataset.digest`.
    grouped_digest: str | None = None  # If its rows have groups, `Dataset.content`.
    files: tuple[str, ...] = ()  # UCI's original files, if it can be read from those.
    label_column: int = -1  # In those files.
    id_column: int | None = None
    address: str | None = None  # Of the original, where ucimlrepo's table is not the data set.

    @property
    def rows(self) -> int:
        return sum(self.counts)


CATALOGUE = {
    path.stem: Description(**tomllib.loads(path.read_text(encoding="utf-8")))
    for path in sorted(DATA.glob("*.toml"))
}
_BUNDLED = [key for key in CATALOGUE if any(DATA.glob(f"{key}.csv*"))]
SUITES = {
    "suite": _BUNDLED,
    "suite-binary": [key for key in _BUNDLED if len(CATALOGUE[key].classes) == 2],
    "suite-multiclass": [key for key in _BUNDLED if len(CATALOGUE[key].classes) > 2],
}
