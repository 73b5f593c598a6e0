"""How far the confidence S(f(x)), with S the sigmoid, is from a probability."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from imblogit.core.arrays import Array, Numbers
from imblogit.theory.arguments import checked
from imblogit.theory.gaussian import NORMAL_EDGES, SIGMOID_EDGES, density, panel_rule


@dataclass(frozen=True)
class Calibration:
    """Mean squared distances from the confidence p to three targets.

    Attributes
    ----------
    calibration_error : float or ndarray
        To P(Y = 1 | p).
    mse : float or ndarray
        To the label.
    confidence_error : float or ndarray
        To P(Y = 1 | x).
    """

    calibration_error: Numbers
    mse: Numbers
    confidence_error: Numbers


def calibration(
    pi: ArrayLike, mu: ArrayLike, rho: ArrayLike, beta0: ArrayLike, norm: ArrayLike = 1
) -> Calibration:
    """Give the calibration of the sigmoid of a linear classifier's logit [1]_.

    Parameters
    ----------
    pi : array-like
        The minority's share of the rows.
    mu : array-like
        ‖μ‖: half the distance between the class means, in noise deviations.
    rho : array-like
        The cosine between the slope and μ.
    beta0 : array-like
        The intercept.
    norm : array-like, default 1
        The length of the slope.

    Returns
    -------
    Calibration
        Three mean squared errors of the confidence.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
    >>> round(float(calibration(pi=0.05, mu=1, rho=0.444, beta0=0).calibration_error), 4)
    0.1633
    """
    pi, mu, rho, beta0, norm = (
        values[..., None] for values in checked(pi=pi, mu=mu, rho=rho, beta0=beta0, norm=norm)
    )
    s, mass, truth = _projection(pi, rho * mu, (SIGMOID_EDGES - beta0) / norm)
    calibration_error = np.sum(mass * (expit(norm * s + beta0) - truth) ** 2, axis=-1)
    mse = calibration_error + np.sum(mass * truth * (1 - truth), axis=-1)
    _, mass, bayes = _projection(pi, mu)
    return Calibration(calibration_error, mse, mse - np.sum(mass * bayes * (1 - bayes), axis=-1))


def reliability_curve(
    confidence: ArrayLike,
    pi: ArrayLike,
    mu: ArrayLike,
    rho: ArrayLike,
    beta0: ArrayLike,
    norm: ArrayLike = 1,
) -> Numbers:
    """Give P(Y = 1) among the rows that get a confidence; as a map, it repairs that [1]_.

    Parameters
    ----------
    confidence : array-like
        The sigmoid of the logit.
    pi : array-like
        The minority's share of the rows.
    mu : array-like
        ‖μ‖: half the distance between the class means, in noise deviations.
    rho : array-like
        The cosine between the slope and μ.
    beta0 : array-like
        The intercept.
    norm : array-like, default 1
        The length of the slope.

    Returns
    -------
    float or ndarray
        The minority's true probability.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.
    """
    pi, mu, rho, beta0, norm = checked(pi=pi, mu=mu, rho=rho, beta0=beta0, norm=norm)
    return _posterior((logit(confidence) - beta0) / norm, pi, rho * mu)


def _posterior(s: Array, pi: Array, signal: Array) -> Array:
    return expit(2 * signal * s + logit(pi))


def _projection(pi: Array, signal: Array, *more_edges: Array) -> tuple[Array, Array, Array]:
    """Quadrature nodes and masses for s = Y·signal + G, and P(Y = 1 | s) at the nodes."""
    bound = np.abs(signal) + NORMAL_EDGES[-1]
    bends = (SIGMOID_EDGES - logit(pi)) / (2 * np.where(signal == 0, 1, signal))
    edges = np.concatenate([NORMAL_EDGES + signal, NORMAL_EDGES - signal, bends, *more_edges], -1)
    s, width = panel_rule(np.clip(edges, -bound, bound))
    mass = width * (pi * density(s - signal) + (1 - pi) * density(s + signal))
    return s, mass, _posterior(s, pi, signal)
