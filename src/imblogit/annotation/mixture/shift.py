"""A sample's shift: its size among the features, and what it does to each boundary.

The size is the mean residual's squared length, over a row's. It leaves out the directions between
the class means, so neither other shares nor wrong calls can pass for a shift.

One cluster cannot show a shift of the logits, since "class A, moved" and "class B" look the same.
Two separate clusters show that of the boundary between them. With e_k the change of class k's mean
logits, the margin of k over l is corrected by

    Δ_kl = trust_kl · [(e_k + e_l)_k − (e_k + e_l)_l] / 2

where the trust, from 0 to 1, is the product of both classes' presence, their separation, and the
evidence of the size. A row with the balanced probabilities p then gets the logits z − Δp, which
moves the boundary between any two classes by their own Δ.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from imblogit.annotation.mixture.pool import Pool, product_deviation
from imblogit.core.arrays import Array
from imblogit.core.matrices import squared_lengths

# A shift of this size is trusted by half. One between two animals of a study is about as large,
# and one between studies five to twenty times larger.
_HALF_TRUSTED = 0.02
# The power of the separation in a sample of one class. It falls to 0 as all the classes show, since
# a boundary then hardly cuts one cluster in two. Chosen by hand.
_STRICTNESS = 3
# Calls and corrections settle within this many rounds.
_ROUNDS = 3
# Only what exceeds this many standard errors counts as a shift.
_CHANCE = 3


@dataclass(frozen=True)
class Shift:
    size: float
    corrections: Array | None = None

    @classmethod
    def fit(cls, size: float, pool: Pool, familiar: Array) -> Self:
        """Rows that are not `familiar` have no say."""
        if not size:
            return cls(size)
        neighbourhoods = pool.neighbourhoods
        expected = pool.laws.left_out.class_means()
        prior = np.log(pool.laws.linear.prevalence)
        evidence = size / (size + _HALF_TRUSTED)
        shift = cls(size)
        for _ in range(_ROUNDS):
            log_odds = shift.removed(pool.logits) + prior
            # By its own logits alone a row would never lie beyond its boundary, as some must.
            calls = np.argmax(log_odds + neighbourhoods.mean(log_odds), axis=1)
            members = np.eye(len(prior))[calls] * familiar[:, None]
            counts = members.sum(axis=0)
            changes = members.T @ pool.logits / np.maximum(counts, 1)[:, None] - expected
            of_margins = changes.diagonal()[:, None] - changes
            presence = np.minimum(neighbourhoods.presence(log_odds), pool.presence)
            presence = np.minimum(presence, counts / (counts + 1))
            strictness = _STRICTNESS * (1 - presence.mean())
            separation = neighbourhoods.separation(log_odds) ** strictness
            trust = evidence * np.outer(presence, presence) * separation
            shift = cls(size, trust * (of_margins - of_margins.T) / 2)
        return shift

    def removed(self, logits: Array) -> Array:
        if self.corrections is None:
            return logits
        return logits - softmax(logits, axis=1) @ self.corrections.T


def shift_size(pool: Pool, familiar: Array) -> float:
    """Among the `familiar` rows; 0 unless it is beyond chance."""
    reference = pool.laws.reference
    rows = pool.rows[familiar]
    calls = pool.calls[familiar]
    n = len(rows)
    if n < 2:
        return 0.0
    deviations = np.sqrt(reference.pooled())
    means = reference.means / deviations
    between_classes = np.linalg.qr((means[1:] - means[0]).T).Q
    residuals = rows / deviations - means[calls]
    residuals -= residuals @ between_classes @ between_classes.T
    lengths = squared_lengths(residuals)
    # With no more features than classes, no direction is left.
    if len(between_classes) < len(means) or not 0 < lengths.sum() < np.inf:
        return 0.0

    shares = np.bincount(calls, minlength=len(means)) / n
    of_means = np.sum(shares**2 / (reference.counts + 1))
    pair_product = (np.sum(residuals.sum(axis=0) ** 2) - lengths.sum()) / (n * (n - 1))
    excess = pair_product - of_means * lengths.mean()
    error = np.sqrt(2) * product_deviation(residuals) * (1 / n + of_means)
    return max(excess - _CHANCE * error, 0) / lengths.mean()
