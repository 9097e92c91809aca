"""The step that records the resolved config, the versions and the data digests."""

import platform
from pathlib import Path

from epinsvm import __version__
from epinsvm.study.config.settings import Config
from epinsvm.study.data.summary import Summaries
from epinsvm.study.jobs.digests import version
from epinsvm.study.records import Record

LIBRARIES = [
    *("numpy", "scipy", "numba", "scikit-learn", "cvxpy", "clarabel", "piqp"),
    *("pandas", "statsmodels", "matplotlib", "snakemake", "ucimlrepo"),
]


class Reused(Record):
    """What a study took from the published contest, and did not fit."""

    runs: dict[str, int]  # By model, its number of rows in runs.csv.
    fitted: int  # The other rows.
    versions: dict[str, str]  # Those that made the published contest.
    same_code: bool  # Whether this package's code for fitting is still as it was then.


class Provenance(Record):
    config: dict[str, object]
    versions: dict[str, str]
    data: dict[str, str]
    reused: Reused | None = None


def run(checked: Path, provenance: Path, config: Config) -> None:
    versions = {"epinsvm": __version__, "python": platform.python_version()}
    Provenance(
        config=config.model_dump(mode="json", exclude_defaults=True),
        versions=versions | {library: version(library) for library in LIBRARIES},
        data={each.name: each.digest for each in Summaries.read(checked).datasets},
    ).write(provenance, indent=1)
