"""A shift of new rows' scores (n × K) as a whole: its size, and its removal."""

import numpy as np
from scipy.special import softmax

from imblogit.core.arrays import Array
from imblogit.solvers.matrices import evenly

# Expectation-maximisation settles well within this many rounds.
_ROUNDS = 30
# Another protocol's depth shrinks or stretches the scores by less than this factor.
_MOST_GAIN = 2
# This many rows show a shift to a hundredth of a deviation.
MOST_ROWS = 50_000


def drift(known: Array, weights: Array, new: Array) -> float:
    """How far new rows' scores (n × K) have moved, in deviations and beyond chance.

    Among the rows that a class wins, it compares their lead over the runner-up with that of the
    `known` left-out scores, which have these weights.
    """
    (old_class, old_lead), (new_class, new_lead) = (
        (scores.argmax(axis=1), np.diff(np.sort(scores)[:, -2:]).ravel()) for scores in (known, new)
    )
    total = 0.0
    for k in np.intersect1d(old_class, new_class):
        old, w, now = old_lead[old_class == k], weights[old_class == k], new_lead[new_class == k]
        mean = np.average(old, weights=w)
        if len(old) >= 10 and (spread := np.sqrt(np.average((old - mean) ** 2, weights=w))):
            chance = 2 * np.sqrt(1 / len(old) + 1 / len(now))
            total += len(now) * max(abs(now.mean() - mean) / spread - chance, 0)
    return total / len(new)


def without_shift(known: Array, codes: Array, shares: Array, new: Array) -> Array:
    """(new − b) / g, for the likeliest b and g if new rows of class k have the scores g·m_k + b.

    m_k and the noise are those of the `known` left-out scores, of classes with these `shares`. The
    new classes' shares are free, so that a different make-up is not mistaken for a shift.
    """
    known, new = (scores - scores.mean(axis=1, keepdims=True) for scores in (known, new))
    means = np.array([known[codes == k].mean(axis=0) for k in range(len(shares))])
    residuals, weights = known - means[codes], (shares / np.bincount(codes))[codes]
    values, vectors = np.linalg.eigh(residuals.T * weights @ residuals)
    varying = values > 1e-9 * values[-1]
    whitening = vectors[:, varying] / np.sqrt(values[varying])
    z, m = new[evenly(len(new), MOST_ROWS)] @ whitening, means @ whitening
    n, b, g = len(z), np.zeros(z.shape[1]), 1.0
    for _ in range(_ROUNDS):
        squares = np.sum(m**2, axis=1)
        p = softmax(g * (z - b) @ m.T - g**2 * squares / 2 + np.log(shares + 1e-4), axis=1)
        shares = p.mean(axis=0)
        centre = shares @ m
        # The 1s keep g at 1 where the rows are nearly all of one class.
        g = (np.vdot(z - z.mean(axis=0), p @ m) / n + 1) / (shares @ squares - centre @ centre + 1)
        g = float(np.clip(g, 1 / _MOST_GAIN, _MOST_GAIN))
        b = z.mean(axis=0) - g * centre
    return (new - b @ np.linalg.pinv(whitening)) / g
