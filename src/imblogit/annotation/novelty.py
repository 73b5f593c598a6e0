"""Which new rows are unlike every class.

A row's residual r is its distance from the mean of its likeliest class, in that class's deviations.
One row's r is mostly noise, but the rows of an unseen type share a part of theirs. So each row is
also judged with its nearest neighbours in the new data, by the mean of rᵢ·rⱼ over their pairs.
The limits come from treating each half of the training rows as new data for the other half.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from imblogit.annotation.reference import Reference
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import (
    dense,
    evenly,
    leading_directions,
    squared_lengths,
    values_of,
    with_values,
)

# As in scanpy's neighbourhood graph.
_NEIGHBOURS = 15
# Neighbours are sought among at most this many rows, on this many principal components. A k-d tree
# gains little over brute force with more components.
_POOL = 2000
_COMPONENTS = 10
# A limit lies this far beyond the median, in multiples of the distance to the 97th percentile. So
# at most about 3% of familiar rows are flagged with their neighbours, and next to none alone.
_PERCENTILE = 0.97
_SHARED_FENCE = 1
_OWN_FENCE = 3
# A cell is shallow with fewer genes than this share of the training cells' first percentile.
# Chosen by hand.
_SHALLOW = 0.6


@dataclass(frozen=True)
class _Pool:
    """Some new rows, as points along the `axes`, and which are `flagged` with their neighbours."""

    axes: Array
    points: KDTree
    flagged: Array


@dataclass(frozen=True)
class NoveltyDetector:
    """A row is flagged by itself, or if the nearest in the `pool` is with its neighbours."""

    reference: Reference
    own_limit: float
    fewest_nonzero: float
    pool: _Pool | None = None

    def __call__(self, X: Matrix, likeliest: Array) -> Array:
        nonzero = with_values(X, values_of(X) != 0) @ np.ones(X.shape[1])
        # Written so that a distance that overflows to NaN is flagged.
        flagged = ~(_own(X, likeliest, self.reference) <= self.own_limit)
        flagged |= nonzero < self.fewest_nonzero
        if self.pool:
            _, nearest = self.pool.points.query((X @ self.pool.axes)[~flagged])
            flagged[~flagged] = self.pool.flagged[nearest]
        return flagged


@dataclass(frozen=True)
class NoveltyLimits:
    """Each limit is split over the features (d), so that it can be summed over those present."""

    own_limit: Array
    shared_limit: Array
    fewest_nonzero: Array
    # Neighbours are closer in a larger pool, so new data gets none larger than the limits had.
    pool: int

    @classmethod
    def of(
        cls, X: Matrix, codes: Array, weights: Array, likeliest: Array, halves: Array, genes: bool
    ) -> Self:
        pool = min(int(np.bincount(halves).min()), _POOL)
        own = []
        shared = []
        profiles = []
        for half in (0, 1):
            known = np.flatnonzero(halves != half)
            classes, positions = np.unique(codes[known], return_inverse=True)
            reference = Reference.of(X[known], positions, weights[known], genes)
            new = np.flatnonzero((halves == half) & np.isin(likeliest, classes))
            new = new[evenly(len(new), pool)]
            labels = np.searchsorted(classes, likeliest[new])
            own.append(_own(X[new], labels, reference))
            if len(new) > _NEIGHBOURS:
                rows = dense(X[new])
                products = _shared(rows, labels, reference, _components(rows, reference))
                shared.append(products.sum(axis=1))
                profiles.append(products.mean(axis=0))

        d = X.shape[1]
        split = np.maximum(np.mean(profiles, axis=0), 0) + 1e-9 if profiles else np.ones(d)
        seen = (X != 0).mean(axis=0)
        fewest = _SHALLOW * np.quantile((X != 0).sum(axis=1), 0.01) if genes else 0
        return cls(
            own_limit=np.full(d, _limit(own, _OWN_FENCE) / d),
            shared_limit=_limit(shared, _SHARED_FENCE) * split / split.sum(),
            fewest_nonzero=fewest * seen / seen.sum(),
            pool=pool,
        )

    def detector(
        self, X: Matrix, likeliest: Array, reference: Reference, present: Array
    ) -> NoveltyDetector:
        """For new data with only the `present` features, of which X is a sample."""
        reference = reference.only(present)
        # A sum over fewer features strays further from its mean.
        slack = (len(present) / present.sum()) ** 0.25
        alone = NoveltyDetector(
            reference,
            own_limit=slack * self.own_limit[present].sum(),
            fewest_nonzero=self.fewest_nonzero[present].sum() / slack,
        )
        # Wild rows would make their neighbours look wild too.
        ordinary = np.flatnonzero(~alone(X, likeliest))
        if min(len(ordinary), self.pool) <= _NEIGHBOURS:
            return alone
        pool = np.sort(np.random.default_rng(0).permutation(ordinary)[: self.pool])
        rows = dense(X[pool])
        axes = _components(rows, reference)
        shared = _shared(rows, likeliest[pool], reference, axes).sum(axis=1)
        flagged = shared > self.shared_limit[present].sum()
        return replace(alone, pool=_Pool(axes, KDTree(rows @ axes), flagged))


def _residuals(rows: Array, labels: Array, reference: Reference) -> Array:
    return (rows - reference.means[labels]) / np.sqrt(reference.variances[labels])


def _own(X: Matrix, labels: Array, reference: Reference) -> Array:
    """‖r‖², less the part that is the error of the class's mean."""
    if not sparse.issparse(X):
        squares = squared_lengths(_residuals(X, labels, reference))
    else:
        # (x − m)² = m² + x·(x − 2m), so the zeros need no visit.
        means, variances = reference.means, reference.variances
        at = np.repeat(labels * X.shape[1], np.diff(X.indptr)) + X.indices
        terms = X.data * (X.data - 2 * means.ravel()[at]) / variances.ravel()[at]
        squares = with_values(X, terms) @ np.ones(X.shape[1])
        squares += np.sum(means**2 / variances, axis=1)[labels]
    return squares / (1 + 1 / reference.counts[labels])


