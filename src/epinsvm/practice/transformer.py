"""The study's preprocessing, for scikit-learn."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from epinsvm.arrays import Floats, Labels
from epinsvm.practice.schema import Feature, Schema, as_value_error, frame_as_table
from epinsvm.study.data.features import Cells
from epinsvm.study.data.preprocess import Recipe
from epinsvm.study.data.readers.table import Table


class TablePreprocessor(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Impute, one-hot encode and scale a table, as the study and `epinsvm fit` do.

    A gap becomes the training rows' median or commonest category. Each category of the training
    rows gets a column, and a new one is 0 in all of them. Each column is then mapped so that the
    training rows span [0, 1]. Text is read as in a file: case and stray spaces do not count, `NA`
    and `?` are gaps, and a column of numbers may have decimal commas.

    Parameters
    ----------
    categorical : list of str or int, default=None
        Columns of numbers that are really categories, by name or by position from 0. Columns of
        words, and those of pandas' `category` type, need not be listed.

    Attributes
    ----------
    categories_ : list
        For each column, its categories in lower case, or None if it holds numbers.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    def __init__(self, categorical: Any = None) -> None:
        self.categorical = categorical

    def fit(self, X: Any, y: Any = None) -> Self:
        frame, table = self._table(X, reset=True)
        forced = self._forced(frame)
        columns = [Cells(table, place) for place in range(len(table.names))]
        marks = {mark for cells in columns if cells.place not in forced for mark in cells.marks}
        with as_value_error():
            self.categories_ = [
                cells.levels()[1]
                if cells.place in forced or cells.numbers(None, marks) is None
                else None
                for cells in columns
            ]
            self._schema = Schema(
                names=table.names,
                features=[Feature.of(*each) for each in enumerate(self.categories_)],
                decimal=min(marks) if len(marks) == 1 else None,
            )
            values, _ = self._schema.values(table)
        self._recipe = Recipe.of(values, np.array([c is not None for c in self.categories_]))
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        with as_value_error():
            values, _ = self._schema.values(self._table(X, reset=False)[1])
        return self._recipe.apply(values)

    def get_feature_names_out(self, input_features: Any = None) -> Labels:
        """A column's name, followed by `=` and the category where it marks one."""
        names, found = super().get_feature_names_out(input_features), []
        for place, level in zip(self._recipe.source, self._recipe.level, strict=True):
            categories = self.categories_[place]
            found.append(names[place] + (f"={categories[int(level)]}" if categories else ""))
        return np.array(found, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any, reset: bool) -> tuple[pd.DataFrame, Table]:
        if not isinstance(X, pd.DataFrame) or X.empty:
            X = check_array(X, dtype=None, ensure_all_finite="allow-nan")
        validate_data(self, X, reset=reset, skip_check_array=True)
        frame = pd.DataFrame(X)
        names = list(map(str, frame.columns)) if reset else self._schema.names
        return frame, frame_as_table(frame, names)

    def _forced(self, frame: pd.DataFrame) -> set[int]:
        forced = {n for n, kind in enumerate(frame.dtypes) if isinstance(kind, pd.CategoricalDtype)}
        names, wanted = list(frame.columns), [] if self.categorical is None else self.categorical
        for column in [wanted] if np.isscalar(wanted) else wanted:
            known = names if isinstance(column, str) else list(range(len(names)))
            if isinstance(column, (bool, np.bool_)) or column not in known:
                raise ValueError(f"categorical has {column!r}, which is no column of X.")
            forced.add(known.index(column))
        return forced
