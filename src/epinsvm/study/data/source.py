"""Where a data set comes from, and how to read it."""

from pathlib import Path
from typing import Literal

from epinsvm.study.bundle import DATA
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.records import Record

DOWNLOADS = Path("data/downloads")


class Source(Record):
    name: str
    source: Literal["bundled", "uci", "folder", "file"]
    folder: str | None = None
    path: str | None = None
    uci_id: int | None = None
    target: str | None = None
    positive: str | None = None
    drop: list[str] = []
    categorical: list[str] = []
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    @property
    def files(self) -> list[Path]:
        """The local files that it is read from. A download's may not exist yet."""
        if self.folder:
            return [Path(self.folder, file) for file in CATALOGUE[self.name].files]
        if self.path:
            return [Path(self.path)]
        if self.uci_id:
            return [DOWNLOADS / f"uci-{self.uci_id}.csv"]
        return [(DATA if self.source == "bundled" else DOWNLOADS) / f"{self.name}.csv"]
