"""Sums over all the rows, from which the fit without any fold follows: the total less its own.

With rows z in `Units` and Huber's weights v, a training set needs each class's Σ v and Σ v·z, and
products with Σ v·zzᵀ. There is a set without each of F folds, and last one of all the rows.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Self

import numpy as np
from scipy import sparse
from scipy.linalg import get_blas_funcs

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, precision_for, squared_lengths
from imblogit.core.rows import Rows
from imblogit.estimators.robust import Units, huber
from imblogit.rebalanced.candidates.class_means import Means

# Up to this many features, Σ v·zzᵀ is kept as a matrix, if that is smaller than this many times
# the data. Otherwise each product goes through the rows. Both limits bound the memory.
_MOST_SQUARED = 4000
_SIZE_RATIO = 6


@dataclass
class _FoldSums:
    """Each fold's Σ v and Σ v·z by class, and its Σ v·zzᵀ; and each block's v."""

    totals: Array
    sums: Array
    squares: Array
    weights: list[Array]

    def add(self, other: Self) -> None:
        self.totals += other.totals
        self.sums += other.sums
        self.squares += other.squares
        self.weights += other.weights


class Sums:
    """`limits` are the classes' limits on a row's squared length. `sets` has each set's means."""

    def __init__(self, rows: Rows, units: Units, limits: Array, codes: Array, folds: Array) -> None:
        n, d = rows.shape
        count = len(limits)
        self.folds = folds
        self.dtype = precision_for(n, d)
        squared = d <= _MOST_SQUARED and d * d < _SIZE_RATIO * rows.entries
        shape = folds.max() + 1, count, d
        square_bytes = self.dtype.itemsize * d * d if squared else 0
        memory.require(
            2 * (shape[0] + 1) * (8 * count * d + square_bytes),
            f"Summing {count:,} classes of {d:,} features",
            "Select features, or use an embedding.",
        )
        weighed = partial(_weighed, units, limits, shape, self.dtype, squared)
        adding = partial(_added, shape, self.dtype, squared)
        parts = rows.parts("Summing", weighed, adding, codes, folds)
        by_fold = next(parts)
        for part in parts:
            by_fold.add(part)
            # Otherwise it would be held while the next one is made.
            del part
        totals = _without_each(by_fold.totals)
        sums = _without_each(by_fold.sums)
        self.squares = _without_each(by_fold.squares)
        self.sets = [Means(t, s / t[:, None]) for t, s in zip(totals, sums, strict=True)]
        self.counts = n - np.append(np.bincount(folds), 0)
        self.row_weights = np.concatenate(by_fold.weights).astype(self.dtype)
        for square in self.squares if squared else ():
            square += np.triu(square, 1).T
        self.Z = None if squared else _kept(rows.then(partial(_narrowed, units, self.dtype)))

    def times(self, V: Array) -> Array:
        """S·V for each set's scatter S about its classes' means. V is sets × d × columns."""
        narrow = V.astype(self.dtype)
        if self.Z is None:
            product = (self.squares @ narrow).astype(float)
        else:
            through = partial(_through_rows, np.hstack(list(narrow)), len(V))
            product = (
                reduce(np.add, self._map(through)).reshape(V.shape[1], len(V), -1).swapaxes(0, 1)
            )
        means = [
            (each.means.T * each.totals) @ (each.means @ v)
            for each, v in zip(self.sets, V, strict=True)
        ]
        return product - means

    def _map(self, function: partial) -> Iterable[Array]:
        if isinstance(self.Z, Rows):
            return self.Z.map("Solving", function, self.row_weights, self.folds)
        ends = np.cumsum([block.shape[0] for block in self.Z or ()])[:-1]
        by_row = (np.split(each, ends) for each in (self.row_weights, self.folds))
        return map(function, self.Z or (), *by_row)


def _weighed(
    units: Units,
    limits: Array,
    shape: tuple[int, int, int],
    dtype: np.dtype,
    squared: bool,
    X: Matrix,
    codes: Array,
    folds: Array,
) -> tuple:
    """A block's v, its sums by fold and class, and its rows √v·z by fold."""
    Z = units.apply(X)
    cells = folds * shape[1] + codes
    v = huber(squared_lengths(Z), limits[codes])
    size = shape[0] * shape[1]
    sums = dense(sparse.csr_array((v, (cells, np.arange(len(v)))), (size, len(v))) @ Z)
    by_fold = {}
    for fold in np.unique(folds) if squared else ():
        own = folds == fold
        by_fold[fold] = dense(Z[own], dtype)
        by_fold[fold] *= np.sqrt(v[own, None]).astype(dtype)
    return v, np.bincount(cells, v, size), sums, by_fold


def _added(
    shape: tuple[int, int, int], dtype: np.dtype, squared: bool, blocks: Iterable
) -> _FoldSums:
    """Each sum has room for one more set. Only the upper triangles of the squares are filled."""
    count, classes, d = shape
    weights = []
    totals = np.zeros((count + 1, classes))
    sums = np.zeros((count + 1, classes, d))
    squares = np.zeros((count + 1, d if squared else 0, d), dtype)
    syrk = get_blas_funcs("syrk", dtype=dtype)
    for v, more_totals, more_sums, by_fold in blocks:
        weights.append(v)
        totals[:-1] += more_totals.reshape(shape[:2])
        sums[:-1] += more_sums.reshape(shape)
        for fold, rows in by_fold.items():
            syrk(1, rows.T, 1, squares[fold].T, lower=True, overwrite_c=True)
    return _FoldSums(totals, sums, squares, weights)


def _without_each(sums: Array) -> Array:
    """In place: from the folds' own sums to the sets'."""
    np.sum(sums[:-1], axis=0, out=sums[-1])
    for own in sums[:-1]:
        np.subtract(sums[-1], own, out=own)
    return sums


def _narrowed(units: Units, dtype: np.dtype, X: Matrix) -> Matrix:
    return units.apply(X).astype(dtype, copy=False)


def _kept(Z: Rows) -> Rows | list[Matrix]:
    """The blocks themselves, if they fit easily, since each is needed dozens of times."""
    return list(Z.map("Reading", lambda block: block)) if 16 * Z.entries < memory.available() else Z


def _through_rows(V: Array, sets: int, Z: Matrix, weights: Array, folds: Array) -> Array:
    products = (Z @ V).reshape(len(folds), sets, -1) * weights[:, None, None]
    products[np.arange(len(folds)), folds] = 0
    return (products.reshape(len(folds), -1).T @ Z).T.astype(float)
