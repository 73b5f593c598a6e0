"""What the training rows looked like: sums over them, and none of the rows themselves.

Within class k the features (d) have the means M_k and the covariance FᵀF + diag(D_k), where F
(r × d) holds a few factors that all classes share and D_k is what they leave of the variances.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from imblogit.core.arrays import Array, Matrix
from imblogit.solvers.classes import Classes
from imblogit.solvers.matrices import dense, evenly, leading_directions

# More factors than this, or from more rows, change the use of missing genes by next to nothing.
_FACTORS, _FACTOR_ROWS = 60, 5000
# A class's variances are mixed with this many rows' worth of all the classes'.
_POOLING_ROWS = 30
# Every variance gains this share of the median one, so that no silent feature counts for much.
_FLOOR = 0.1


@dataclass(frozen=True)
class Reference:
    counts: Array  # K
    means: Array  # K × d
    variances: Array  # K × d
    factors: Array  # r × d

    @classmethod
    def of(cls, X: Matrix, codes: Array, weights: Array, genes: bool) -> Self:
        """Only `genes` are in one unit, and can share a floor."""
        classes, counts = Classes(X, codes, weights), np.bincount(codes)
        scatter = (
            np.maximum(dense(classes.averaging @ X**2) - classes.means**2, 0) * counts[:, None]
        )
        pooled = scatter.sum(axis=0) / max(len(codes) - len(counts), 1)
        total = pooled + np.average(classes.offsets**2, axis=0, weights=counts)
        floor = _FLOOR * np.median(pooled) if genes else 0
        pooled = np.where(total > 0, pooled + 1e-3 * total, 0 if floor else np.inf)
        variances = (scatter + _POOLING_ROWS * pooled) / (counts - 1 + _POOLING_ROWS)[
            :, None
        ] + floor
        reference = cls(
            counts, classes.means, np.minimum(variances, 1e300), np.empty((0, X.shape[1]))
        )
        rows = evenly(len(codes), _FACTOR_ROWS)
        if not (rank := min(_FACTORS, len(rows) // 20, X.shape[1] // 4)):
            return reference
        # A rare class's ways of varying count for more than its share, but not for an equal one.
        say, deviations = weights[rows] / np.sqrt(counts[codes[rows]]), np.sqrt(reference.pooled())
        residuals = dense(X[rows])
        residuals -= classes.means[codes[rows]]
        residuals /= deviations
        residuals *= np.sqrt(say / say.sum())[:, None]
        s, V = leading_directions(residuals, rank + 1)
        # The first direction that is left out stands for noise.
        return replace(
            reference, factors=np.sqrt(s[:-1, None] ** 2 - s[-1] ** 2) * V[:-1] * deviations
        )

    def only(self, features: Array) -> Self:
        return type(self)(
            self.counts, *(a[:, features] for a in (self.means, self.variances, self.factors))
        )

    def pooled(self) -> Array:
        return self.counts / self.counts.sum() @ self.variances

    def unexplained(self, variances: Array) -> Array:
        """D: the factors are taken to explain the same share of a feature in every class."""
        return variances * np.maximum(1 - np.sum(self.factors**2, axis=0) / self.pooled(), 0.05)
