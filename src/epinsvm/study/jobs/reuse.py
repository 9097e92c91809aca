"""Which results a study takes from the published contest, and does not fit.

Their keys cover what a fit's name in the store does, apart from the code and the libraries. So a
reused result never enters the store: it goes from the archive straight into the tables.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from epinsvm.metrics import METRICS
from epinsvm.study.config.models import BUILT_IN, Model
from epinsvm.study.config.settings import Config
from epinsvm.study.data.summary import Summary
from epinsvm.study.fitting.records import Result
from epinsvm.study.jobs import archive
from epinsvm.study.jobs.digests import code_of, digest_of
from epinsvm.study.jobs.fits import Place, cells, kernels_played, match_of

_PACKAGE = Path(__file__).resolve().parents[2]


class Wanted(NamedTuple):
    """One model's result on one cell, as the archive would name it."""

    key: str
    place: Place


def publishable(config: Config, datasets: Sequence[Summary]) -> Iterator[Wanted]:
    """The results of all models whose code is not the user's."""
    models = [
        (kernel, model.name, _identity(model, kernel, config))
        for model in filter(_is_public, config.models)
        for kernel in kernels_played(model, config)
    ]
    for data in datasets:
        rows = {cell: digest_of(data.content, cell) for cell in cells(config, data)}
        for kernel, name, identity in models:
            for cell, digest in rows.items():
                yield Wanted(digest_of(digest, identity), Place(cell, kernel, name))


def reusable(config: Config, datasets: Sequence[Summary]) -> list[Wanted]:
    if not config.reuse or needing_values(config):
        return []
    published = set(archive.read_index().keys)
    return [each for each in publishable(config, datasets) if each.key in published]


def reused_results(config: Config, datasets: Sequence[Summary]) -> list[Result]:
    """Under the names that this study gives the models."""
    wanted = reusable(config, datasets)
    results = archive.read_results({each.key for each in wanted}) if wanted else {}
    return [results[key].renamed(place.model) for key, place in wanted]


def needing_values(config: Config) -> list[str]:
    """The study's metrics that need decision values, which the archive has no room for."""
    names = dict.fromkeys([config.scoring, *config.metrics])
    return [name for name in names if name in METRICS and METRICS[name].of_values]


def notice(config: Config, reused: Sequence[Wanted]) -> str:
    """What the console says before the fits start."""
    if lacking := needing_values(config):
        return (
            f"Fitting everything: {', '.join(lacking)} needs decision values, which the published "
            "contest does not carry."
        )
    if not reused:
        return "Fitting everything: the published contest has other data, settings or models."
    played = sum(len(kernels_played(model, config)) for model in config.models)
    total = played * len(config.datasets) * len(config.noises) * config.repeats
    caveat = "" if same_code() else " The package's fitting code has changed since they were made."
    return (
        f"Reusing {len(reused):,} of {total:,} tuned models from the published contest, and "
        f"fitting {total - len(reused):,}.{caveat} To fit them all, add --config reuse=false."
    )


def same_code() -> bool:
    return bool(archive.read_index().provenance["code"] == own_code())


def own_code() -> str:
    """A digest of this package's files that fit the built-in models, whatever the libraries."""
    modules = {f"epinsvm.estimators.{each.estimator.split('.')[0]}" for each in BUILT_IN.values()}
    files = code_of("epinsvm.study.fitting.fit", *sorted(modules)).files
    return digest_of(sorted(files[path] for path in files if Path(path).is_relative_to(_PACKAGE)))


def _is_public(model: Model) -> bool:
    """A module in the working folder comes first on the path, even if it is called sklearn."""
    top = model.estimator.partition(".")[0]
    shadowed = Path(f"{top}.py").exists() or Path(top, "__init__.py").exists()
    return top in ("epinsvm", "sklearn") and not shadowed and not model.formula


def _identity(model: Model, kernel: str | None, config: Config) -> str:
    """Neither its name counts, nor whose grid an axis is from, nor who else shares its path."""
    match = match_of([model], kernel, config)
    return digest_of(
        match.contestants[0].model_dump(exclude={"name", "grid"}),
        match.model_dump(exclude={"contestants", "grid"}),
        match.grid | model.grid,
    )
