"""Means and variances of left-out margins, by pair of classes, with and without each row.

A row's margin over class l is its own class's score less the score of l. Leading axes, such as the
candidates', are kept throughout.
"""

from dataclasses import dataclass

import numpy as np

from imblogit.core.arrays import Array

# Scores are winsorised at this many median absolute deviations, which is 4 Gaussian deviations.
_FENCE = 6


@dataclass(frozen=True)
class Pairs:
    """A class against each rival.

    `gap` is the distance between their mean scores. Each side has its sum of `squares` about its
    mean, and its degrees of `freedom`.
    """

    gap: Array
    squares: Array
    freedom: Array
    rival_squares: Array
    rival_freedom: Array

    def pooled(self) -> Array:
        """The pooled variance."""
        return (self.squares + self.rival_squares) / (self.freedom + self.rival_freedom)


class MarginMoments:
    """Of scores (… × rows × classes), which should be `winsorised` first."""

    def __init__(self, scores: Array, codes: Array) -> None:
        self.codes = codes
        self.counts = np.bincount(codes)
        margins = scores[..., np.arange(len(codes)), codes, None] - scores
        self.means = _class_sums(margins, codes, len(self.counts)) / self.counts[:, None]
        margins -= self.means[..., codes, :]
        self.residuals = margins
        self.squares = _class_sums(margins**2, codes, len(self.counts))

    def midpoints(self) -> Array:
        """The offsets to the scores that put each boundary midway between two classes."""
        return (self.means.mT - self.means).mean(axis=-1) / 2

    def pairs(self) -> Pairs:
        """… × classes × rivals."""
        return _pairs(self.means, self.squares, self.counts)

    def pairs_without(self, left_out: Array) -> Pairs:
        """`pairs`, from the rows that the mask `left_out` does not mark."""
        count = len(self.counts)
        codes = self.codes[left_out]
        residuals = self.residuals[..., left_out, :]
        remaining = self.counts - np.bincount(codes, minlength=count)
        sums = _class_sums(residuals, codes, count)
        squares = self.squares - _class_sums(residuals**2, codes, count)
        means = self.means - sums / remaining[:, None]
        about_new_means = np.maximum(squares - sums**2 / remaining[:, None], 0)
        return _pairs(means, about_new_means, remaining)

    def pairs_without_each_row(self, *, refitted: bool) -> Pairs:
        """… × rows × rivals: the pairs of the row's class, from the other rows.

        A gap is a sum over pairs of rows, one in the slope and one scored by it. If the slope is
        taken as `refitted`, a row therefore leaves the gap twice: once in each part.
        """
        own = (..., self.codes, slice(None))
        size = self.counts[self.codes, None]
        pairs = self.pairs()
        times = 2 if refitted else 1
        gap = pairs.gap[own] - times * self.residuals / (size - 1)
        squares = np.maximum(pairs.squares[own] - self.residuals**2 * size / (size - 1), 0)
        return Pairs(gap, squares, size - 2, pairs.rival_squares[own], pairs.rival_freedom)


def winsorised(scores: Array, codes: Array) -> Array:
    """Centred scores, with each class's outliers pulled in, though not past another class."""
    scores = scores - scores.mean(axis=-1, keepdims=True)
    members = _members(codes, codes.max() + 1)
    medians = [np.median(scores[..., own, :], axis=-2, keepdims=True) for own in members]
    between_classes = np.ptp(medians, axis=0)
    for own, median in zip(members, medians, strict=True):
        deviations = scores[..., own, :] - median
        typical = np.median(np.abs(deviations), axis=-2, keepdims=True)
        fence = np.maximum(_FENCE * typical, between_classes)
        scores[..., own, :] = median + np.clip(deviations, -fence, fence)
    return scores


def _pairs(means: Array, squares: Array, counts: Array) -> Pairs:
    freedom = counts - 1
    return Pairs(means + means.mT, squares, freedom[:, None], squares.mT, freedom)


def _members(codes: Array, count: int) -> list[Array]:
    ends = np.cumsum(np.bincount(codes, minlength=count))[:-1]
    return np.split(np.argsort(codes, kind="stable"), ends)


def _class_sums(values: Array, codes: Array, count: int) -> Array:
    return np.stack([values[..., own, :].sum(axis=-2) for own in _members(codes, count)], axis=-2)
