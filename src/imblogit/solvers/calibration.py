"""Probabilities from held-out scores (n × K), by penalised maximum likelihood with L-BFGS.

    P(k | scores) ∝ share_k · (softmax(gain·scores + offsets)_k + floor_k)

The softmax is right for Gaussian scores. The floor stands for rows whose scores say nothing, as
in a heavy tail, and bounds the odds that any score can give.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from imblogit.core.arrays import Array
from imblogit.solvers.matrices import lapack_threads
from imblogit.solvers.moments import Leads, tamed

# Deviations of the Gaussian prior, about what Gaussian scores would give: the logarithm of the
# gain, each offset, and the logarithm of the floor. They matter only with a few dozen rows, where
# a class can be perfectly separated by chance.
_GAIN_PRIOR, _OFFSET_PRIOR, _FLOOR_PRIOR = 0.5, 2.0, 3.0


def probabilities(logits: Array, floors: Array, shares: Array) -> Array:
    odds = shares * (softmax(logits, axis=-1) + floors)
    return odds / odds.sum(axis=-1, keepdims=True)


def calibrate(scores: Array, codes: Array) -> tuple[float, Array, Array]:
    """The likeliest gain, offsets and floors, for scores (rows × classes).

    More than two classes share one floor, so that it changes no decision.
    """
    leads = Leads(tamed(scores, codes), codes)
    pairs, counts, count = leads.pairs(), leads.counts, len(leads.counts)
    rivals = ~np.eye(count, dtype=bool)
    gaps = pairs.gap[rivals]
    variances = np.maximum(pairs.pooled()[rivals], 1e-4 * gaps**2) + 1e-200
    gain = np.median(np.maximum(gaps, 0.1 * np.sqrt(variances)) / variances)
    base, offsets = np.ascontiguousarray(gain * scores.T), gain * leads.midpoints()
    # A hundredth of a row.
    floor, sharing = 0.01 / len(codes), np.eye(2) if count == 2 else np.ones((count, 1))

    deviations = np.repeat([_GAIN_PRIOR, _OFFSET_PRIOR, _FLOOR_PRIOR], [1, count, sharing.shape[1]])
    own, curvature = (codes, np.arange(len(codes))), np.diag(deviations**-2)
    # Steps in these units change the objective about equally, which suits a quasi-Newton method.
    curvature[: 1 + count, : 1 + count] += _information(base, offsets + np.log(counts))
    curvature[1 + count :, 1 + count :] += np.eye(sharing.shape[1])
    values, vectors = np.linalg.eigh(curvature)
    units = vectors / np.sqrt(np.maximum(values, deviations.max() ** -2))

    def unpacked(change: Array) -> tuple[float, Array, Array]:
        # A trial step may be wild.
        floors = floor * np.exp(np.clip(sharing @ change[1 + count :], -100, 100))
        return np.exp(min(change[0], 100)), offsets + change[1 : 1 + count], floors

    def objective(steps: Array) -> tuple[float, Array]:
        change = units @ steps
        stretch, shifts, floors = unpacked(change)
        p = softmax(stretch * base + shifts[:, None], axis=0)
        likelihoods, totals = p[own] + floors[codes], counts @ p + counts @ floors
        loss = np.log(totals / likelihoods).sum() + np.sum((change / deviations) ** 2) / 2
        # The derivatives in each p + floor, and then in each logit.
        outer = counts[:, None] / totals
        outer[own] -= 1 / likelihoods
        inner = p * (outer - np.einsum("kn,kn->n", outer, p))
        gradient = [
            [stretch * np.vdot(inner, base)],
            inner.sum(axis=1),
            (outer.sum(axis=1) * floors) @ sharing,
        ]
        return loss, (np.concatenate(gradient) + change / deviations**2) @ units

    with lapack_threads(len(units)):
        found = minimize(objective, np.zeros(len(units)), jac=True, method="L-BFGS-B", tol=1e-13)
    stretch, shifts, floors = unpacked(units @ found.x)
    return gain * stretch, shifts, floors


def _information(scores: Array, offsets: Array) -> Array:
    """Fisher's, about the logarithm of the gain and the offsets. `scores` are classes × rows."""
    p = softmax(scores + offsets[:, None], axis=0)
    residuals = scores - np.einsum("kn,kn->n", p, scores)
    cross = np.einsum("kn,kn->k", p, residuals)
    gain = [[np.vdot(p, residuals**2)]]
    return np.block([[np.array(gain), cross], [cross[:, None], np.diag(p.sum(axis=1)) - p @ p.T]])
