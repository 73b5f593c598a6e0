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

from imblogit.core.arrays import Array, Matrix
from imblogit.diagnosis.reference import Reference
from imblogit.solvers.matrices import (
    dense,
    evenly,
    leading_directions,
    squared_lengths,
    values_of,
    with_values,
)

_NEIGHBOURS = 15
# Neighbours are sought among at most this many rows, on this many principal components.
_POOL, _COMPONENTS = 2000, 10
# A limit lies this far beyond the median, in multiples of the distance to the 97th percentile. So
# at most about 3% of familiar rows are flagged with their neighbours, and next to none alone.
_SHARED_FENCE, _OWN_FENCE = 1, 3
# A cell is shallow with fewer genes than this share of the training cells' first percentile.
_SHALLOW = 0.6


@dataclass(frozen=True)
class Familiarity:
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
        own, shared, profiles = (list[Array]() for _ in range(3))
        pool = min(int(np.bincount(halves).min()), _POOL)
        for half in (0, 1):
            known = np.flatnonzero(halves != half)
            classes, positions = np.unique(codes[known], return_inverse=True)
            new = np.flatnonzero((halves == half) & np.isin(likeliest, classes))
            new = new[evenly(len(new), pool)]
            reference = Reference.of(X[known], positions, weights[known], genes)
            rows, labels = dense(X[new]), np.searchsorted(classes, likeliest[new])
            own.append(_own(X[new], labels, reference))
            if len(new) > _NEIGHBOURS:
                together, profile = _shared(rows, labels, reference, _components(rows, reference))
                shared, profiles = [*shared, together], [*profiles, profile]
        d, seen = X.shape[1], (X != 0).mean(axis=0)
        split = np.maximum(np.mean(profiles, axis=0), 0) + 1e-9 if profiles else np.ones(d)
        fewest = _SHALLOW * np.quantile((X != 0).sum(axis=1), 0.01) * genes
        return cls(
            np.full(d, _limit(own, _OWN_FENCE) / d),
            _limit(shared, _SHARED_FENCE) * split / split.sum(),
            fewest * seen / seen.sum(),
            pool,
        )

    def lookout(
        self, X: Matrix, likeliest: Array, reference: Reference, present: Array
    ) -> "Lookout":
        """For new data with only the `present` features, of which X is a sample."""
        # A sum over fewer features strays further from its mean.
        reference, slack = reference.only(present), (len(present) / present.sum()) ** 0.25
        limits = slack * self.own_limit[present].sum(), self.fewest_nonzero[present].sum() / slack
        # Wild rows would make their neighbours look wild too.
        ordinary = np.flatnonzero(~(alone := Lookout(reference, *limits))(X, likeliest))
        if min(len(ordinary), self.pool) <= _NEIGHBOURS:
            return alone
        pool = np.sort(np.random.default_rng(0).permutation(ordinary)[: self.pool])
        axes = _components(rows := dense(X[pool]), reference)
        odd = _shared(rows, likeliest[pool], reference, axes)[0] > self.shared_limit[present].sum()
        return replace(alone, pool=(axes, KDTree(rows @ axes), odd))


@dataclass(frozen=True)
class Lookout:
    """A row is flagged by itself, or if the nearest in the `pool` is with its neighbours."""

    reference: Reference
    own_limit: float
    fewest_nonzero: float
    # The axes, the pool's rows along them, and which of those are flagged.
    pool: tuple[Array, KDTree, Array] | None = None

    def __call__(self, X: Matrix, likeliest: Array) -> Array:
        nonzero = with_values(X, values_of(X) != 0) @ np.ones(X.shape[1])
        flagged = ~(_own(X, likeliest, self.reference) <= self.own_limit)
        flagged |= nonzero < self.fewest_nonzero
        if self.pool:
            axes, tree, odd = self.pool
            flagged[~flagged] = odd[tree.query((X @ axes)[~flagged])[1]]
        return flagged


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
    return (leading_directions(np.clip(whitened, -1e6, 1e6), _COMPONENTS)[1] / deviations).T


def _shared(rows: Array, labels: Array, reference: Reference, axes: Array) -> tuple[Array, Array]:
    """For each row, the mean of rᵢ·rⱼ around it; and each feature's part in the mean of those."""
    size, points, r = _NEIGHBOURS + 1, rows @ axes, _residuals(rows, labels, reference)
    # Along a factor the training rows vary together too, so less of it counts.
    _, s, V = np.linalg.svd(reference.factors / np.sqrt(reference.pooled()), full_matrices=False)
    r -= (r @ V.T * (1 - (1 + s**2) ** -0.5)) @ V
    near = KDTree(points).query(points, size)[1]
    starts = size * np.arange(len(rows) + 1)
    # Two rows of one class share the error of its mean, which is ‖r‖² / (count + 1) on average.
    peers = np.sum(labels[near][:, :, None] == labels[near][:, None], axis=2) - 1
    summing, expected = (
        sparse.csr_array((np.ravel(weights), near.ravel(), starts), shape=(len(rows),) * 2)
        for weights in (np.ones(near.shape), 1 + peers / (reference.counts[labels[near]] + 1))
    )
    products = ((summing @ r) ** 2 - expected @ r**2) / (size * _NEIGHBOURS)
    return products.sum(axis=1), products.mean(axis=0)


def _limit(values: list[Array], fence: float) -> float:
    if not values:
        return np.inf
    middle, high = np.quantile(np.concatenate(values), [0.5, 0.97])
    return middle + fence * (high - middle)
