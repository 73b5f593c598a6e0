"""The rows that a fit holds in memory and tunes on: every rare row, and enough of the others."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from imblogit.core.arrays import Array, Matrix
from imblogit.core.rows import Rows
from imblogit.solvers.copies import Traces, originals_of, traces
from imblogit.solvers.matrices import squared_lengths
from imblogit.solvers.robust import Units, length_limits

# All the rows are held while exact leave-one-out takes a few seconds: up to this many, or up to
# this many values and this many scores.
_ROWS, _VALUES, _SCORES = 4000, 2e7, 2.5e5
# Beyond that, a class needs about this many rows to rank the candidates, and all have this many.
_ENOUGH, _IN_ALL, _FEWEST = 1000, 10_000, 10
# A class is searched for copies in full if its sample suggests that they are this share of it.
_MANY_COPIES = 0.05


@dataclass(frozen=True)
class Sample:
    """X has the rows at the positions `held`, and Z the same in their `units`."""

    held: Array
    X: Matrix
    units: Units
    Z: Matrix

    @classmethod
    def of(cls, rows: Rows, codes: Array, folds: Array | None) -> Self:
        (n, d), count = rows.shape, codes.max() + 1
        most = max(min(_VALUES / d, _SCORES / count), _ROWS)
        least = int(np.clip(_IN_ALL // count, _FEWEST, _ENOUGH))
        # With few features, the margins gain from every row that there is room for.
        total = n if n <= most else most / 2
        held = thinned(codes, total, least, folds)
        units = Units.of(X := rows[held].load())
        return cls(held, X, units, units.apply(X))

    def originals(self, rows: Rows, codes: Array) -> Array:
        """`copies.originals` for all the rows. A few copies among very many rows may be missed."""
        own = codes[self.held]
        limits = length_limits(squared_lengths(self.Z), own)
        found = traces(self.Z, self.units.surprise, limits[own])
        searched, first = self.held, originals_of(found, own)
        counts, sampled = np.bincount(codes), np.bincount(own)
        copies = np.bincount(own, first != np.arange(len(first)))
        # Both rows of a pair are in the sample with the square of its share.
        many = (sampled < counts) & (copies / sampled**2 * counts > _MANY_COPIES) & (copies > 2)
        if many.any():
            searched = np.union1d(self.held, np.flatnonzero(many[codes]))
            tracing = partial(_traces, self.units), limits[codes[searched]]
            found = Traces(*rows[searched].each_row("Seeking copies", *tracing))
            first = originals_of(found, codes[searched])
        original = np.arange(len(codes))
        original[searched] = searched[first]
        return original


def scored(codes: Array, folds: Array | None) -> Array:
    """The rows whose scores set the thresholds and probabilities."""
    count = codes.max() + 1
    return thinned(
        codes, _SCORES / count, int(np.clip(2 * _IN_ALL // count, _FEWEST, _ENOUGH)), folds
    )


def thinned(codes: Array, total: float, least: int, folds: Array | None = None) -> Array:
    """About `total` of the rows, in order: all of the rare classes, and as many of each other one.

    That is never fewer than `least`, and a class keeps two rows in each of the `folds`. The choice
    is random, since files are often sorted.
    """
    counts = np.sort(np.bincount(codes))
    room = (total - np.cumsum(counts) + counts) / np.arange(len(counts), 0, -1)
    if (most := max(room.max(), least)) >= counts[-1]:
        return np.arange(len(codes))
    order = np.random.default_rng(0).permutation(len(codes))
    chosen = _places(codes[order]) < int(most)
    if folds is not None:
        chosen |= _places((folds * len(counts) + codes)[order]) < 2
    return np.sort(order[chosen])


def _places(kinds: Array) -> Array:
    """For each entry, how many of its kind come before it."""
    counts = np.bincount(kinds)
    return np.argsort(np.argsort(kinds, kind="stable")) - (np.cumsum(counts) - counts)[kinds]


def _traces(units: Units, X: Matrix, limits: Array) -> Traces:
    return traces(units.apply(X), units.surprise, limits)
