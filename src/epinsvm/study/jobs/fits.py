"""The fits that a config asks for, each with its name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from epinsvm.study.config.models import Model
from epinsvm.study.config.settings import Config
from epinsvm.study.data.prepare import Cell
from epinsvm.study.data.summary import Summary
from epinsvm.study.fitting.records import Contestant, Fit, Match
from epinsvm.study.jobs.digests import Code, code_of, digest_of

_Absent = frozenset[tuple[str | None, str]]  # Kernels, each with a model that does not play it.


class Place(NamedTuple):
    """Where one model is tuned and tested."""

    cell: Cell
    kernel: str | None
    model: str


class FitJob(NamedTuple):
    data: dict[str, Summary]  # By name.
    fits: list[Fit]


def matches(config: Config, without: _Absent = frozenset()) -> Iterator[Match]:
    """The pinball models play together, since one path serves them all; any other, alone."""
    for kernel in [*sorted(config.kernels), None]:
        models = [model for model in config.models if kernel in kernels_played(model, config)]
        models = [model for model in models if (kernel, model.name) not in without]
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


def cells(config: Config, data: Summary) -> list[Cell]:
    shared = config.model_dump(include={"protocol", "test_size", "folds", "seed"})
    if data.test_counts:
        shared["test_size"] = 0  # The split is given.
    return [
        Cell(dataset=data.name, noise=noise, noise_kind=kind, repeat=repeat, **shared)
        for (kind, noise), repeat in product(config.noises, range(config.repeats))
    ]


def named_fits(
    config: Config, datasets: Iterable[Summary], environment: str, reused: Iterable[Place]
) -> Iterator[Fit]:
    """All that is not `reused`, one data set after another."""
    absent = defaultdict(set)
    for cell, kernel, model in reused:
        absent[cell].add((kernel, model))

    @cache
    def named(without: _Absent) -> list[tuple[Match, str]]:
        return [(m, digest_of(m, match_code(m).digest)) for m in matches(config, without)]

    for data in datasets:
        for cell in cells(config, data):
            for match, name in named(frozenset(absent[cell])):
                key = digest_of(data.content, cell, name, environment)
                yield Fit(key=key, cell=cell, match=match)
