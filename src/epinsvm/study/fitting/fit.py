"""The step that makes the fits of one job, apart from those that the store has already."""

from pathlib import Path
from typing import Any

from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.prepare import prepare
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.records import Fit, Result, Results
from epinsvm.study.jobs.store import fit_path, written


def run(arrays: list[Path], results: Path, datasets: list[str], fits: list[Fit]) -> None:
    """`datasets` are the names of the `arrays`."""
    for name, path in zip(datasets, arrays, strict=True):
        _fit_on(Dataset.load(path), [fit for fit in fits if fit.cell.dataset == name])
    Results(results=[Result.read(fit_path(fit.key)) for fit in fits]).write(results)


def _fit_on(dataset: Dataset, fits: list[Fit]) -> None:
    contests: dict[tuple[str, int], Any] = {}
    for fit in fits:
        if fit_path(fit.key).exists():
            continue
        from epinsvm.study.fitting.contest import Contest  # noqa: PLC0415 (slow to import)

        try:
            split = prepare(dataset, fit.cell)
            # All that a contest depends on, so that no fit depends on which one came before it.
            match = fit.match.model_dump_json(), len(split.y_train)
            if match not in contests:
                contests[match] = Contest(fit.match, fit.cell, len(split.y_train))
            result = contests[match].play(fit.cell, split)
        except StudyError as error:
            raise StudyError(f"{fit.cell}, {error}") from error
        with written(fit_path(fit.key)) as draft:
            result.write(draft)
