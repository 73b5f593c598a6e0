"""Rows that are not independent of others: copies and near-copies.

Left out alone, such a row is still in the fit, and its error is a training error. Rows can also
be alike by chance, so each test asks how likely that is. All of them work on a random projection.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.special import chdtrc

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import (
    block_rows,
    dense,
    evenly,
    fingerprints,
    small_blocks,
    squared_lengths,
)
from imblogit.core.rows import Rows
from imblogit.estimators.interpolations import distances_from, refuse_interpolations
from imblogit.estimators.robust import Units, length_limits

# A likeness less probable than this is no coincidence, even among thousands of rows.
_LOG_CHANCE = np.log(1e-6)
# The same for a row's having an equal among the others. Three continuous features pass it.
_LOG_EQUAL = np.log(1e-4)
# A random projection keeps straight lines straight, and distances to 1 / √(2·128), or 6%.
_SKETCH_FEATURES = 128
# Near-copies are closer than this, in squared distance, beside the nearest other row. Two
# measurements of one thing are, if their noise is under half of the deviation between things:
# (½)² / (1 + (½)²) is 0.2.
_NEAR = 0.2
# A tight cluster of more rows, or of more of its class, is a subtype. Both were chosen by hand.
_MOST_NEAR_COPIES = 50
_SUBTYPE_SHARE = 0.2
# The neighbours beyond a gap, which give the local dimension to a third of itself.
_BEYOND = 8
# A large class is searched in full only if some of this many rows have near-copies. They miss
# copies that are 2% of the class once in 50 times.
_PROBES = 200
# Fewer rows than this cannot show a gap to be unusual.
_FEWEST_FOR_GAPS = 4
# Rows this close, as a share of the usual distance, are the same but for single precision. On this
# many random axes, two other rows are next to never so close.
_SAME = 1e-6
_AXES = 4
# The chance that oversampling is taken for natural recurrence.
_UNEVEN = 1e-3


class Sketch(NamedTuple):
    """A few numbers for each row, which are all that the search needs."""

    # −log of the chance that another row has these very values.
    information: Array
    fingerprints: Array
    points: Array
    # Rows far out along one feature are in line with any other, and are not ordinary.
    ordinary: Array


def originals(Z: Matrix, surprise: Array, codes: Array) -> Array:
    """For each row, the first of its class of which it is a copy or near-copy; or else itself.

    Z and `surprise` are those of `robust.Units`. Interpolated rows raise an InputError.
    """
    limits = length_limits(squared_lengths(Z), codes)[codes]
    return checked_originals(Z, sketched(Z, surprise, limits), codes)


def checked_originals(Z: Matrix, sketch: Sketch, codes: Array) -> Array:
    """`originals_of`, once it is known that no rows of Z were interpolated."""
    _refuse_interpolations(Z, sketch, codes)
    return originals_of(sketch, codes)


def refuse_oversampled(X: Matrix, codes: Array) -> None:
    """For values that a fit does not see, such as counts before they are normalised."""
    units = Units.of(X)
    Z = units.apply(X)
    limits = length_limits(squared_lengths(Z), codes)[codes]
    _refuse_interpolations(Z, sketched(Z, units.surprise, limits), codes)


def _refuse_interpolations(Z: Matrix, sketch: Sketch, codes: Array) -> None:
    distinctive = _distinctive(sketch)
    _, first = np.unique(sketch.fingerprints[distinctive], return_index=True)
    distinct = distinctive[np.sort(first)]
    refuse_interpolations(Z, sketch.points, distinct[sketch.ordinary[distinct]], codes)


def _distinctive(sketch: Sketch) -> Array:
    """Rows of a few discrete values are often equal, or in line, by chance."""
    return np.flatnonzero(np.log(len(sketch.points)) - sketch.information < _LOG_EQUAL)


def sketched(Z: Matrix, surprise: Array, limits: Array) -> Sketch:
    """`limits` are those of Huber's weights, by row."""
    d = Z.shape[1]
    rng = np.random.default_rng(0)
    information = np.concatenate([(Z[part] != 0) @ surprise for part in small_blocks(Z)])
    points = Z @ rng.standard_normal((d, _SKETCH_FEATURES)) if d > _SKETCH_FEATURES else dense(Z)
    return Sketch(information, fingerprints(Z), points, squared_lengths(Z) < 2 * limits)


