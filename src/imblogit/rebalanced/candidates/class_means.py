"""A weighted training set, and what a family of candidate classifiers makes of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense


@dataclass(frozen=True)
class Path:
    """Candidates whose score for class k is ⟨x − centre, slope_k⟩, about the mean of all rows.

    They have no intercepts. About that centre, the noise in a rare class's mean moves no score on
    average, so a fit that lacks one row is not biased against that row's class.
    """

    slopes: Array  # candidates × classes × features
    left_out: Array | None  # candidates × rows × classes: the scores of the fit without the row


class Means:
    """The classes' total weights and `means` (K × d); `offsets` are those less the `centre`."""

    def __init__(self, totals: Array, means: Array) -> None:
        self.totals = totals
        self.means = means
        self.centre = totals @ means / totals.sum()
        self.offsets = means - self.centre

    def scores(self, X: Matrix, slopes: Array) -> Array:
        """Candidates × rows × classes."""
        return products(X, slopes) - (slopes @ self.centre)[:, None]


class Classes(Means):
    """Rows X (n × d) with class `codes` and `weights`."""

    def __init__(self, X: Matrix, codes: Array, weights: Array) -> None:
        self.X = X
        self.codes = codes
        self.weights = weights
        totals = np.bincount(codes, weights)
        self.averaging = sparse.csr_array((weights / totals[codes], (codes, np.arange(len(codes)))))
        super().__init__(totals, dense(self.averaging @ X))

    def take(self, rows: Array) -> Self:
        return type(self)(self.X[rows], self.codes[rows], self.weights[rows])

    def stretch(self) -> Array:
        """Without a row, the centre is this many times as far from it."""
        return self.totals.sum() / (self.totals.sum() - self.weights)


def products(X: Matrix, slopes: Array) -> Array:
    """Every candidate's products with the rows of X, in one pass over X."""
    stacked = slopes.reshape(-1, slopes.shape[-1]) @ X.T
    return stacked.reshape(*slopes.shape[:2], -1).swapaxes(1, 2)
