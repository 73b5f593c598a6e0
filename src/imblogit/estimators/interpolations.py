"""Rows that were made from two others, as by SMOTE (Chawla et al. 2002) and its variants.

Such a row lies on the line between its sources. Rounding or a logarithm bends that line, but each
feature still lies between the sources' values. Data of few dimensions has such rows by chance, so
their share is compared with that in the other classes, and with that of decoys beside the rows.
"""

from typing import NamedTuple

import numpy as np

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.matrices import dense, evenly, squared_lengths

# So many rows of a class are tried, each with one source among its few nearest neighbours.
_PROBES = 50
_NEIGHBOURS = 3
_FEWEST_ROWS = 5
# 1 + the cosine of an angle that is straight but for the digits of a text file.
_STRAIGHT = 1e-5
# A row that was made and then rounded is within one of these: of that same 1 + cosine; and of how
# far it is outside its sources' box, over its distance from the nearer. The last is for counts that
# were cut to whole numbers and then normalised.
_TOLERANCES = np.array([[1e-3], [1e-3], [0.02]])
# A box shows nothing unless this many features are within this middle share of it. With 8,
# one set of plain noise in 400 is refused. A decoy needs half as many.
_FEWEST_FEATURES = 14
_WELL_INSIDE = 0.8
# The rest were chosen by hand. A decoy has this many times the tolerance, so that chance shows even
# among few. It lies half a neighbour's distance from its row, along the line between two others.
_LENIENCE = np.array([[10], [10], [5]])
# A class was oversampled if its share of such rows is this many times that of its decoys, or of a
# like class, plus a few probes, as a share and as a number.
_OVER_DECOYS = 2
_OVER_PEERS = 10
_FEW = 0.07
_FEWEST_MADE = 3
# Of frames along a curve, this share lie between their sources in the file too; of others a third.
_IN_ORDER = 0.8


class _Found(NamedTuple):
    """The shares of probes and decoys that are in line, and whether a measure beats the decoys."""

    in_line: float
    decoys_in_line: float
    beyond_decoys: bool


def refuse_interpolations(Z: Matrix, points: Array, rows: Array, codes: Array) -> None:
    """Among these distinct `rows` of Z, whose random projections are `points`."""
    counts = np.bincount(codes)
    members = {k: rows[codes[rows] == k] for k in range(len(counts))}
    found = {k: _probed(Z, points, own) for k, own in members.items() if len(own) >= _FEWEST_ROWS}
    for code, own in found.items():
        peers = [k for k in found if k != code and counts[k] >= counts[code] / 2]
        by_chance = min((found[k].in_line for k in peers), default=1)
        most_in_line = max(1 / _PROBES + _OVER_PEERS * by_chance, own.decoys_in_line)
        if own.beyond_decoys or own.in_line > most_in_line:
            raise InputError(
                "Some rows lie on the line between two others of their class, as after SMOTE or "
                "similar oversampling, so leaving them out would give far too low an error. Give "
                "the rows as they were before oversampling."
            )


def distances_from(points: Array, probes: Array) -> Array:
    """Probes × points: squared distances, which are infinite from a probe to itself."""
    return _distances(points[probes], points, probes)


def _distances(places: Array, points: Array, excluded: Array) -> Array:
    lengths = squared_lengths(places)[:, None]
    distances = (-2 * places) @ points.T
    distances += lengths
    distances += squared_lengths(points)
    np.maximum(distances, 1e-14 * lengths + 1e-300, out=distances)
    distances[np.arange(len(places)), excluded] = np.inf
    return distances


def _probed(Z: Matrix, all_points: Array, rows: Array) -> _Found:
    points = all_points[rows]
    points = (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-9)
    probes = evenly(len(rows), _PROBES)
    distances = distances_from(points, probes)
    ends, cosines = _straightest(points[probes], points, distances)
    # An acute angle was not bent from a straight one.
    if np.sum(cosines < 0) < 2:
        return _Found(0, 0, False)
    probed = dense(Z[rows[probes]])
    marks = _measures(cosines, probed, Z, rows[ends], _FEWEST_FEATURES) < _TOLERANCES
    is_in_order = (ends[0] < probes) != (ends[1] < probes)
    if marks.sum() < 2 or is_in_order[marks.any(axis=0)].mean() > _IN_ORDER:
        return _Found(0, 0, False)

    rng = np.random.default_rng(0)
    heads = rng.integers(len(rows), size=len(probes))
    tails = (heads + rng.integers(1, len(rows), size=len(probes))) % len(rows)
    directions = points[heads] - points[tails]
    reach = np.partition(distances, _NEIGHBOURS - 1, axis=1)[:, _NEIGHBOURS - 1]
    steps = np.sqrt(reach / np.maximum(squared_lengths(directions), reach))[:, None] / 2
    places = points[probes] + steps * directions
    ends, decoy_cosines = _straightest(places, points, _distances(places, points, probes))
    decoys = probed + steps * dense(Z[rows[heads]] - Z[rows[tails]])
    measures = _measures(decoy_cosines, decoys, Z, rows[ends], _FEWEST_FEATURES // 2)
    by_chance = np.mean(measures < _LENIENCE * _TOLERANCES, axis=1)
    # A few probes show the share by chance only roughly, so it gains a standard error.
    by_chance += np.sqrt(by_chance / len(probes))
    few = max(_FEW, _FEWEST_MADE / len(probes))
    is_beyond = marks.mean(axis=1) > few + _OVER_DECOYS * by_chance
    decoys_in_line = float(np.mean(1 + decoy_cosines < _LENIENCE[0] * _STRAIGHT))
    return _Found(_share(1 + cosines < _STRAIGHT), decoys_in_line, bool(is_beyond.any()))


def _straightest(places: Array, points: Array, distances: Array) -> tuple[Array, Array]:
    """For each place, the near point and the other that make the widest angle; and its cosine."""
    each = np.arange(len(places))
    ends = np.zeros((2, len(places)), int)
    best = np.full(len(places), np.inf)
    for near in np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS].T:
        towards = points[near] - places
        along = towards @ points.T - np.einsum("ij,ij->i", towards, places)[:, None]
        cosines = along / np.sqrt(distances * (squared_lengths(towards)[:, None] + 1e-30))
        cosines[np.isinf(distances)] = np.inf
        far = cosines.argmin(axis=1)
        is_wider = cosines[each, far] < best
        ends[:, is_wider] = near[is_wider], far[is_wider]
        best = np.minimum(best, cosines[each, far])
    return ends, best


def _measures(cosines: Array, X: Array, Z: Matrix, ends: Array, fewest: int) -> Array:
    """For each of the `_TOLERANCES`, by row of X."""
    first, second = (dense(Z[rows]) for rows in ends)
    outside = np.abs(X - np.clip(X, np.minimum(first, second), np.maximum(first, second)))
    nearer = np.minimum(np.abs(X - first).sum(axis=1), np.abs(X - second).sum(axis=1))
    # A value that equals a source's, as discrete ones do, is inside the box by chance.
    is_inside = np.abs(2 * X - first - second) < _WELL_INSIDE * np.abs(first - second)
    has_room = is_inside.sum(axis=1) >= fewest
    ratios = np.where(has_room, outside.sum(axis=1) / (nearer + 1e-300), np.inf)
    return np.array([1 + cosines, ratios, ratios])


def _share(marks: Array) -> float:
    """One row alone is no sign."""
    return float(marks.mean()) if marks.sum() > 1 else 0.0