def originals_of(sketch: Sketch, codes: Array) -> Array:
    distinctive = _distinctive(sketch)
    first = np.arange(len(codes))
    for code in np.unique(codes[distinctive]):
        rows = distinctive[codes[distinctive] == code]
        own = sketch.fingerprints[rows]
        _, index, inverse = np.unique(own, return_index=True, return_inverse=True)
        distinct = rows[np.sort(index)]
        others = np.flatnonzero(codes != code)
        first[distinct] = distinct[_near_copies(sketch.points, distinct, others)]
        first[rows] = first[rows[index][inverse]]
    return first


def occurrences(original: Array, codes: Array) -> Array:
    """How often each distinct row counts. `codes` are the distinct rows' classes.

    Oversampling repeats a class's rows about equally, and adds nothing. Where some rows recur far
    more than that law of Poisson's allows, they are common, and will be among new rows too.
    """
    repeats = np.unique(original, return_counts=True)[1] - 1
    sizes = np.bincount(codes)
    means = np.bincount(codes, repeats) / sizes
    dispersions = np.bincount(codes, (repeats - means[codes]) ** 2) / np.maximum(means, 1e-9)
    recur = chdtrc(sizes - 1, dispersions) < _UNEVEN
    return 1 + repeats * recur[codes]


def count_repeated(new: Rows, known: Rows) -> int:
    """The new rows that are known rows, if they are twice as many as coincide among the known.

    Both are read once, in blocks. This holds 4 numbers for each row, and `originals` holds 128.
    """
    if new.shape[1] != known.shape[1]:
        return 0
    axes = np.random.default_rng(0).standard_normal((known.shape[1], _AXES))
    (known_points,) = known.each_row("Comparing", lambda X: [X @ axes])
    (new_points,) = new.each_row("Comparing", lambda X: [X @ axes])
    distances = np.linalg.norm(known_points - np.median(known_points, axis=0), axis=1)
    close = _SAME * np.median(distances)
    tree = KDTree(known_points)
    repeats: Array = tree.query(new_points)[0] <= close
    by_chance = np.mean(tree.query(known_points, 2)[0][:, 1] <= close)
    return int(repeats.sum()) if repeats.mean() > 2 * by_chance else 0


def _near_copies(all_points: Array, rows: Array, others: Array) -> Array:
    """For each of a class's `rows`, the position among them of the first in its tight cluster."""
    n = len(rows)
    most = int(np.clip(_SUBTYPE_SHARE * n - 1, 1, _MOST_NEAR_COPIES))
    # Other classes fill up a small one's neighbourhood.
    points = all_points[np.append(rows, others[evenly(len(others), _PROBES)])]
    if n < _FEWEST_FOR_GAPS or len(points) <= most + _BEYOND + 1:
        return np.arange(n)
    links = _links(points, evenly(n, _PROBES), most)
    if n > _PROBES and links.size:
        blocks = np.array_split(np.arange(n), n // block_rows(len(points)) + 1)
        links = np.hstack([_links(points, block, most) for block in blocks if len(block)])
    links = links[:, links[1] < n]
    graph = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), shape=(n, n))
    cluster = connected_components(graph, directed=False)[1]
    return np.unique(cluster, return_index=True)[1][cluster]


def _links(points: Array, probes: Array, most: int) -> Array:
    """The pairs (probe, neighbour) that a gap sets apart from the probe's other neighbours.

    Among scattered points in m dimensions, one neighbour is at r times the distance of the next
    with probability rᵐ. The estimator of Hill (1975) gives m from the neighbours beyond.
    """
    distances = distances_from(points, probes)
    nearest = np.argpartition(distances, most + _BEYOND, axis=1)[:, : most + _BEYOND + 1]
    logs = np.log(np.take_along_axis(distances, nearest, axis=1))
    order = np.argsort(logs, axis=1)
    logs = np.take_along_axis(logs, order, axis=1)
    nearest = np.take_along_axis(nearest, order, axis=1)

    gaps = logs[:, :most] - logs[:, 1 : most + 1]
    beyond = sliding_window_view(logs[:, 1:], _BEYOND + 1, axis=1)
    spacing = beyond[..., -1] - beyond[..., :-1].mean(axis=2)
    half_dimension = 1 / np.maximum(spacing, 2 / points.shape[1])
    apart = (gaps < np.log(_NEAR)) & (half_dimension * gaps < _LOG_CHANCE)
    # A gap sets apart every neighbour before it.
    probe, rank = np.nonzero(np.cumsum(apart[:, ::-1], axis=1)[:, ::-1])
    return np.stack([probes[probe], nearest[probe, rank]])
