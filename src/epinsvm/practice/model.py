"""A fitted model with its preprocessing, and the file that holds it."""

import json
import os
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from epinsvm import __version__
from epinsvm.arrays import Floats, Indices, Labels
from epinsvm.estimators.auto import AutoSVC
from epinsvm.practice import new_rows, positions
from epinsvm.practice.schema import Schema, as_value_error, frame_as_table
from epinsvm.study.data.dataset import Dataset
from epinsvm.study.data.preprocess import Recipe
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.table import Table
from epinsvm.study.errors import StudyError
from epinsvm.study.records import Record

FORMAT = 1
_KIND = "epinsvm model"
_VALUES_AT_ONCE = 2**20  # One-hot encoding can make new rows much wider than their file.
_LEAST_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Classifier:
    """From a `Dataset`'s rows to class numbers."""

    recipe: Recipe
    estimator: AutoSVC
    n_classes: int

    @classmethod
    def fit(cls, rows: Dataset, n_classes: int, scoring: str, seed: int) -> Classifier:
        recipe = Recipe.of(rows.X, rows.categorical)
        estimator = AutoSVC(scoring=scoring, random_state=seed)
        estimator.fit(recipe.apply(rows.X), rows.y, groups=rows.groups)
        return cls(recipe, estimator, n_classes)

    def probabilities(self, X: Floats) -> Floats:
        """A class that its training rows lacked has 0."""
        found = np.zeros((len(X), self.n_classes))
        step = max(_VALUES_AT_ONCE // len(self.recipe.source), _LEAST_ROWS_AT_ONCE)
        for start in range(0, len(X), step):
            with np.errstate(over="ignore"):  # Far beyond the training rows, all values are alike.
                rows = np.nan_to_num(self.recipe.apply(X[start : start + step]), copy=False)
            found[start : start + step, self.estimator.classes_] = self.estimator.predict_proba(
                rows
            )
        return found

    @property
    def out_of_fold_classes(self) -> Indices:
        return np.asarray(self.estimator.classes_[self.estimator.out_of_fold_proba_.argmax(axis=1)])


class _Description(Record):
    """The JSON inside the file."""

    kind: str = _KIND
    format: int = FORMAT
    written_by: str = __version__
    table: Schema
    classes: list[str]
    parameters: dict[str, Any]
    arrays: list[str]


@dataclass(frozen=True, repr=False)
class TableModel:
    """What `epinsvm fit` saved. `load_model` returns it.

    Its methods take a DataFrame, whose columns go by name, or the path of a file. With a path,
    they take the options `header`, `sheet`, `decimal` and `encoding`.
    """

    schema: Schema
    labels: list[str]  # As the training file spelled them.
    classifier: Classifier

    @property
    def classes_(self) -> Labels:
        """In the order of the probabilities. Numbers and truth values are not left as text."""
        if all(re.fullmatch(r"[-+]?(0|[1-9][0-9]*)(\.[0-9]+)?", label) for label in self.labels):
            return np.asarray(pd.to_numeric(self.labels))
        if sorted(map(str.lower, self.labels)) == ["false", "true"]:
            return np.array([label.lower() == "true" for label in self.labels])
        return np.array(self.labels, object)

    def predict(self, X: Any, **options: Any) -> Labels:
        return np.asarray(self.classes_[self.predict_proba(X, **options).argmax(axis=1)])

    def predict_proba(self, X: Any, **options: Any) -> Floats:
        reading = Options(**options)
        with as_value_error():
            if isinstance(X, (str, os.PathLike)):
                table = new_rows.read(Path(X), self.schema, reading)
            else:
                table = self._table_of(pd.DataFrame(X))
            values, _ = self.schema.values(table, reading.decimal)
        return self.classifier.probabilities(values)

    def _table_of(self, frame: pd.DataFrame) -> Table:
        if list(frame.columns) != list(range(frame.shape[1])):
            return frame_as_table(frame, list(map(str, frame.columns)))
        if not (names := self.schema.names_by_position(frame.shape[1])):
            raise self.schema.wrong_width(frame.shape[1])
        return positions.checked(frame_as_table(frame, names), self.schema)

    def write(self, file: IO[bytes]) -> None:
        estimator = self.classifier.estimator
        arrays = {f"recipe.{key}": a for key, a in self.classifier.recipe._asdict().items()}
        arrays |= {f"estimator.{key}": a for key, a in vars(estimator).items() if _is_fitted(key)}
        assert not any(np.asarray(each).dtype.hasobject for each in arrays.values())
        description = _Description(
            table=self.schema,
            classes=self.labels,
            parameters=estimator.get_params(),
            arrays=sorted(arrays),
        )
        text = np.frombuffer(description.model_dump_json().encode(), np.uint8)
        np.savez_compressed(file, description=text, **arrays)


def load_model(path: str | os.PathLike[str]) -> TableModel:
    """Open a file that `epinsvm fit` wrote. It holds only arrays and JSON, so no code is run."""
    with as_value_error():
        return read(Path(path))


def read(path: Path) -> TableModel:
    foreign = StudyError(f"{path} is not a model that epinsvm fit wrote.")
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise foreign
        try:
            if broken := zipfile.ZipFile(file).testzip():
                raise ValueError(f"{broken} has a wrong checksum")
            file.seek(0)
            stored = np.load(file, allow_pickle=False)
            if "recipe.fill" not in stored and "description" not in stored:
                raise foreign
            described = json.loads(stored["description"].tobytes())
            if described.get("kind") != _KIND:
                raise foreign
            if described["format"] > FORMAT:
                raise StudyError(
                    f"{path} has format {described['format']}, and epinsvm {__version__} reads up "
                    f"to format {FORMAT}. Upgrade epinsvm."
                )
            return _restored(_Description.model_validate(described), stored)
        except StudyError:
            raise
        except Exception as error:  # The archive, the arrays and the JSON each have several kinds.
            why = " ".join(str(error).split())[:200]
            raise StudyError(f"{path} is damaged ({why}). Copy or fit it again.") from error


def _restored(description: _Description, stored: Any) -> TableModel:
    estimator = AutoSVC(**description.parameters)
    for name in description.arrays:
        if (key := name.removeprefix("estimator.")) != name and _is_fitted(key):
            array = stored[name]
            setattr(estimator, key, array if array.ndim else array.item())
    recipe = Recipe(*(stored[f"recipe.{key}"] for key in Recipe._fields))
    classifier = Classifier(recipe, estimator, len(description.classes))
    # Parts that do not fit together should fail here, and not on someone's rows.
    classifier.probabilities(np.full((1, len(description.table.keys)), np.nan))
    return TableModel(description.table, description.classes, classifier)


def _is_fitted(attribute: str) -> bool:
    return attribute.endswith("_") and not attribute.startswith("__")
