"""Means and variances of held-out scores, by pair of classes, with and without each row.

A row's lead over class l is its own class's score less the score of l. Leading axes, such as the
candidates', are kept throughout.
"""

from dataclasses import dataclass

import numpy as np

from imblogit.core.arrays import Array

# Scores are pulled in to this many median absolute deviations, or 4 Gaussian deviations.
_FENCE = 6


@dataclass(frozen=True)
class Pairs:
    """For a class against each rival: the `gap` between their mean scores, and each side's sum of
    squares about its mean and its degrees of freedom."""

    gap: Array
    squares: Array
    freedom: Array
    rival_squares: Array
    rival_freedom: Array

    def pooled(self) -> Array:
        return (self.squares + self.rival_squares) / (self.freedom + self.rival_freedom)


class Leads:
    """Of scores (… × rows × classes), after `tamed`."""

    def __init__(self, scores: Array, codes: Array) -> None:
        self.codes, self.counts = codes, np.bincount(codes)
        leads = scores[..., np.arange(len(codes)), codes, None] - scores
        self.means = _class_sums(leads, codes, len(self.counts)) / self.counts[:, None]
        leads -= self.means[..., codes, :]
        self.residuals, self.squares = leads, _class_sums(leads**2, codes, len(self.counts))

    def midpoints(self) -> Array:
        """The offsets to the scores that put each boundary midway between two classes."""
        return (self.means.mT - self.means).mean(axis=-1) / 2

    def pairs(self) -> Pairs:
        """… × classes × rivals."""
        freedom = self.counts - 1
        gap = self.means + self.means.mT
        return Pairs(gap, self.squares, freedom[:, None], self.squares.mT, freedom)

    def pairs_without(self, out: Array) -> Pairs:
        """`pairs`, from the rows that are not `out`."""
        gone, codes, count = self.residuals[..., out, :], self.codes[out], len(self.counts)
        left = self.counts - np.bincount(codes, minlength=count)
        sums, squares = (_class_sums(each, codes, count) for each in (gone, gone**2))
        means = self.means - sums / left[:, None]
        squares = np.maximum(self.squares - squares - sums**2 / left[:, None], 0)
        return Pairs(means + means.mT, squares, left[:, None] - 1, squares.mT, left - 1)

    def pairs_without_each_row(self, *, refitted: bool) -> Pairs:
        """… × rows × rivals: the pairs of the row's class, from the other rows.

        A gap is a sum over pairs of rows, one in the slope and one scored by it. If the slope is
        taken as `refitted`, a row therefore leaves the gap twice: once in each part.
        """
        own, size = (..., self.codes, slice(None)), self.counts[self.codes, None]
        whole = self.pairs()
        gap = whole.gap[own] - (1 + refitted) * self.residuals / (size - 1)
        squares = np.maximum(whole.squares[own] - self.residuals**2 * size / (size - 1), 0)
        return Pairs(gap, squares, size - 2, whole.rival_squares[own], whole.rival_freedom)


def tamed(scores: Array, codes: Array) -> Array:
    """Centred scores, with each class's outliers pulled in, though not past another class."""
    scores = scores - scores.mean(axis=-1, keepdims=True)
    members = _members(codes, codes.max() + 1)
    medians = [np.median(scores[..., own, :], axis=-2, keepdims=True) for own in members]
    between = np.ptp(medians, axis=0)
    for own, median in zip(members, medians, strict=True):
        deviations = scores[..., own, :] - median
        fence = np.maximum(_FENCE * np.median(np.abs(deviations), axis=-2, keepdims=True), between)
        scores[..., own, :] = median + np.clip(deviations, -fence, fence)
    return scores


def _members(codes: Array, count: int) -> list[Array]:
    ends = np.cumsum(np.bincount(codes, minlength=count))[:-1]
    return np.split(np.argsort(codes, kind="stable"), ends)


def _class_sums(values: Array, codes: Array, count: int) -> Array:
    return np.stack([values[..., own, :].sum(axis=-2) for own in _members(codes, count)], axis=-2)
