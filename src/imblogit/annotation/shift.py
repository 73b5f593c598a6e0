"""A shift of new rows' scores (n × K) as a whole: its size, and its removal."""

import numpy as np
from scipy.special import softmax

from imblogit.core.arrays import Array
from imblogit.core.matrices import evenly

# Expectation-maximisation settles well within this many rounds.
_ROUNDS = 30
# Another protocol's depth shrinks or stretches the scores by less than this factor.
_MOST_GAIN = 2
# This many rows show a shift to a hundredth of a deviation.
MOST_ROWS = 50_000
# Fewer rows than this show a deviation to no better than a quarter.
_FEWEST_KNOWN = 10
# Added to each share, so that a class that one round loses can come back in the next.
_SMALLEST_SHARE = 1e-4


def drift(known: Array, weights: Array, new: Array) -> float:
    """How far new rows' scores (n × K) have moved, in deviations and beyond chance.

    Among the rows that a class wins, it compares their margin over the runner-up with that of the
    `known` left-out scores, which have these weights.
    """
    known_winners, known_margins = _winners_and_margins(known)
    new_winners, new_margins = _winners_and_margins(new)
    total = 0.0
    for k in np.intersect1d(known_winners, new_winners):
        before = known_margins[known_winners == k]
        after = new_margins[new_winners == k]
        own_weights = weights[known_winners == k]
        mean = np.average(before, weights=own_weights)
        spread = np.sqrt(np.average((before - mean) ** 2, weights=own_weights))
        if len(before) >= _FEWEST_KNOWN and spread:
            # Two standard errors of a difference of means.
            chance = 2 * np.sqrt(1 / len(before) + 1 / len(after))
            total += len(after) * max(abs(after.mean() - mean) / spread - chance, 0)
    return total / len(new)


def without_shift(known: Array, codes: Array, shares: Array, new: Array) -> Array:
    """(new − b) / g, for the likeliest b and g if new rows of class k have the scores g·m_k + b.

    m_k and the noise are those of the `known` left-out scores, of classes with these `shares`. The
    new classes' shares are free, so that a different make-up is not mistaken for a shift.
    """
    known = known - known.mean(axis=1, keepdims=True)
    new = new - new.mean(axis=1, keepdims=True)
    means = np.array([known[codes == k].mean(axis=0) for k in range(len(shares))])
    residuals = known - means[codes]
    weights = (shares / np.bincount(codes))[codes]
    values, vectors = np.linalg.eigh(residuals.T * weights @ residuals)
    varying = values > 1e-9 * values[-1]
    whitening = vectors[:, varying] / np.sqrt(values[varying])

    sample = new[evenly(len(new), MOST_ROWS)]
    b, g = _shift_and_gain(sample @ whitening, means @ whitening, shares)
    return (new - b @ np.linalg.pinv(whitening)) / g


def _winners_and_margins(scores: Array) -> tuple[Array, Array]:
    second, best = np.sort(scores)[:, -2:].T
    return scores.argmax(axis=1), best - second


def _shift_and_gain(z: Array, m: Array, shares: Array) -> tuple[Array, float]:
    """Expectation-maximisation for the mixture of N(g·m_k + b, I), from these `shares`."""
    b = np.zeros(z.shape[1])
    g = 1.0
    squares = np.sum(m**2, axis=1)
    for _ in range(_ROUNDS):
        log_likelihoods = g * (z - b) @ m.T - g**2 * squares / 2
        p = softmax(log_likelihoods + np.log(shares + _SMALLEST_SHARE), axis=1)
        shares = p.mean(axis=0)
        centre = shares @ m
        covariance = np.vdot(z - z.mean(axis=0), p @ m) / len(z)
        variance = shares @ squares - centre @ centre
        # The 1s keep g at 1 where the rows are nearly all of one class.
        g = float(np.clip((covariance + 1) / (variance + 1), 1 / _MOST_GAIN, _MOST_GAIN))
        b = z.mean(axis=0) - g * centre
    return b, g