def _components(rows: Array, reference: Reference) -> Array:
    deviations = np.sqrt(reference.pooled())
    whitened = (rows - rows.mean(axis=0)) / deviations
    # The clip keeps fourth powers within single precision.
    _, directions = leading_directions(np.clip(whitened, -1e6, 1e6), _COMPONENTS)
    return (directions / deviations).T


def _shared(rows: Array, labels: Array, reference: Reference, axes: Array) -> Array:
    """Rows × features: each feature's part in the mean of rᵢ·rⱼ around each row."""
    r = _residuals(rows, labels, reference)
    # Along a factor the training rows vary together too, so less of it counts.
    _, s, V = np.linalg.svd(reference.factors / np.sqrt(reference.pooled()), full_matrices=False)
    r -= (r @ V.T * (1 - (1 + s**2) ** -0.5)) @ V

    points = rows @ axes
    _, near = KDTree(points).query(points, _NEIGHBOURS + 1)
    # Two rows of one class share the error of its mean, which is ‖r‖² / (count + 1) on average.
    peers = np.sum(labels[near][:, :, None] == labels[near][:, None], axis=2) - 1
    by_chance = 1 + peers / (reference.counts[labels[near]] + 1)
    # Σ_{i ≠ j} rᵢ·rⱼ = (Σr)² − Σr²
    sums = _neighbourhoods(near, np.ones(near.shape)) @ r
    squares = _neighbourhoods(near, by_chance) @ r**2
    return (sums**2 - squares) / ((_NEIGHBOURS + 1) * _NEIGHBOURS)


def _neighbourhoods(near: Array, weights: Array) -> Matrix:
    """The matrix that gives each row the weighted sum over those `near` it."""
    n, size = near.shape
    return sparse.csr_array((weights.ravel(), near.ravel(), size * np.arange(n + 1)), shape=(n, n))


def _limit(values: list[Array], fence: float) -> float:
    if not values:
        return np.inf
    middle, high = np.quantile(np.concatenate(values), [0.5, _PERCENTILE])
    return middle + fence * (high - middle)
