"""The groups that a pool's unfamiliar rows form, and what marks each."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from imblogit.annotation.mixture.neighbours import SIZE
from imblogit.annotation.mixture.pool import Pool
from imblogit.core.arrays import Array

# One line has room for this many names.
_LISTED = 8


@dataclass(frozen=True)
class Cluster:
    """Rows of the pool, the class that they are most like, and the features that mark them."""

    members: Array
    nearest_class: int
    markers: Array


def clusters(pool: Pool, flagged: Array) -> list[Cluster]:
    """Flagged rows that are linked as neighbours, if they fill most of a neighbourhood."""
    rows = np.flatnonzero(flagged)
    _, components = connected_components(pool.neighbourhoods.graph[rows][:, rows], directed=False)
    sizes = np.bincount(components)
    largest_first = np.argsort(-sizes, kind="stable")[: np.sum(sizes > SIZE / 2)]
    return [_cluster(pool, rows[components == each], flagged) for each in largest_first]


def _cluster(pool: Pool, members: Array, flagged: Array) -> Cluster:
    """A marker is higher than in the nearest class, and than in the sample's familiar rows."""
    reference = pool.laws.reference
    nearest = np.bincount(pool.calls[members]).argmax()
    usual = reference.means[nearest]
    if not flagged.all():
        usual = np.maximum(usual, ~flagged @ pool.rows / np.sum(~flagged))
    rows = pool.rows[members]
    effects = (rows.mean(axis=0) - usual) / np.sqrt(rows.var(axis=0) + reference.pooled())
    best = np.argsort(-effects, kind="stable")[:_LISTED]
    return Cluster(members, int(nearest), best[effects[best] > 0])
