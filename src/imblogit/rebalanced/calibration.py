"""Probabilities from left-out scores (n × K), by penalised maximum likelihood with L-BFGS.

    P(k | scores) ∝ share_k · (softmax(gain·scores + offsets)_k + floor_k)

This is temperature scaling with an offset for each class, after Platt (1999). The softmax is right
for Gaussian scores. The floor stands for rows whose scores say nothing, as in a heavy tail, and
bounds the odds that any score can give.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from imblogit.core.arrays import Array
from imblogit.rebalanced.moments import MarginMoments, winsorised
from imblogit.solvers.cholesky import lapack_threads

# Deviations of the Gaussian prior, about what Gaussian scores would give. They were chosen by hand,
# and matter only with a few dozen rows, where a class can be perfectly separated by chance.
_LOG_GAIN_DEVIATION = 0.5
_OFFSET_DEVIATION = 2.0
_LOG_FLOOR_DEVIATION = 3.0
# The prior's floor, in rows: so small that only the data can make it matter.
_FLOOR_ROWS = 0.01
# For the prior's gain, a pair's gap counts as at least this many deviations and at most this many.
_LEAST_GAP = 0.1
_MOST_GAP = 100
# A trial step of the optimiser may be wild, and exp of this is still finite.
_LARGEST_EXPONENT = 100


def probabilities(logits: Array, floors: Array, shares: Array) -> Array:
    odds = shares * (softmax(logits, axis=-1) + floors)
    return odds / odds.sum(axis=-1, keepdims=True)


def calibrate(scores: Array, codes: Array) -> tuple[float, Array, Array]:
    """The likeliest gain, offsets and floors, for scores (rows × classes).

    The unknowns are changes from the prior's centre: one of the log gain, one of each offset, and
    those of the log floors. More than two classes share one floor, so that it changes no decision.
    """
    counts = np.bincount(codes)
    count = len(counts)
    gain, offsets = _gaussian_calibration(scores, codes)
    floor = _FLOOR_ROWS / len(codes)
    # Classes × floors: which floor each class has.
    sharing = np.eye(2) if count == 2 else np.ones((count, 1))
    logits = np.ascontiguousarray(gain * scores.T)
    own = (codes, np.arange(len(codes)))
    deviations = np.concatenate(
        [
            [_LOG_GAIN_DEVIATION],
            np.full(count, _OFFSET_DEVIATION),
            np.full(sharing.shape[1], _LOG_FLOOR_DEVIATION),
        ]
    )
    units = _preconditioner(_information(logits, offsets + np.log(counts)), deviations)

    def unpacked(change: Array) -> tuple[float, Array, Array]:
        stretch = np.exp(min(change[0], _LARGEST_EXPONENT))
        log_floors = np.clip(sharing @ change[1 + count :], -_LARGEST_EXPONENT, _LARGEST_EXPONENT)
        return stretch, offsets + change[1 : 1 + count], floor * np.exp(log_floors)

    def objective(steps: Array) -> tuple[float, Array]:
        change = units @ steps
        stretch, shifts, floors = unpacked(change)
        p = softmax(stretch * logits + shifts[:, None], axis=0)
        likelihoods = p[own] + floors[codes]
        totals = counts @ p + counts @ floors
        loss = np.log(totals / likelihoods).sum() + np.sum((change / deviations) ** 2) / 2
        # The derivatives in each p + floor, and then in each logit.
        outer = counts[:, None] / totals
        outer[own] -= 1 / likelihoods
        inner = p * (outer - np.einsum("kn,kn->n", outer, p))
        by_gain = stretch * np.vdot(inner, logits)
        by_offset = inner.sum(axis=1)
        by_floor = (outer.sum(axis=1) * floors) @ sharing
        gradient = np.concatenate([[by_gain], by_offset, by_floor]) + change / deviations**2
        return loss, gradient @ units

    with lapack_threads(len(units)):
        optimum = minimize(objective, np.zeros(len(units)), jac=True, method="L-BFGS-B", tol=1e-13)
    stretch, shifts, floors = unpacked(units @ optimum.x)
    return gain * stretch, shifts, floors


def _gaussian_calibration(scores: Array, codes: Array) -> tuple[float, Array]:
    """Between two Gaussians of one variance, the log odds are gap / variance times the score."""
    moments = MarginMoments(winsorised(scores, codes), codes)
    pairs = moments.pairs()
    rivals = ~np.eye(len(moments.counts), dtype=bool)
    gaps = pairs.gap[rivals]
    variances = np.maximum(pairs.pooled()[rivals], gaps**2 / _MOST_GAP**2) + 1e-200
    gain = np.median(np.maximum(gaps, _LEAST_GAP * np.sqrt(variances)) / variances)
    return gain, gain * moments.midpoints()


def _information(logits: Array, offsets: Array) -> Array:
    """Fisher's, about the logarithm of the gain and the offsets. `logits` are classes × rows."""
    p = softmax(logits + offsets[:, None], axis=0)
    residuals = logits - np.einsum("kn,kn->n", p, logits)
    of_gain = np.array([[np.vdot(p, residuals**2)]])
    of_both = np.einsum("kn,kn->k", p, residuals)
    of_offsets = np.diag(p.sum(axis=1)) - p @ p.T
    return np.block([[of_gain, of_both], [of_both[:, None], of_offsets]])


def _preconditioner(information: Array, deviations: Array) -> Array:
    """Steps in these units change the objective about equally, which suits L-BFGS."""
    known = len(information)
    curvature = np.diag(deviations**-2)
    curvature[:known, :known] += information
    curvature[known:, known:] += np.eye(len(deviations) - known)
    values, vectors = np.linalg.eigh(curvature)
    return vectors / np.sqrt(np.maximum(values, deviations.max() ** -2))
