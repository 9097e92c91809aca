"""The step that records the resolved config, the versions and the data digests."""

import platform
from collections import Counter
from pathlib import Path

from epinsvm import __version__
from epinsvm.study.config.settings import Config
from epinsvm.study.data.summary import Summaries, Summary
from epinsvm.study.jobs import archive
from epinsvm.study.jobs.digests import version
from epinsvm.study.jobs.reuse import own_code, reusable, same_code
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
    code: str = ""  # A digest of this package's code for fitting.
    reused: Reused | None = None


def run(checked: Path, provenance: Path, config: Config) -> None:
    versions = {"epinsvm": __version__, "python": platform.python_version()}
    datasets = Summaries.read(checked).datasets
    Provenance(
        config=config.model_dump(mode="json", exclude_defaults=True),
        versions=versions | {library: version(library) for library in LIBRARIES},
        data={each.name: each.digest for each in datasets},
        code=own_code(),
        reused=_reused(config, datasets),
    ).write(provenance, indent=1)


def _reused(config: Config, datasets: list[Summary]) -> Reused | None:
    # A result is two rows, one for each selection, in each table that it stands in.
    tables = {m.name: len(set(m.kernels) & set(config.kernels)) for m in config.models}
    runs = Counter[str]()
    for _, place in reusable(config, datasets):
        runs[place.model] += 2 * (1 if place.kernel else tables[place.model])
    if not runs:
        return None
    rows = 2 * sum(tables.values()) * len(datasets) * len(config.noises) * config.repeats
    return Reused(
        runs=runs,
        fitted=rows - runs.total(),
        versions=archive.read_index().provenance["versions"],
        same_code=same_code(),
    )
