"""One look at every value of a matrix, and a sample of its rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import values_of
from imblogit.core.rows import Rows, stacked

# A matrix with no more stored values than this is loaded. Of a larger one a sample is, with at
# most half as many and between these numbers of rows.
LOADED = 1e7
_FEWEST_ROWS = 200
_MOST_ROWS = 4000
# Centring makes half of the values negative or more. Up to this share they are stray ones, as after
# a background is subtracted.
STRAY_NEGATIVES = 0.05


def negative_share(X: Matrix) -> float:
    return np.count_nonzero(values_of(X) < 0) / (X.shape[0] * X.shape[1])


@dataclass(frozen=True)
class Survey:
    """`faults` counts the values that are not finite, and the `first` is (row, column, value)."""

    sample: Matrix
    low: float
    high: float
    faults: int
    first: tuple[int, int, float] | None

    @classmethod
    def of(cls, rows: Rows) -> Self:
        n = rows.shape[0]
        if rows.entries <= LOADED:
            return cls._of_block(rows.load(), slice(None), np.arange(n))
        size = int(np.clip(LOADED / 2 * n / rows.entries, _FEWEST_ROWS, _MOST_ROWS))
        chosen = np.random.default_rng(0).permutation(n) < size
        blocks = list(rows.map("Checking", cls._of_block, chosen, np.arange(n)))
        return cls(
            stacked([block.sample for block in blocks]),
            min(block.low for block in blocks),
            max(block.high for block in blocks),
            sum(block.faults for block in blocks),
            next((block.first for block in blocks if block.first), None),
        )

    @classmethod
    def _of_block(cls, X: Matrix, chosen: Array | slice, positions: Array) -> Self:
        values = X.data if sparse.issparse(X) else X
        low = values.min(initial=0)
        high = values.max(initial=0)
        faults = 0
        first = None
        if not np.isfinite([low, high]).all():
            entries = sparse.coo_array(X)
            at = np.flatnonzero(~np.isfinite(entries.data))
            faults = len(at)
            first = (positions[entries.row[at[0]]], entries.col[at[0]], entries.data[at[0]])
        return cls(X if isinstance(chosen, slice) else X[chosen], low, high, faults, first)
