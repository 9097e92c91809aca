"""The fits that a config asks for, each with its name, in jobs of a useful size."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from epinsvm.study.config.models import Model
from epinsvm.study.config.settings import Config
from epinsvm.study.data.prepare import Cell
from epinsvm.study.data.summary import Summary
from epinsvm.study.fitting.records import Contestant, Fit, Match
from epinsvm.study.jobs.digests import Code, code_of, digest_of

_SMALL_ROWS = 1000  # Up to here a repeat costs less than starting a job, so jobs take ten.


class FitJob(NamedTuple):
    data: Summary
    fits: list[Fit]


def matches(config: Config) -> Iterator[Match]:
    """The pinball models play together, since one path serves them all; any other, alone."""
    for kernel in [*sorted(config.kernels), None]:
        models = [model for model in config.models if kernel in kernels_played(model, config)]
        together = sorted((m for m in models if m.shares_path), key=lambda model: model.name)
        alone = [[model] for model in models if not model.shares_path]
        for group in filter(None, [together, *alone]):
            yield match_of(group, kernel, config)


def kernels_played(model: Model, config: Config) -> list[str | None]:
    return [k for k in config.kernels if k in model.kernels] if model.takes_kernel else [None]


def match_of(group: list[Model], kernel: str | None, config: Config) -> Match:
    first, fields = group[0], set(Contestant.model_fields)
    has_gamma = set(first.own_kernels or [kernel]) != {"linear"}
    axes = [key for key in ("C", "gamma") if first.margin and (has_gamma or key == "C")]
    return Match(
        contestants=[Contestant(**model.model_dump(include=fields)) for model in group],
        kernel=kernel,
        grid={
            key: config.grid[key]
            for key in axes
            if any(key not in {*model.params, *model.grid} for model in group)
        },
        solver=config.search_solver if first.margin else "own",
        scoring=config.scoring,
        beta=config.fbeta if config.scoring == "fbeta" else None,
    )


def match_code(*played: Match) -> Code:
    contestants = [each for match in played for each in match.contestants]
    names = [name for each in contestants for name in (each.estimator, each.formula) if name]
    modules = {name.rpartition(".")[0] for name in names}
    return code_of("epinsvm.study.fitting.fit", *sorted(modules))


def fit_jobs(config: Config, data: Summary, environment: str) -> Iterator[FitJob]:
    """A small data set gets a job for ten repeats; a large one, for each repeat and match."""
    named = [(match, digest_of(match, match_code(match).digest)) for match in matches(config)]
    size, groups = (10, [named]) if data.rows <= _SMALL_ROWS else (1, [[each] for each in named])
    shared = config.model_dump(include={"protocol", "test_size", "folds", "seed"})
    if data.test_counts:
        shared["test_size"] = 0  # The split is given.
    starts = range(0, config.repeats, size)
    for (kind, noise), first, group in product(config.noises, starts, groups):
        cells = [
            Cell(dataset=data.name, noise=noise, noise_kind=kind, repeat=repeat, **shared)
            for repeat in range(first, min(first + size, config.repeats))
        ]
        fits = [
            Fit(key=digest_of(data.content, cell, name, environment), cell=cell, match=match)
            for cell, (match, name) in product(cells, group)
        ]
        yield FitJob(data, fits)
