"""The rows that a fit holds in memory and tunes on: every rare row, and enough of the others."""

from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import squared_lengths
from imblogit.core.rows import Rows
from imblogit.estimators.copies import Sketch, checked_originals, originals_of, sketched
from imblogit.estimators.robust import Units, length_limits
from imblogit.rebalanced.candidates.total_scatter import TotalScatter

# Budgets of time. All the rows are held while exact leave-one-out takes a few seconds: up to this
# many rows, or up to this many values and this many scores.
_ROWS = 4000
_VALUES = 2e7
_SCORES = 2.5e5
# Beyond that, a class keeps this many rows, which show its error to 1.6 points at worst. Many
# classes share this many in all, but each keeps at least this few.
_ENOUGH = 1000
_IN_ALL = 10_000
_FEWEST = 10
# Copies that are this share of a class lower its left-out error by at most that share of itself.
# If the sample suggests more, and holds at least this many of them, the whole class is searched.
_MANY_COPIES = 0.05
_FEWEST_COPIES = 3


@dataclass(frozen=True)
class Sample:
    """X has the rows at the positions `held`, and Z the same in their `units`."""

    held: Array
    X: Matrix
    units: Units
    Z: Matrix
    _scatters: dict[float, TotalScatter] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, rows: Rows, codes: Array, folds: Array | None) -> Self:
        n, d = rows.shape
        count = codes.max() + 1
        most = max(min(_VALUES / d, _SCORES / count), _ROWS)
        # With few features, the margins gain from every row that there is room for.
        total = n if n <= most else most / 2
        held = thinned(codes, total, _least_per_class(_IN_ALL, count), folds)
        X = rows[held].load()
        units = Units.of(X)
        return cls(held, X, units, units.apply(X))

    def total_scatter(self, floor: float) -> TotalScatter:
        """Fits to other labels of these rows share it."""
        if floor not in self._scatters:
            self._scatters[floor] = TotalScatter.of(self.Z, self.units, floor)
        return self._scatters[floor]

    def originals(self, rows: Rows, codes: Array) -> Array:
        """`copies.originals` for all the rows. A few copies among very many rows may be missed."""
        own = codes[self.held]
        limits = length_limits(squared_lengths(self.Z), own)
        searched = self.held
        first = checked_originals(self.Z, sketched(self.Z, self.units.surprise, limits[own]), own)

        counts = np.bincount(codes)
        sampled = np.bincount(own)
        copies = np.bincount(own, first != np.arange(len(first)))
        # Both rows of a pair are in the sample with the square of its share.
        copy_share = copies / sampled**2 * counts
        suspect = (sampled < counts) & (copy_share > _MANY_COPIES) & (copies >= _FEWEST_COPIES)
        if suspect.any():
            searched = np.union1d(self.held, np.flatnonzero(suspect[codes]))
            sketching = partial(_sketched, self.units)
            parts = rows[searched].each_row("Seeking copies", sketching, limits[codes[searched]])
            first = originals_of(Sketch(*parts), codes[searched])

        original = np.arange(len(codes))
        original[searched] = searched[first]
        return original


def rows_to_calibrate_on(codes: Array, folds: Array | None) -> Array:
    """Scores are far smaller than rows, so twice as many of them are kept."""
    count = codes.max() + 1
    return thinned(codes, _SCORES / count, _least_per_class(2 * _IN_ALL, count), folds)


def thinned(codes: Array, total: float, least: int, folds: Array | None = None) -> Array:
    """About `total` of the rows, in order: all of the rare classes, and as many of each other one.

    That is never fewer than `least`, and a class keeps two rows in each of the `folds`. The choice
    is random, since files are often sorted.
    """
    counts = np.sort(np.bincount(codes))
    # What each class and the larger ones could have, if all the smaller ones were kept whole.
    room = (total - np.cumsum(counts) + counts) / np.arange(len(counts), 0, -1)
    most = max(room.max(), least)
    if most >= counts[-1]:
        return np.arange(len(codes))
    order = np.random.default_rng(0).permutation(len(codes))
    chosen = _places(codes[order]) < int(most)
    if folds is not None:
        chosen |= _places((folds * len(counts) + codes)[order]) < 2
    return np.sort(order[chosen])


def _least_per_class(in_all: int, classes: int) -> int:
    return int(np.clip(in_all // classes, _FEWEST, _ENOUGH))


def _places(kinds: Array) -> Array:
    """For each entry, how many of its kind come before it."""
    counts = np.bincount(kinds)
    return np.argsort(np.argsort(kinds, kind="stable")) - (np.cumsum(counts) - counts)[kinds]


def _sketched(units: Units, X: Matrix, limits: Array) -> Sketch:
    return sketched(units.apply(X), units.surprise, limits)
