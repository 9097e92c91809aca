"""A file's cells, before anything is decided about features and classes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd

from epinsvm.arrays import Floats, Indices, Mask
from epinsvm.study.data.dataset import check_size
from epinsvm.study.data.readers.cells import is_stored_number, plain, spell
from epinsvm.study.errors import StudyError


class Column(NamedTuple):
    """A cell that is known to be a number stays one, and is never parsed as text."""

    numbers: Floats  # NaN where the cell is text or empty.
    texts: list[str]  # Each once.
    codes: Indices  # Each cell's place in `texts`, or −1.

    @classmethod
    def of_numbers(cls, numbers: Floats) -> Column:
        return cls(numbers, [], np.broadcast_to(np.intp(-1), len(numbers)))

    @classmethod
    def of_texts(cls, cells: Sequence[str | None]) -> Column:
        codes, texts = pd.factorize(np.asarray(cells, object))
        return cls(np.broadcast_to(np.nan, len(codes)), texts.tolist(), codes)

    @classmethod
    def of_cells(cls, cells: Sequence[object]) -> Column:
        texts = cls.of_texts([None if is_stored_number(cell) else str(cell) for cell in cells])
        numbers = [cell if is_stored_number(cell) else np.nan for cell in cells]
        return texts._replace(numbers=np.array(numbers, float))

    def as_text(self) -> Column:
        """With every number spelled out, for labels and categories."""
        stored = self.codes < 0
        numbers, places = np.unique(self.numbers[stored], return_inverse=True)
        codes = self.codes.copy()
        codes[stored] = len(self.texts) + places
        texts = [*self.texts, *map(spell, numbers.tolist())]
        return Column(np.broadcast_to(np.nan, len(codes)), texts, codes)

    def take(self, rows: Mask) -> Column:
        if not self.texts:
            return Column.of_numbers(self.numbers[rows])
        used, codes = np.unique(np.append(self.codes[rows], -1), return_inverse=True)
        return Column(self.numbers[rows], [self.texts[n] for n in used[1:]], codes[:-1] - 1)

    def above(self, other: Column) -> Column:
        codes = np.append(self.codes, np.where(other.codes < 0, -1, other.codes + len(self.texts)))
        return Column(np.append(self.numbers, other.numbers), self.texts + other.texts, codes)


@dataclass(frozen=True)
class Table:
    names: list[str]
    columns: list[Column]
    row_numbers: Indices  # As an editor or a spreadsheet shows them.
    target: int  # The label's place among the columns.
    unnamed: frozenset[str] = frozenset()  # Columns that a header leaves blank.
    nominal: frozenset[str] = frozenset()  # Columns that the file declares as categories,
    unused: frozenset[str] = frozenset()  # or as no input.
    separator: str | None = None
    marks: frozenset[str] = frozenset()  # The decimal marks that its numbers proved.
    sparse: bool = False  # Whether a column that it lacks is zero.
    test: Mask | None = None  # The rows that came from a test file.
    notes: list[str] = field(default_factory=list)
    # Gives the file's own rows again, each with its number, and its cells as they were written.
    written: Callable[[], Iterator[tuple[int, list[str]]]] | None = None

    def row(self, index: int) -> str:
        in_test = self.test is not None and self.test[index]
        return f"row {self.row_numbers[index]}" + (" of the test file" if in_test else "")

    def take(self, rows: Mask) -> Table:
        return replace(
            self,
            columns=[column.take(rows) for column in self.columns],
            row_numbers=self.row_numbers[rows],
            test=None if self.test is None else self.test[rows],
        )

    def with_test_rows(self, test: Table) -> Table:
        """Columns are matched by name."""
        ours, theirs = self._by_name(), test._by_name()
        names = list(ours | theirs)
        if self.sparse and test.sparse:
            names.sort(key=lambda key: (len(key[0]), key))
        elif lone := [name for name, _ in ours.keys() ^ theirs.keys()]:
            raise StudyError(f"only one of path and test_path has {listed(sorted(lone))}.")
        sizes = len(self.row_numbers), len(test.row_numbers)
        check_size(sum(sizes), len(names) - 1)
        above, below = (Column.of_numbers(np.zeros(size)) for size in sizes)
        spelling = {plain(name): name for name in [*test.names, *self.names]}
        return replace(
            self,
            names=[spelling[name] for name, _ in names],
            columns=[ours.get(key, above).above(theirs.get(key, below)) for key in names],
            row_numbers=np.append(self.row_numbers, test.row_numbers),
            target=names.index(list(ours)[self.target]),
            marks=self.marks | test.marks,
            test=np.repeat([False, True], sizes),
            notes=self.notes + [f"{note} in the test file" for note in test.notes],
        )

    def _by_name(self) -> dict[tuple[str, int], Column]:
        return dict(zip(keys_of(self.names), self.columns, strict=True))


def keys_of(names: Sequence[str]) -> list[tuple[str, int]]:
    """What columns are matched by. Those of one name are told apart by their order."""
    counters = defaultdict[str, Iterator[int]](count)
    return [(name, next(counters[name])) for name in map(plain, names)]


def numbered(count: int) -> list[str]:
    return [f"column {place + 1}" for place in range(count)]


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name[:60]) for name in names[:most]) + more


def is_position(word: str) -> bool:
    return bool(re.fullmatch(r"first|last|(column )?[0-9]{1,9}", plain(word)))


def places(wanted: Sequence[str], names: Sequence[str], option: str) -> list[int]:
    """The columns of these names or, failing that, at these positions."""
    known, found = [plain(name) for name in names] if wanted else [], []
    for word in map(plain, wanted):
        named = [place for place, name in enumerate(known) if name == word]
        if not named and is_position(word):
            number = {"first": 1, "last": len(names)}.get(word) or int(word.split()[-1])
            if not 1 <= number <= len(names):
                raise StudyError(
                    f"{option} is {word}, but the columns count from 1 to {len(names)}."
                )
            named = [number - 1]
        if not named:
            raise StudyError(f"{option} names {word!r}, but the columns are: {listed(names, 40)}.")
        found += named
    return sorted(set(found))


def place_of(word: str, names: Sequence[str], option: str) -> int:
    found = places([word], names, option)
    if len(found) > 1:
        raise StudyError(f"{len(found)} columns are named {word!r}.")
    return found[0]
