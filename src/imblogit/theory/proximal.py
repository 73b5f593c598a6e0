"""The proximal map of the logistic loss ℓ(t) = log(1 + e⁻ᵗ)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, wrightomega

from imblogit.core.arrays import Array, Numbers
from imblogit.theory.arguments import checked


def prox(x: ArrayLike, gamma: ArrayLike) -> Numbers:
    """Give the logistic loss's proximal map, which turns test margins into training ones [1]_.

    It minimises gamma·log(1 + exp(−p)) + (p − x)² / 2.

    Parameters
    ----------
    x : array-like
        A test margin.
    gamma : array-like
        The strength of the map.

    Returns
    -------
    float or ndarray
        The minimiser p.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
    >>> round(float(prox(-1.0, gamma=2.0)), 12)
    0.0
    """
    (gamma,) = checked(gamma=gamma)
    return unchecked_prox(np.asarray(x, dtype=float), gamma)[()]


def unchecked_prox(x: Array, gamma: Array) -> Array:
    # The map is antisymmetric about x = −gamma / 2, so only p ≥ 0 has to be solved.
    mirrored = x < -gamma / 2
    x = np.where(mirrored, -gamma - x, x)
    # The exponential loss has a closed form that lies just above; the equation is concave there.
    p = np.log(gamma) - np.log(np.maximum(wrightomega(np.log(gamma) - x), 1e-300))
    p = np.where(x > np.log(gamma), x, p)
    for _ in range(50):
        source, slope = inverse_prox(p, gamma)
        step = (source - x) / slope
        p = np.maximum(p - step, 0)
        if not np.any(np.abs(step) > 1e-8 * (1 + p)):
            break
    return np.where(mirrored, -p, p)


def inverse_prox(p: Numbers, gamma: Numbers) -> tuple[Array, Array]:
    """The x that `prox` sends to p, and dx/dp."""
    displacement = gamma * expit(-p)
    return p - displacement, 1 + displacement * expit(p)
