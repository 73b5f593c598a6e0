"""Units, weights and scales that no single row, cell or seldom-seen feature can decide."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.matrices import (
    column_range,
    dense,
    evenly,
    rows_of,
    small_blocks,
    squared_lengths,
)

# Quantiles from this many rows are good to a few percent.
_SAMPLE_ROWS = 500
# Up to a tenth of a feature's values may be wild without changing its spread.
_SPREAD_QUANTILE = 0.9
# A value further out than this many spreads says no more, and its square would swamp the rest.
_FURTHEST = 1e8
# A row has full weight up to 3 times the upper quartile of the squared lengths, plus one value of
# 4 Gaussian deviations, which is 6 squared spreads. Few Gaussian rows go beyond, in any dimension.
_LENGTH_RATIO = 3
_LENGTH_SLACK = 6
# A feature is given the variance of this many more rows like those that it has, so one row can
# change its scale by 5% at most.
_STEADYING_ROWS = 10


@dataclass(frozen=True)
class Units:
    """Each feature's `median`, and its `spread`: how far the values that differ from it go.

    A constant feature has an infinite spread. `surprise` is −log of the chance that a row has one
    given value other than the median.
    """

    median: Array
    spread: Array
    surprise: Array

    @classmethod
    def of(cls, X: Matrix) -> Self:
        n, d = X.shape
        sample = rows_of(X, evenly(n, _SAMPLE_ROWS))
        median, spread = np.zeros((2, d))
        surprise = np.full(d, np.log(sample.shape[0]))
        seen = np.unique(sample.indices) if sparse.issparse(X) else np.arange(d)
        columns = sample.T.tocsr() if sparse.issparse(X) else sample.T
        for part in np.array_split(seen, len(seen) // 1024 + 1):
            median[part], spread[part], surprise[part] = _summary(dense(columns[part]))
        unseen = np.flatnonzero(spread == 0)
        if unseen.size:
            low, high = column_range(X[:, unseen] if sparse.issparse(X) else X)
            spread[unseen] = high - low if sparse.issparse(X) else (high - low)[unseen]
        return cls(median, np.where(spread > 1e-13 * np.abs(median), spread, np.inf), surprise)

    @property
    def any_vary(self) -> bool:
        return bool(np.isfinite(self.spread).any())

    def apply(self, X: Matrix) -> Matrix:
        """(X − median) / spread. A column with a median is half full, so X stays sparse."""
        if sparse.issparse(X):
            ones = sparse.csr_array(np.ones((X.shape[0], 1)))
            X = X - ones @ sparse.csr_array(self.median[None]) if self.median.any() else X.copy()
            X.sum_duplicates()
            values = X.data
            spread = self.spread[X.indices]
        else:
            values = X = X - self.median
            spread = self.spread
        with np.errstate(over="ignore"):
            np.clip(np.divide(values, spread, out=values), -_FURTHEST, _FURTHEST, out=values)
        return X

    def undone(self, z: Array) -> Array:
        return self.median + z * np.where(np.isfinite(self.spread), self.spread, 0)


def _summary(values: Array) -> tuple[Array, Array, Array]:
    """`Units`' three numbers for each row of `values`."""
    values, n = np.sort(values), values.shape[1]
    median = values[:, (n - 1) // 2]
    deviations = np.sort(np.abs(values - median[:, None]))
    differing = np.count_nonzero(deviations, axis=1)
    rank = n - differing + (_SPREAD_QUANTILE * (differing - 1)).astype(int)
    spread = deviations[np.arange(len(values)), np.minimum(rank, n - 1)]
    kinds = np.count_nonzero(np.diff(values), axis=1)
    return median, spread, np.log(n * np.maximum(kinds, 1) / np.maximum(differing, 1))


def row_weights(Z: Matrix, codes: Array | None = None) -> Array:
    """Huber's weights, for rows in `Units`."""
    lengths = squared_lengths(Z)
    codes = np.zeros(Z.shape[0], int) if codes is None else codes
    return huber(lengths, length_limits(lengths, codes)[codes])


def huber(lengths: Array, limits: Array) -> Array:
    return limits / np.maximum(lengths, limits)


def length_limits(lengths: Array, codes: Array) -> Array:
    """By class, since one that lies far out as a whole has a limit of its own."""
    limit = _LENGTH_RATIO * np.quantile(lengths, 0.75, method="lower") + _LENGTH_SLACK
    medians = [np.median(lengths[codes == k]) for k in range(codes.max() + 1)]
    if len(medians) == 1:
        return np.array([limit])
    return np.maximum(limit, _LENGTH_RATIO * np.array(medians))


def feature_scales(Z: Matrix, spread: Array, floors: Array) -> Array:
    """For each floor, 1 / √(variance + floor × the median variance in the data's own units).

    No label is used. Each row of the result gives the features a total variance of 1.
    """
    weights = row_weights(Z)
    second, fourth = np.zeros((2, Z.shape[1]))
    for part in small_blocks(Z):
        squares = Z[part] ** 2
        second += weights[part] @ squares
        fourth += weights[part] ** 2 @ squares**2
    variances = second / weights.sum() - (weights @ Z / weights.sum()) ** 2
    varying = variances > 0
    if not varying.any():
        raise InputError("No feature varies, so there is nothing to learn from.")
    variances = variances[varying]
    logs = np.log(spread[varying])
    units = np.exp(2 * np.clip(logs - np.median(logs), -100, 100))
    one_row = fourth[varying] / second[varying] / weights.sum()
    added = floors[:, None] * np.median(variances * units) / units
    inverse = 1 / (variances + np.maximum(added, _STEADYING_ROWS * one_row))
    scales = np.zeros((len(floors), len(varying)))
    scales[:, varying] = np.sqrt(inverse / (inverse @ variances)[:, None])
    return scales
