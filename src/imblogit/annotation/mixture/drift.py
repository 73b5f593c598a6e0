"""Whether a sample's logits still follow the left-out laws, at the sample's own shares."""

import numpy as np

from imblogit.annotation.mixture.laws import Laws
from imblogit.core.arrays import Array

# Fewer rows than this show a deviation to no better than a quarter.
_FEWEST_KNOWN = 10


def drift(logits: Array, shares: Array, laws: Laws) -> float:
    """How far the margins have moved, in deviations and beyond chance.

    Among the rows that a class wins, it compares their margin over the runner-up with that of the
    left-out rows, which are weighted to the `shares`.
    """
    left_out = laws.left_out
    weights = (shares / np.bincount(left_out.codes))[left_out.codes]
    known_winners, known_margins = _winners_and_margins(left_out.logits)
    new_winners, new_margins = _winners_and_margins(logits)
    total = 0.0
    for k in np.intersect1d(known_winners[weights > 0], new_winners):
        before = known_margins[known_winners == k]
        after = new_margins[new_winners == k]
        own_weights = weights[known_winners == k]
        own_weights = own_weights / own_weights.sum()
        effective_rows = 1 / np.sum(own_weights**2)
        mean = own_weights @ before
        spread = np.sqrt(own_weights @ (before - mean) ** 2)
        if effective_rows >= _FEWEST_KNOWN and spread:
            # Two standard errors of a difference of means. Left-out rows share their slope's noise,
            # which doubles their part.
            chance = 2 * np.sqrt(2 / effective_rows + 1 / len(after))
            total += len(after) * max(abs(after.mean() - mean) / spread - chance, 0)
    return total / len(logits)


def _winners_and_margins(scores: Array) -> tuple[Array, Array]:
    second, best = np.sort(scores)[:, -2:].T
    return scores.argmax(axis=1), best - second
