"""How far from their classes the training rows lie, when each half is new data for the other."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from imblogit.annotation.mixture.neighbours import SIZE, Neighbourhoods, pool_size
from imblogit.annotation.reference import Reference
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, evenly, nonzero_counts

# A limit lies this far beyond the median, in multiples of the distance to the 97th percentile. So
# about 3% of familiar rows pass it with their neighbours, and next to none alone.
_PERCENTILE = 0.97
_SHARED_FENCE = 1
_OWN_FENCE = 3
# A cell is debris with fewer genes than this share of the training cells' first percentile.
# Chosen by hand.
_SHALLOW = 0.6


@dataclass(frozen=True)
class NoveltyLimits:
    """For a row's `own` squared residual, and for the part `shared` with its neighbours.

    Each limit is split over the features (d), so that it can be summed over those present. The
    neighbours were sought in a `pool` of this many rows.
    """

    own_limit: Array
    shared_limit: Array
    fewest_nonzero: Array
    pool: int

    @classmethod
    def of(
        cls, X: Matrix, codes: Array, weights: Array, likeliest: Array, halves: Array, genes: bool
    ) -> Self:
        d = X.shape[1]
        pool = min(int(np.bincount(halves).min()), pool_size(d))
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
            own.append(reference.squared_distances(X[new], labels))
            if len(new) >= SIZE:
                rows = dense(X[new])
                residuals = reference.whitened(rows - reference.means[labels], labels)
                neighbourhoods = Neighbourhoods.of(rows, reference)
                products = neighbourhoods.shared(residuals, labels, reference.counts[labels])
                shared.append(products.sum(axis=1))
                profiles.append(products.mean(axis=0))

        split = np.maximum(np.mean(profiles, axis=0), 0) + 1e-9 if profiles else np.ones(d)
        seen = (X != 0).mean(axis=0)
        fewest = _SHALLOW * np.quantile(nonzero_counts(X), 0.01) if genes else 0
        return cls(
            own_limit=np.full(d, _limit(own, _OWN_FENCE) / d),
            shared_limit=_limit(shared, _SHARED_FENCE) * split / split.sum(),
            fewest_nonzero=fewest * seen / seen.sum(),
            pool=pool,
        )


def _limit(values: list[Array], fence: float) -> float:
    if not values:
        return np.inf
    middle, high = np.quantile(np.concatenate(values), [0.5, _PERCENTILE])
    return middle + fence * (high - middle)
