"""Rows of a symmetric kernel matrix, kept within a memory budget."""

import numpy as np

from epinsvm.arrays import Floats, Indices
from epinsvm.solvers.jit import compiled
from epinsvm.solvers.kernels import KernelMatrix
from epinsvm.solvers.vectors import add_rows
from epinsvm.solvers.working_sets import InMemory

_CHEAP_FEATURES = 40  # Up to here, an entry is computed as fast as it is fetched.


class RowCache:
    """Keeps the rows that it computes, while room lasts.

    Nothing is evicted: working sets cycle through the rows, the worst case for evicting.
    """

    _slot: Indices  # Where each row is kept, or −1.
    whole: InMemory | None  # If the kept rows are the matrix itself.

    def __init__(self, gram: KernelMatrix, budget: int) -> None:
        self.gram, self.budget = gram, budget
        self._clear()

    @property
    def holds_all(self) -> bool:
        return len(self._rows) == len(self._slot)

    def load_whole(self) -> InMemory:
        """Compute all rows now. Call this only if the cache `holds_all`."""
        if not self.whole:
            self.gram.dense(self._rows)
            self._used = len(self._slot)
            self._slot, self.whole = np.arange(self._used), InMemory(self._rows)
        return self.whole

    def part(self, rows: Indices) -> RowCache:
        """A cache for a principal submatrix, within the same budget."""
        spare = self.budget - self._used * self._row_bytes
        if spare < len(rows) ** 2 * self.gram.dtype.itemsize:
            self._clear()
            spare = self.budget
        return RowCache(self.gram.take(rows, rows), spare)

    def block(self, rows: Indices) -> Floats:
        """K[rows][:, rows]."""
        if self.gram.left.shape[1] > _CHEAP_FEATURES:
            self._keep(rows)
            if self._slot[rows].min() >= 0:
                block = np.empty((len(rows), len(rows)), self.gram.dtype)
                _gather(self._rows, self._slot[rows], rows, block)
                return block
        return self.gram.take(rows, rows).dense()

    def dot(self, weights: Floats) -> Floats:
        """K @ weights, reading only the rows whose weight is not zero."""
        needed = weights.nonzero()[0]
        if self.whole:
            product = np.zeros(len(weights))
            add_rows(self._rows, needed, weights[needed], product)
            return product
        self._keep(needed)
        return self.dot_at(slice(None), weights)

    def dot_at(self, rows: Indices | slice, weights: Floats) -> Floats:
        """K[rows] @ weights, without keeping anything new."""
        needed = weights.nonzero()[0]
        held, missing = needed[self._slot[needed] >= 0], needed[self._slot[needed] < 0]
        product = np.zeros(len(weights))
        add_rows(self._rows, self._slot[held], weights[held], product)
        if len(missing):
            return product[rows] + self.gram.take(rows, missing).dot(weights[missing])
        return product[rows]

    def _keep(self, rows: Indices) -> None:
        new = rows[self._slot[rows] < 0][: len(self._rows) - self._used]
        if len(new):
            self.gram.take(new, slice(None)).dense(self._rows[self._used :][: len(new)])
            self._slot[new] = np.arange(self._used, self._used + len(new))
            self._used += len(new)

    def _clear(self) -> None:
        n = self.gram.shape[0]
        self._row_bytes = n * self.gram.dtype.itemsize
        self._rows = np.empty((min(n, self.budget // self._row_bytes), n), self.gram.dtype)
        self._slot = np.full(n, -1)
        self._used, self.whole = 0, None


@compiled
def _gather(matrix: Floats, rows: Indices, columns: Indices, out: Floats) -> None:
    for i in range(len(rows)):
        row = matrix[rows[i]]
        for j in range(len(columns)):
            out[i, j] = row[np.uint64(columns[j])]
