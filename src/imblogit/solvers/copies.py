"""Rows that are not independent of others: copies, near-copies and interpolations.

Left out alone, such a row is still in the fit, and its error is a training error. Rows can also
be alike by chance, so each test asks how likely that is.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.solvers.matrices import dense, evenly, row_blocks, squared_lengths
from imblogit.solvers.robust import length_limits

# A likeness less probable than this is no coincidence.
_LOG_CHANCE = np.log(1e-6)
# The same for a row's having an equal among the others. Three continuous features pass it.
_LOG_EQUAL = np.log(1e-4)
# A random projection keeps straight lines straight, and distances to about 6%.
_SKETCH_FEATURES = 128
# Near-copies are closer than this, in squared distance, beside the nearest other row. Two
# measurements of one thing are, if their noise is under half of the deviation between things.
_NEAR = 0.2
_MOST_NEAR_COPIES = 50
# A tight cluster that holds more of its class than this is a subtype.
_SUBTYPE_SHARE = 0.2
# The neighbours beyond a gap, from which the local dimension is estimated.
_BEYOND = 8
# A large class is searched in full only if some of this many rows have near-copies.
_PROBES = 200
# 1 + the cosine of an angle that is straight but for the rounding of a text file.
_STRAIGHT = 1e-5


class Traces(NamedTuple):
    """A few numbers for each row, which are all that the search needs."""

    information: Array
    prints: Array
    sketch: Array
    ordinary: Array


def originals(Z: Matrix, surprise: Array, codes: Array) -> Array:
    """For each row, the first of its class of which it is a copy or near-copy; or else itself.

    Z and `surprise` are those of `robust.Units`. Interpolated rows raise an InputError.
    """
    return originals_of(traces(Z, surprise, length_limits(squared_lengths(Z), codes)[codes]), codes)


def traces(Z: Matrix, surprise: Array, limits: Array) -> Traces:
    """`limits` are those of Huber's weights, by row."""
    rng, d = np.random.default_rng(0), Z.shape[1]
    information = np.concatenate([(Z[part] != 0) @ surprise for part in row_blocks(Z)])
    # Unlike a BLAS product, this sum is rounded alike in every row.
    key = rng.standard_normal(d)
    prints = (
        Z @ key
        if sparse.issparse(Z)
        else np.concatenate([(Z[part] * key).sum(axis=1) for part in row_blocks(Z)])
    )
    sketch = Z @ rng.standard_normal((d, _SKETCH_FEATURES)) if d > _SKETCH_FEATURES else dense(Z)
    # Rows far out along one feature are in line with any other.
    return Traces(information, prints, sketch, squared_lengths(Z) < 2 * limits)


def originals_of(found: Traces, codes: Array) -> Array:
    (information, prints, sketch, ordinary), n = found, len(codes)
    # Rows of a few discrete values are often equal, or in line, by chance.
    distinctive = np.flatnonzero(np.log(n) - information < _LOG_EQUAL)
    first, between = np.arange(n), {}
    for code in np.unique(codes[distinctive]):
        rows = distinctive[codes[distinctive] == code]
        _, index, inverse = np.unique(prints[rows], return_index=True, return_inverse=True)
        distinct = rows[np.sort(index)]
        if len(near := distinct[ordinary[distinct]]) >= 5:
            between[code] = _share_between(sketch[near])
        first[distinct] = distinct[_near_copies(sketch, distinct, np.flatnonzero(codes != code))]
        first[rows] = first[rows[index][inverse]]
    # Data that lies along curves has such rows by chance, and as many in any class of like size.
    counts = np.bincount(codes)
    for code, share in between.items():
        peers = [s for k, s in between.items() if k != code and counts[k] >= counts[code] / 2]
        if share > 0.02 + 10 * min(peers, default=1):
            raise InputError(
                "Some rows lie on the line between two others of their class, as after SMOTE or "
                "similar oversampling, so leaving them out would give far too low an error. Give "
                "the rows as they were before oversampling."
            )
    return first


def _squared_distances(A: Array, B: Array) -> Array:
    lengths, distances = np.einsum("ij,ij->i", A, A)[:, None], (-2 * A) @ B.T
    distances += lengths
    distances += np.einsum("ij,ij->i", B, B)
    return np.maximum(distances, 1e-14 * lengths + 1e-300, out=distances)


def _near_copies(sketch: Array, rows: Array, others: Array) -> Array:
    """For each of a class's `rows`, the position among them of the first in its tight cluster."""
    most = int(np.clip(_SUBTYPE_SHARE * len(rows) - 1, 1, _MOST_NEAR_COPIES))
    # Other classes fill up a small one's neighbourhood.
    points = sketch[np.append(rows, others[evenly(len(others), _PROBES)])]
    positions = np.arange(len(rows))
    if len(rows) < 4 or len(points) <= most + _BEYOND + 1:
        return positions
    links = _links(points, evenly(len(rows), _PROBES), most)
    if len(rows) > _PROBES and links.size:
        blocks = np.array_split(positions, len(rows) * len(points) // 2**22 + 1)
        links = np.hstack([_links(points, block, most) for block in blocks])
    links = links[:, links[1] < len(rows)]
    graph = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), shape=(len(rows),) * 2)
    cluster = connected_components(graph, directed=False)[1]
    return np.unique(cluster, return_index=True)[1][cluster]


def _links(points: Array, probes: Array, most: int) -> Array:
    """The pairs (probe, neighbour) that a gap sets apart from the probe's other neighbours.

    Among scattered points in m dimensions, one neighbour is at r times the distance of the next
    with probability rᵐ. Hill's estimator gives m from the neighbours beyond.
    """
    distances = _squared_distances(points[probes], points)
    distances[np.arange(len(probes)), probes] = np.inf
    nearest = np.argpartition(distances, most + _BEYOND, axis=1)[:, : most + _BEYOND + 1]
    logs = np.log(np.take_along_axis(distances, nearest, axis=1))
    order = np.argsort(logs, axis=1)
    logs, nearest = (np.take_along_axis(each, order, axis=1) for each in (logs, nearest))
    gaps = logs[:, :most] - logs[:, 1 : most + 1]
    beyond = np.lib.stride_tricks.sliding_window_view(logs[:, 1:], _BEYOND + 1, axis=1)
    spacing = beyond[..., -1] - beyond[..., :-1].mean(axis=2)
    half_dimension = 1 / np.maximum(spacing, 2 / points.shape[1])
    apart = (gaps < np.log(_NEAR)) & (half_dimension * gaps < _LOG_CHANCE)
    probe, rank = np.nonzero(np.cumsum(apart[:, ::-1], axis=1)[:, ::-1])
    return np.stack([probes[probe], nearest[probe, rank]])


def _share_between(points: Array) -> float:
    """Of some rows, the share that lie between one of their nearest neighbours and another row."""
    points = (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-9)
    probes, neighbours = evenly(len(points), _PROBES // 4), 3
    distances = _squared_distances(points[probes], points)
    distances[np.arange(len(probes)), probes] = np.inf
    nearest = np.argpartition(distances, neighbours, axis=1)[:, :neighbours]
    straight = np.zeros(len(probes), bool)
    for neighbour in nearest.T:
        towards = points[neighbour] - points[probes]
        along = towards @ points.T - np.einsum("ij,ij->i", towards, points[probes])[:, None]
        lengths = np.einsum("ij,ij->i", towards, towards)[:, None] + 1e-300
        straight |= (along / np.sqrt(distances) / np.sqrt(lengths)).min(axis=1) < _STRAIGHT - 1
    return straight.mean() if straight.sum() > 1 else 0.0
