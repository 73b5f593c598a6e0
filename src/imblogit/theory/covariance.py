"""Limits under any noise covariance: a conjecture that the figure `anisotropic` checks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from imblogit.core.arrays import Numbers
from imblogit.core.errors import InputError
from imblogit.theory.arguments import checked
from imblogit.theory.fixed_point import Equations, hard_margin_loss, logistic_loss
from imblogit.theory.gaussian import class_errors
from imblogit.theory.geometry import Spectrum
from imblogit.theory.nonseparable import no_optimum
from imblogit.theory.separable import separability_threshold


@dataclass(frozen=True)
class AnisotropicLimit:
    """A test logit of class Y is N(Y·signal + beta0, spread²).

    Attributes
    ----------
    signal, spread, beta0 : float or ndarray
        The terms of that law.
    rho : float or ndarray
        The cosine between β and μ.
    norm : float or ndarray
        ‖β‖, which is 1 for max-margin.
    kappa : float or ndarray
        The majority's margin, or NaN for logistic regression.
    gamma : float or ndarray
        The strength of the proximal map, or NaN for max-margin.
    err_minority, err_majority, err_balanced : float or ndarray
        The two classes' test errors, and their mean.
    """

    signal: Numbers
    spread: Numbers
    rho: Numbers
    beta0: Numbers
    norm: Numbers
    kappa: Numbers
    gamma: Numbers
    err_minority: Numbers
    err_majority: Numbers
    err_balanced: Numbers


def anisotropic(
    pi: ArrayLike,
    mean: ArrayLike,
    eigenvalues: ArrayLike,
    n: ArrayLike,
    *,
    l2: ArrayLike | None = None,
    tau: ArrayLike = 1,
    minority_weight: ArrayLike = 1,
) -> AnisotropicLimit:
    """Give the limit for rows of x | Y ~ N(Yμ, Σ), with any covariance Σ.

    This extends [1]_ by conjecture, and the figure `anisotropic` checks it.

    Parameters
    ----------
    pi : array-like
        The minority's share of the rows.
    mean : array-like of shape (d,)
        The coordinates of μ in the eigenbasis of Σ.
    eigenvalues : array-like of shape (d,)
        Those of Σ.
    n : array-like
        The number of rows.
    l2 : array-like, optional
        The ridge penalty of logistic regression, as in `logistic`. Without it the fit is
        max-margin.
    tau : array-like, default 1
        For max-margin, the minority's margin over the majority's.
    minority_weight : array-like, default 1
        For logistic regression, the weight of a minority row's loss.

    Returns
    -------
    AnisotropicLimit
        The law of the test logits, and the errors.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
    >>> round(float(anisotropic(0.15, [1.75] + [0] * 399, [1] * 400, n=1000).kappa), 4)
    0.9447
    """
    (mean,) = checked(mean=mean)
    (eigenvalues,) = checked(eigenvalues=eigenvalues)
    if mean.ndim != 1 or mean.shape != eigenvalues.shape or not mean.size:
        raise InputError(
            "mean and eigenvalues must be vectors of one length; "
            f"got shapes {mean.shape} and {eigenvalues.shape}."
        )
    hard = l2 is None
    pi, n, penalty, tau, weight = checked(
        pi=pi, n=n, l2=0 if l2 is None else l2, tau=tau, minority_weight=minority_weight
    )
    if not hard and np.any(tau != 1):
        raise InputError("tau is a ratio of margins; with l2, rebalance by minority_weight.")

    # A linear map changes no sample's separability, so whitening gives the threshold.
    threshold = separability_threshold(pi, np.sqrt(np.sum(mean**2 / eigenvalues)))
    delta = n / mean.size
    exists = delta < threshold if hard else (penalty > 0) | (delta > threshold)
    if exists.ndim == 0 and not exists:
        raise InputError(
            f"The data are separable only for n / d < {threshold:.6g}; got {delta:g}. Give l2."
            if hard
            else no_optimum(threshold, float(delta))
        )

    solutions = np.full((*pi.shape, 5), np.nan)
    for at in map(tuple, np.argwhere(exists)):
        spectrum = Spectrum(
            np.tile(eigenvalues, (2, 1)), np.full(mean.size, 1 / n[at]), 4 * mean**2
        )
        shares = np.array([pi[at], 1 - pi[at]])
        equations = Equations(spectrum, hard_margin_loss, shares, 1)
        if not hard:
            equations = Equations(spectrum, logistic_loss, shares, penalty[at], (weight[at], 1))
        solution = equations.solve()
        length = spectrum.slope_length(solution.a, equations.l2, solution.U, solution.squares)
        solutions[at] = (
            solution.m.mean(),
            solution.sigma[0],
            -np.diff(solution.m)[0] / 2,
            solution.gamma[0],
            length,
        )
    signal, spread, beta0, gamma, norm = np.moveaxis(solutions, -1, 0)
    kappa = np.nan * norm
    if hard:
        kappa = 2 / (1 + tau) / norm
        signal = signal / norm
        spread = spread / norm
        beta0 = (beta0 + 1) / norm - kappa
        norm = norm / norm
        gamma = np.nan * gamma
    rho = signal / (norm * np.linalg.norm(mean)) if mean.any() else 0 * signal
    errors = class_errors(signal, beta0, spread)
    return AnisotropicLimit(signal, spread, rho, beta0, norm, kappa, gamma, **errors)
