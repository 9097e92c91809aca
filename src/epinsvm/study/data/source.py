"""Where a data set comes from, and how to read it."""

from pathlib import Path
from typing import Literal

from epinsvm.study.bundle import DATA
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.data.readers.options import Options

DOWNLOADS = Path("data/downloads")


class Source(Options):
    name: str
    source: Literal["bundled", "uci", "folder", "file"]
    folder: str | None = None
    path: str | None = None
    test_path: str | None = None
    uci_id: int | None = None
    max_rows: int | None = None
    sample_seed: int = 0  # The study's seed, where there is a sample.

    @property
    def files(self) -> list[Path]:
        """The local files that it is read from. A download's may not exist yet."""
        if self.folder:
            return [Path(self.folder, file) for file in CATALOGUE[self.name].files]
        if self.path:
            return [Path(path) for path in (self.path, self.test_path) if path]
        if self.uci_id:
            return [DOWNLOADS / f"uci-{self.uci_id}.csv"]
        if self.source == "uci":
            return [DOWNLOADS / f"{self.name}.csv"]
        packed = DATA / f"{self.name}.csv.gz"
        return [packed if packed.exists() else DATA / f"{self.name}.csv"]
