"""`epinsvm fit`."""

from pathlib import Path
from typing import Any

import numpy as np

from epinsvm.practice import estimate, outputs, positions, summary
from epinsvm.practice.arguments import about, source_of
from epinsvm.practice.estimate import FOLDS, Scored
from epinsvm.practice.model import Classifier, TableModel
from epinsvm.practice.schema import Feature, Schema
from epinsvm.study.config.fields import checked
from epinsvm.study.config.settings import Config
from epinsvm.study.data import check, get, leaks, own
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.features import Features
from epinsvm.study.data.readers.cells import plain
from epinsvm.study.data.readers.layout import Row
from epinsvm.study.data.readers.table import Table, numbered
from epinsvm.study.data.source import Source
from epinsvm.study.errors import StudyError


def run(
    file: Path,
    model: Path | None,
    suspects: Path | None,
    force: bool,
    scoring: str,
    seed: int,
    **entry: Any,
) -> None:
    scoring, seed = _setting("scoring", scoring), _setting("seed", seed)
    source = source_of(file, entry, seed)
    model = model or outputs.named_after(file, "model.npz")
    suspects = suspects or outputs.named_after(file, "suspects.csv")
    outputs.check([model, suspects], source.files, force)
    with about(file):
        table = own.read_both(source.files[0], source, *source.files[1:])
        whole, features = own.interpret(table, source)
        data = get.finished(whole, source)
        _check_size(data, whole, source)
        print(summary.reading(data, leaks.separating_columns(whole), scoring), flush=True)
        training = data if data.test is None else data.take(~data.test)
        classifier, scored = _fitted(data, training, scoring, seed)
        rows = _suspects(table, training, classifier)
    saved = TableModel(_schema(table, features, training, source), data.classes, classifier)
    better = estimate.beats_guessing(scored, scoring, seed)
    scores = {name: estimate.score(scored, name, seed) for name in ("accuracy", scoring)}
    with outputs.drafts([model, suspects]) as (model_draft, suspects_draft):
        with model_draft.open("xb") as draft:
            saved.write(draft)
        outputs.write_csv(suspects_draft, rows, table)
    print(f"\n{summary.expectation(data, scored, scores, better)}\n")
    print(summary.saved(model, suspects, len(rows) - 1, better))


def _setting(key: str, value: Any) -> Any:
    """Checked as the study's setting of that name is."""
    return checked(f"--{key}", Config.model_fields[key].rebuild_annotation(), value)


def _check_size(data: Dataset, whole: Dataset, source: Source) -> None:
    """The study's demands on a data set, for the folds of the estimate."""
    if fault := check.why_unsplittable(get.summary_of(data, whole, source), 1 / FOLDS, FOLDS):
        raise StudyError(fault.replace(", or lower folds or test_size", ""))
    if data.test is not None:
        test = data.take(data.test)
        if len(np.unique(test.y)) < 2 or (test.groups is not None and not np.ptp(test.groups)):
            raise StudyError("the test file needs two classes, and two groups if there are any.")


def _fitted(data: Dataset, training: Dataset, scoring: str, seed: int) -> tuple[Classifier, Scored]:
    def fit(rows: Dataset) -> Classifier:
        try:
            return Classifier.fit(rows, data.n_classes, scoring, seed)
        except ValueError as error:
            raise StudyError(f"no model could be fitted: {error}") from error

    if data.test is None:
        scored = estimate.cross_validated(data, lambda rows: fit(rows).probabilities, seed)
        return fit(training), scored
    classifier, test = fit(training), data.take(data.test)
    return classifier, Scored.of(test, classifier.probabilities(test.X))


def _schema(table: Table, found: Features, training: Dataset, source: Source) -> Schema:
    features = []
    for n, place in enumerate(found.places):
        levels = None
        if n in found.levels:  # Those of the test file alone stay new.
            codes = np.unique(training.X[:, n])
            levels = {found.levels[n][code]: code for code in map(int, codes[~np.isnan(codes)])}
        features.append(Feature(place=place, levels=levels))
    labels = sorted(set(map(plain, table.columns[table.target].as_text().texts)))
    return Schema(
        names=table.names,
        features=features,
        target=table.target,
        labels=labels,
        label_shares=positions.label_shares(table, labels),
        header=bool(table.unnamed) or table.names[0] != numbered(1)[0],
        sparse=table.sparse,
        separator=table.separator,
        decimal=source.decimal or (min(found.marks) if len(found.marks) == 1 else None),
    )


def _suspects(table: Table, training: Dataset, classifier: Classifier) -> list[Row]:
    """A header, and the rows that a model fitted without them labels otherwise, worst first."""
    assert training.row_numbers is not None
    suggested, quality = classifier.out_of_fold_classes, classifier.estimator.label_quality_
    order = np.argsort(quality, kind="stable")
    order = order[suggested[order] != training.y[order]]
    numbers = training.row_numbers[order].tolist()
    wanted = set(numbers)
    cells = {number: row for number, row in outputs.rows_of(table) if number in wanted}
    if len(cells) < len(wanted):
        raise StudyError("the file changed while the model was fitted. Run the command again.")
    added = outputs.new_names(["row", "given", "suggested", "label_quality"], table)
    labels, qualities = training.classes, outputs.spelled(quality[order, None], table)
    return [added + outputs.header_of(table)] + [
        [str(number), labels[training.y[n]], labels[suggested[n]], *spelled, *cells[number]]
        for n, number, spelled in zip(order, numbers, qualities, strict=True)
    ]
