"""Expectations over a standard normal G."""

import numpy as np
from scipy.special import erfcx, ndtr

from imblogit.core.arrays import Array, Numbers

_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(10)

# Panel edges that resolve a normal density, and a logistic curve, to about 1e-12.
NORMAL_EDGES = np.linspace(-14, 14, 19)
SIGMOID_EDGES = np.array([-36.0, -26, -18, -12, -8, -5, -3, -1, 1, 3, 5, 8, 12, 18, 26, 36])


def density(x: Numbers) -> Numbers:
    return np.exp(-0.5 * x * x - _LOG_ROOT_TWO_PI)


def log_partial_moments(t: Numbers) -> tuple[Array, Array, Array]:
    """The logarithms of Φ(t), g₁(t) = E(G + t)₊ and g₂(t) = E(G + t)₊².

    For t < 0 the density is factored out, so nothing underflows and little cancels.
    """
    log_density = -0.5 * t * t - _LOG_ROOT_TWO_PI
    mills = np.sqrt(np.pi / 2) * erfcx(np.abs(t) / np.sqrt(2))
    left = t < 0
    phi = np.where(left, 1.0, np.exp(log_density))
    g0 = np.where(left, mills, 1 - phi * mills)
    g1 = t * g0 + phi
    g2 = t * g1 + g0
    factored = np.where(left, log_density, 0.0)
    return factored + np.log(g0), factored + np.log(g1), factored + np.log(g2)


def inverse_g1(log_value: Array, start: Array | None = None) -> Array:
    """The t at which log g₁(t) = `log_value`.

    log g₁ is increasing and concave, so Newton's method converges from any start.
    """
    t = start
    if t is None:
        t = np.where(log_value > -1, np.exp(log_value), 1 - np.sqrt(2 * np.abs(log_value)))
    for _ in range(100):
        log_g0, log_g1, _ = log_partial_moments(t)
        step = (log_value - log_g1) * np.exp(log_g1 - log_g0)
        t = t + step
        if np.all(np.abs(step) <= 1e-8 * np.maximum(1, np.abs(t))):
            break
    return t


def panel_rule(edges: Array) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights on the panels between `edges`, along the last axis."""
    edges = np.sort(edges)[..., None]
    half = np.diff(edges, axis=-2) / 2
    nodes = edges[..., :-1, :] + half * (1 + _NODES)
    shape = (*edges.shape[:-2], -1)
    return nodes.reshape(shape), (half * _WEIGHTS).reshape(shape)


def class_errors(signal: Numbers, beta0: Numbers, spread: Numbers = 1.0) -> dict[str, Numbers]:
    """Test errors of a logit that is N(Y·signal + beta0, spread²) in class Y."""
    minority = ndtr((-signal - beta0) / spread)
    majority = ndtr((-signal + beta0) / spread)
    return {
        "err_minority": minority,
        "err_majority": majority,
        "err_balanced": (minority + majority) / 2,
    }
