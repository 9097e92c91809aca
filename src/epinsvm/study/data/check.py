"""The step that checks the data sets together, before anything is fitted."""

from pathlib import Path

from epinsvm.study.data.split import check_splittable
from epinsvm.study.data.summary import Summaries, Summary
from epinsvm.study.errors import StudyError


def run(summaries: list[Path], checked: Path, test_size: float, folds: int) -> None:
    datasets = [Summary.read(path) for path in summaries]
    for each in datasets:
        try:
            check_splittable(each.rows, each.positives, test_size, folds)
        except StudyError as error:
            where = f" ({each.path})" if each.path else ""
            raise StudyError(f"data set {each.name!r}{where}: {error}") from error
    Summaries(datasets=datasets).write(checked)
