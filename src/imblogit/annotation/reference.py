"""The reference statistics: sums over the training rows, and none of the rows themselves.

Within class k the features (d) have the means M_k and the covariance FᵀF + diag(D_k), where F
(r × d) holds a few factors that all classes share and D_k is what they leave of the variances.
F is that of probabilistic principal components (Tipping and Bishop 1999).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import (
    dense,
    evenly,
    leading_directions,
    small_blocks,
    squared_lengths,
    with_values,
)
from imblogit.rebalanced.candidates.class_means import Classes

# More factors than this, or from more rows, change the use of missing genes by next to nothing.
_MOST_FACTORS = 60
_FACTOR_ROWS = 5000
# The other constants keep small samples from overfitting, and were chosen by hand.
_ROWS_PER_FACTOR = 20
_FEATURES_PER_FACTOR = 4
# A class's variances are mixed with this many rows' worth of all the classes'.
_POOLING_ROWS = 30
# Every gene's variance gains this share of the median one, so that no silent gene counts for much.
_FLOOR = 0.1
# A feature that is constant within each class gets this share of its total variance.
_SHARE_OF_TOTAL = 1e-3
# A smaller variance than this share of the squared mean is what rounding leaves of a constant.
_ROUNDING = 1e-13
# The factors leave at least this share of a feature's variance unexplained.
_LEAST_UNEXPLAINED = 0.05


@dataclass(frozen=True)
class Reference:
    counts: Array  # K
    means: Array  # K × d
    variances: Array  # K × d
    factors: Array  # r × d

    @classmethod
    def of(cls, X: Matrix, codes: Array, weights: Array, genes: bool) -> Self:
        """Only `genes` are in one unit, and can share a floor."""
        diagonal = cls.diagonal(X, codes, weights, genes)
        return replace(diagonal, factors=_factors(X, codes, weights, diagonal))

    @classmethod
    def diagonal(cls, X: Matrix, codes: Array, weights: Array, genes: bool) -> Self:
        """With no factors."""
        classes = Classes(X, codes, weights)
        variances = _variances(X, classes, np.bincount(codes), genes)
        return cls(np.bincount(codes), classes.means, variances, np.empty((0, X.shape[1])))

    def only(self, features: Array) -> Self:
        return replace(
            self,
            means=self.means[:, features],
            variances=self.variances[:, features],
            factors=self.factors[:, features],
        )

    def pooled(self) -> Array:
        return self.counts / self.counts.sum() @ self.variances

    def unexplained(self, variances: Array) -> Array:
        """D: the factors are taken to explain the same share of a feature in every class."""
        explained = np.sum(self.factors**2, axis=0) / self.pooled()
        return variances * np.maximum(1 - explained, _LEAST_UNEXPLAINED)

    def squared_distances(self, X: Matrix, labels: Array) -> Array:
        """From each row to its class's mean, in that class's deviations, less the mean's error."""
        means, variances = self.means, self.variances
        if not sparse.issparse(X):
            squares = squared_lengths((X - means[labels]) / np.sqrt(variances)[labels])
        else:
            # (x − m)² = m² + x·(x − 2m), so the zeros need no visit.
            at = np.repeat(labels * X.shape[1], np.diff(X.indptr)) + X.indices
            terms = X.data * (X.data - 2 * means.ravel()[at]) / variances.ravel()[at]
            squares = with_values(X, terms) @ np.ones(X.shape[1])
            squares += np.sum(means**2 / variances, axis=1)[labels]
        return squares / (1 + 1 / self.counts[labels])

    def excess_scatter(self, X: Array, labels: Array) -> float:
        """The z-score by which rows scatter more about their classes than the training rows did.

        A feature counts by the share of its variance that lies between the classes, so this shows
        features that have changed their meaning, although each has kept its own law.
        """
        centre = np.average(self.means, axis=0, weights=self.counts)
        between = np.average((self.means - centre) ** 2, axis=0, weights=self.counts)
        squares = (X - self.means[labels]) ** 2 / self.variances[labels]
        scatter = np.average(squares, axis=1, weights=between / (between + self.pooled()) + 1e-300)
        error = scatter.std() * np.sqrt(1 / len(X) + 1 / self.counts.sum())
        return (scatter.mean() - 1) / error if error else 0.0

    def whitened(self, residuals: Array, labels: Array) -> Array:
        """In their classes' deviations, and shrunk along the factors, in single precision."""
        # The clip keeps sums of squares within range.
        r = np.clip(residuals / np.sqrt(self.variances)[labels], -1e9, 1e9).astype(np.float32)
        shrinkage, directions = self._along_factors
        r -= (r @ directions.T * shrinkage) @ directions
        return r

    @cached_property
    def _along_factors(self) -> tuple[Array, Array]:
        _, s, V = np.linalg.svd(self.factors / np.sqrt(self.pooled()), full_matrices=False)
        return (1 - (1 + s**2) ** -0.5).astype(np.float32), V.astype(np.float32)


def _variances(X: Matrix, classes: Classes, counts: Array, genes: bool) -> Array:
    averaging = sparse.csc_array(classes.averaging)
    mean_squares = sum(dense(averaging[:, part] @ X[part] ** 2) for part in small_blocks(X))
    scatter = np.maximum(mean_squares - classes.means**2, 0) * counts[:, None]
    pooled = scatter.sum(axis=0) / max(counts.sum() - len(counts), 1)
    total = pooled + np.average(classes.offsets**2, axis=0, weights=counts)
    varies = total > _ROUNDING * classes.centre**2
    floor = 0.0
    if genes:
        # Among few or shallow cells, most genes may be silent.
        floor = _FLOOR * (np.median(pooled) or pooled.mean() or 1)
    # Without a floor, a constant feature gets so large a variance that it counts for nothing.
    pooled = np.where(varies, pooled + _SHARE_OF_TOTAL * total, 0 if floor else np.inf)
    freedom = counts - 1 + _POOLING_ROWS
    variances = (scatter + _POOLING_ROWS * pooled) / freedom[:, None] + floor
    return np.minimum(variances, 1e300)


def _factors(X: Matrix, codes: Array, weights: Array, diagonal: Reference) -> Array:
    rows = evenly(len(codes), _FACTOR_ROWS)
    rank = min(_MOST_FACTORS, len(rows) // _ROWS_PER_FACTOR, X.shape[1] // _FEATURES_PER_FACTOR)
    if not rank:
        return diagonal.factors
    # A rare class's ways of varying count for more than its share, but not for an equal one.
    weights = weights[rows] / np.sqrt(diagonal.counts[codes[rows]])
    deviations = np.sqrt(diagonal.pooled())
    residuals = np.empty((len(rows), X.shape[1]), np.float32)
    for part in small_blocks(residuals):
        own = rows[part]
        scaled = (dense(X[own]) - diagonal.means[codes[own]]) / deviations
        residuals[part] = scaled * np.sqrt(weights[part] / weights.sum())[:, None]
    s, V = leading_directions(residuals, rank + 1)
    # The first direction that is left out stands for noise.
    return np.sqrt(s[:-1, None] ** 2 - s[-1] ** 2) * V[:-1] * deviations
