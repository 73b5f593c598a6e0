"""Smooth losses, which map logits f (n, or n × m) to every row's ℓ, u = −∂ℓ/∂f and W = ∂²ℓ/∂f²."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import helmert
from scipy.special import expit, log_expit

from imblogit.core.arrays import Array

Loss = Callable[[Array], tuple[Array, Array, Array]]


def logistic_loss(y: Array) -> Loss:
    """log(1 + exp(−y·f)), for y = ±1."""

    def loss(logits: Array) -> tuple[Array, Array, Array]:
        margins = y * logits
        # The usual p·(1 − p) would round to 0 for well-fitted rows, at the processor's whim.
        wrong = expit(-margins)
        right = expit(np.maximum(margins, -30))
        return -log_expit(margins), y * wrong, wrong * right

    return loss


def squared_loss(y: Array) -> Loss:
    return lambda logits: ((y - logits) ** 2, 2 * (y - logits), np.full(len(y), 2.0))


def squared_hinge_loss(y: Array) -> Loss:
    """(1 − y·f)₊²"""

    def loss(logits: Array) -> tuple[Array, Array, Array]:
        shortfall = np.maximum(1 - y * logits, 0)
        return shortfall**2, 2 * y * shortfall, 2.0 * (shortfall > 0)

    return loss


def softmax_loss(codes: Array) -> Loss:
    """For K classes, whose scores are logits @ helmert(K): the K − 1 dimensions that sum to 0."""
    corners = helmert(codes.max() + 1).T

    def loss(logits: Array) -> tuple[Array, Array, Array]:
        # Everything is measured from the row's own class, so a loss of 1e-20 keeps its digits.
        away = corners - corners[codes, None]
        log_odds = np.einsum("nkm,nm->nk", away, logits)
        losses = np.logaddexp.reduce(log_odds, axis=1)
        p = np.exp(log_odds - losses[:, None])
        mean = np.einsum("nk,nkm->nm", p, away)
        away = away - mean[:, None]
        return losses, -mean, (p[..., None] * away).mT @ away

    return loss
