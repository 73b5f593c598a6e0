"""Each row's nearest neighbours within its own sample, where a shift changes nothing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from imblogit.annotation.reference import Reference
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import leading_directions

# A row and 15 others, as in scanpy's neighbourhood graph.
SIZE = 16
# Neighbours are sought on this many principal components. A k-d tree gains little over brute force
# with more.
_COMPONENTS = 10
# Neighbours are sought among at most this many rows, which hold at most this many values.
_MOST_ROWS = 2000
_MOST_VALUES = 1e7
# A class counts as half present if it wins this many neighbourhoods, a third of one's size.
_HALF_PRESENT = 5


def pool_size(features: int) -> int:
    return int(np.clip(_MOST_VALUES / features, 2 * SIZE, _MOST_ROWS))


@dataclass(frozen=True)
class Neighbourhoods:
    """Of a pool of rows, as `points` along the `axes`. `near` includes each row itself."""

    axes: Array
    points: KDTree
    near: Array

    @classmethod
    def of(cls, rows: Array, reference: Reference) -> Self:
        deviations = np.sqrt(reference.pooled())
        whitened = (rows - rows.mean(axis=0)) / deviations
        # The clip keeps fourth powers within single precision.
        _, directions = leading_directions(np.clip(whitened, -1e6, 1e6), _COMPONENTS)
        axes = (directions / deviations).T
        points = KDTree(rows @ axes)
        _, near = points.query(points.data, np.arange(min(SIZE, len(rows))) + 1)
        return cls(axes, points, near)

    @cached_property
    def graph(self) -> Matrix:
        return self._summing(np.ones(self.near.shape))

    def nearest(self, X: Matrix) -> Array:
        """The pool's row that is nearest to each row of X."""
        return self.points.query(X @ self.axes)[1]

    def mean(self, values: Array) -> Array:
        return self.graph @ values / self.near.shape[1]

    def shared(self, residuals: Array, labels: Array, mean_rows: Array) -> Array:
        """Rows × features: the mean of rᵢ·rⱼ over each neighbourhood's pairs, by feature.

        That estimates the square of their mean without the noise of single rows. Row i's residual
        is from a mean of `mean_rows`[i] rows. Two rows of one label share that mean's error, which
        is r² / (mean_rows + 1) on average, and is taken out.
        """
        size = self.near.shape[1]
        of_neighbours = labels[self.near]
        peers = np.sum(of_neighbours[:, :, None] == of_neighbours[:, None], axis=2) - 1
        by_chance = 1 + peers / (mean_rows[self.near] + 1)
        # Σ_{i ≠ j} rᵢ·rⱼ = (Σr)² − Σr²
        sums = self.graph @ residuals
        squares = self._summing(by_chance) @ residuals**2
        return (sums**2 - squares) / max(size * (size - 1), 1)

    def winners(self, log_odds: Array) -> Array:
        """The class with the highest mean in each neighbourhood."""
        return self.mean(log_odds).argmax(axis=1)

    def presence(self, log_odds: Array) -> Array:
        """From 0 to 1, by class. Scattered calls of a class win no neighbourhood."""
        won = np.bincount(self.winners(log_odds), minlength=log_odds.shape[1])
        return won / (won + _HALF_PRESENT)

    def separation(self, log_odds: Array) -> Array:
        """Classes × classes: 1 if two classes' rows are never neighbours, and 0 if freely mixed.

        A cluster that a boundary merely cuts in two is mixed.
        """
        members = np.eye(log_odds.shape[1])[log_odds.argmax(axis=1)]
        links = members.T @ (self.graph @ members - members)
        crossing = links / np.maximum(links + links.diagonal()[:, None], 1)
        separation = np.maximum(1 - crossing - crossing.T, 0)
        np.fill_diagonal(separation, 0)
        return separation

    def _summing(self, weights: Array) -> Matrix:
        """The matrix that gives each row the weighted sum over its neighbourhood."""
        n, size = self.near.shape
        entries = weights.astype(np.float32).ravel(), self.near.ravel(), size * np.arange(n + 1)
        return sparse.csr_array(entries, shape=(n, n))
