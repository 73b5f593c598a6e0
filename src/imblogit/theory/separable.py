"""The limit of the max-margin classifier, and the threshold up to which it exists.

Both come from one unknown, u = ρ / (2‖μ‖δ), which stays finite at ‖μ‖ = 0. It fixes each class's
standardised distance to its margin through g₁(z₊) = u / π and g₁(z₋) = u / (1 − π).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from imblogit.core.arrays import Array, Numbers
from imblogit.core.errors import InputError
from imblogit.theory.arguments import checked
from imblogit.theory.gaussian import class_errors, density, inverse_g1, log_partial_moments


@dataclass(frozen=True)
class MaxMarginLimit:
    """The fitted logit ⟨x, β⟩ + beta0 with ‖β‖ = 1, in the limit.

    Attributes
    ----------
    mu, tau : float or ndarray
        The arguments of `max_margin`.
    rho : float or ndarray
        The cosine between β and μ.
    beta0 : float or ndarray
        The intercept.
    kappa : float or ndarray
        The majority's margin. The minority's is `tau * kappa`.
    tau_opt : float or ndarray
        The ratio at which `beta0` is 0 and the class errors are equal. It is negative when that
        boundary lies among one class's training rows.
    err_minority, err_majority, err_balanced : float or ndarray
        The two classes' test errors, and their mean.
    separable : bool or ndarray
        Whether there is a margin at all.
    """

    mu: Numbers
    tau: Numbers
    rho: Numbers
    beta0: Numbers
    kappa: Numbers
    tau_opt: Numbers
    err_minority: Numbers
    err_majority: Numbers
    err_balanced: Numbers
    separable: Numbers

    def test_mean(self, y: int) -> Numbers:
        """Give the mean of a class's test logits.

        Parameters
        ----------
        y : {1, -1}
            The class: +1 for the minority, and −1 for the majority.

        Returns
        -------
        float or ndarray
            The mean.
        """
        return y * self.rho * self.mu + self.beta0

    def margin_logit(self, y: int) -> Numbers:
        """Give where a class's training logits are truncated.

        Parameters
        ----------
        y : {1, -1}
            The class: +1 for the minority, and −1 for the majority.

        Returns
        -------
        float or ndarray
            The logit of the class's margin.
        """
        return self.tau * self.kappa if y > 0 else -self.kappa

    def margin_mass(self, y: int) -> Numbers:
        """Give the share of a class's training rows that lie on its margin.

        Parameters
        ----------
        y : {1, -1}
            The class: +1 for the minority, and −1 for the majority.

        Returns
        -------
        float or ndarray
            The share.
        """
        return ndtr(y * (self.margin_logit(y) - self.test_mean(y)))

    def test_density(self, logit: Numbers, y: int) -> Numbers:
        """Give the density of a class's test logits, which is Gaussian.

        Parameters
        ----------
        logit : float or ndarray
            Where the density is wanted.
        y : {1, -1}
            The class: +1 for the minority, and −1 for the majority.

        Returns
        -------
        float or ndarray
            The density.
        """
        return density(logit - self.test_mean(y))

    def training_density(self, logit: Numbers, y: int) -> Numbers:
        """Give the density of a class's training logits.

        For max-margin it is that beyond the margin, and the rest of the law is `margin_mass`.

        Parameters
        ----------
        logit : float or ndarray
            Where the density is wanted.
        y : {1, -1}
            The class: +1 for the minority, and −1 for the majority.

        Returns
        -------
        float or ndarray
            The density.
        """
        return self.test_density(logit, y) * (y * (logit - self.margin_logit(y)) > 0)

    def training_logit(self, test_logit: Numbers, y: int) -> Numbers:
        """Give what a row's logit becomes once the row joins the training set.

        Parameters
        ----------
        test_logit : float or ndarray
            The row's logit under a fit that lacks it.
        y : {1, -1}
            The class: +1 for the minority, and −1 for the majority.

        Returns
        -------
        float or ndarray
            Its training logit.
        """
        return y * np.maximum(y * test_logit, y * self.margin_logit(y))


def max_margin(
    pi: ArrayLike, mu: ArrayLike, delta: ArrayLike, tau: ArrayLike = 1
) -> MaxMarginLimit:
    """Give the limit of the max-margin classifier [1]_.

    It maximises κ over ‖β‖ = 1 and β₀, with y·f(x) ≥ τκ in the minority and ≥ κ in the majority.

    Parameters
    ----------
    pi : array-like
        The minority's share of the rows.
    mu : array-like
        ‖μ‖: half the distance between the class means, in noise deviations.
    delta : array-like
        Rows per feature, n / d.
    tau : array-like, default 1
        The minority's margin over the majority's.

    Returns
    -------
    MaxMarginLimit
        Its slope, intercept, margin, errors and laws of logits. They are NaN where an array call's
        data are not separable.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
    >>> round(float(max_margin(pi=0.15, mu=1.75, delta=2.5).err_minority), 4)
    0.2514
    """
    pi, mu, delta, tau = checked(pi=pi, mu=mu, delta=delta, tau=tau)
    rho, z = _solve(pi, mu, delta)
    # Each class's margin, measured from the origin: the midpoint of the true class means.
    minority_edge, majority_edge = z + rho * mu
    separable = minority_edge + majority_edge > 0
    if separable.ndim == 0 and not separable:
        raise InputError(
            f"The data are separable only for delta < {separability_threshold(pi, mu):.6g} at "
            f"pi = {pi:g} and mu = {mu:g}; got delta = {delta:g}. Use theory.logistic there."
        )
    inside = np.where(separable, 1.0, np.nan)
    kappa = inside * (minority_edge + majority_edge) / (1 + tau)
    beta0 = inside * (tau * majority_edge - minority_edge) / (1 + tau)
    with np.errstate(divide="ignore"):
        tau_opt = inside * minority_edge / majority_edge
    return MaxMarginLimit(
        mu=mu[()],
        tau=tau[()],
        rho=inside * rho,
        beta0=beta0,
        kappa=kappa,
        tau_opt=tau_opt,
        separable=separable if separable.ndim else bool(separable),
        **class_errors(rho * mu, beta0),
    )


def separability_threshold(pi: ArrayLike, mu: ArrayLike) -> Numbers:
    """Give the ratio δ_c of rows to features below which the training set is separable [1]_.

    Parameters
    ----------
    pi : array-like
        The minority's share of the rows.
    mu : array-like
        ‖μ‖: half the distance between the class means, in noise deviations.

    Returns
    -------
    float or ndarray
        The ratio. For equal classes with no signal it is 2, as in [2]_.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.
    .. [2] Cover (1965). Geometrical and statistical properties of systems of linear inequalities
       with applications in pattern recognition. IEEE Transactions on Electronic Computers 14.

    Examples
    --------
    >>> round(float(separability_threshold(pi=0.5, mu=0)), 9)
    2.0
    """
    # This import takes longer than most calls of `max_margin` do.
    from scipy.optimize.elementwise import find_root

    pi, mu = checked(pi=pi, mu=mu)

    def solved(log_u: Array, pi: Array, mu: Array) -> tuple[Array, Array]:
        """Twice the margin, and log δ."""
        log_shares, log_distance = _logs(pi, mu)
        z = inverse_g1(log_u - log_shares)
        log_g2 = np.logaddexp(*(log_shares + log_partial_moments(z)[2]))
        # The positive root of δ·E g₂ + (2·mu·u·δ)² = 1.
        log_root = np.logaddexp(2 * log_g2, 2 * (np.log(2) + log_distance + log_u)) / 2
        log_delta = np.log(2) - np.logaddexp(log_g2, log_root)
        return z.sum(axis=0) + 2 * mu * np.exp(log_distance + log_u + log_delta), log_delta

    # The margin rises with u, from below zero where both z < −mu to above it at u = 1.
    bracket = np.log(pi * (1 - pi)) - (mu + 3) ** 2 / 2, 0
    root = find_root(lambda *at: solved(*at)[0], bracket, args=(pi, mu))
    with np.errstate(over="ignore"):
        return np.exp(solved(root.x, pi, mu)[1])


def _logs(pi: Array, mu: Array) -> tuple[Array, Array]:
    """The logarithms of the two class shares, and of the distance between the class means."""
    with np.errstate(divide="ignore"):
        return np.stack([np.log(pi), np.log1p(-pi)]), np.log(2 * mu)


def _solve(pi: Array, mu: Array, delta: Array) -> tuple[Array, Array]:
    """ρ and (z₊, z₋) from δ·E g₂(z) + ρ² = 1.

    The left side's logarithm is increasing and convex in log u, and g₂ ≥ g₁² bounds the root from
    above, so Newton's method descends onto it without overshooting.
    """
    log_shares, log_distance = _logs(pi, mu)
    log_delta = np.log(delta)
    log_rho_per_u = log_distance + log_delta
    log_u = -np.logaddexp(log_delta - log_shares.sum(axis=0), 2 * log_rho_per_u) / 2
    z = inverse_g1(log_u - log_shares)
    for _ in range(100):
        log_g0, log_g1, log_g2 = log_partial_moments(z)
        terms = np.exp(log_delta + log_shares + log_g2)
        rho_squared = np.exp(2 * (log_rho_per_u + log_u))
        total = terms.sum(axis=0) + rho_squared
        slope = 2 * ((terms * np.exp(2 * log_g1 - log_g0 - log_g2)).sum(axis=0) + rho_squared)
        step = np.log(total) * total / slope
        log_u = log_u - step
        z = inverse_g1(log_u - log_shares, z)
        if np.all(np.abs(step) < 1e-8):
            break
    return np.exp(log_rho_per_u + log_u), z
