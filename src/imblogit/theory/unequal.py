"""The limit for two classes with covariances of their own: a conjecture, checked by simulation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from imblogit.core.arrays import Array, Numbers
from imblogit.core.errors import InputError, PrecisionError
from imblogit.theory.arguments import checked
from imblogit.theory.fixed_point import Equations, Solution, hard_margin_loss, logistic_loss
from imblogit.theory.gaussian import density
from imblogit.theory.geometry import Geometry, Matrices, Spectrum
from imblogit.theory.proximal import inverse_prox, unchecked_prox


@dataclass(frozen=True)
class TwoClassLimit:
    """The limit for two classes. A logit is positive for class 0 and negative for class 1.

    Attributes
    ----------
    errors : ndarray of shape (2,)
        The classes' test errors.
    err_balanced : float
        Their mean.
    means, spreads : ndarray of shape (2,)
        A test row's margin, which is its logit with that sign taken off, is N(means, spreads²).
    kappa : float
        Max-margin's margin, for a slope of length 1. It is NaN for logistic regression.
    margin_mass : ndarray of shape (2,)
        The shares of training rows on that margin.
    gamma : ndarray of shape (2,)
        The strength of logistic regression's proximal map, or NaN for max-margin.
    """

    errors: Array
    err_balanced: float
    means: Array
    spreads: Array
    kappa: float
    margin_mass: Array
    gamma: Array

    def test_density(self, logit: Numbers, k: int) -> Numbers:
        """Give the density of a class's test logits, which is Gaussian.

        Parameters
        ----------
        logit : float or ndarray
            Where the density is wanted.
        k : int
            The class's position.

        Returns
        -------
        float or ndarray
            The density.
        """
        return density(((1 - 2 * k) * logit - self.means[k]) / self.spreads[k]) / self.spreads[k]

    def training_density(self, logit: Numbers, k: int) -> Numbers:
        """Give the density of a class's training logits.

        For max-margin it is that beyond the margin, and the rest of the law is `margin_mass`.

        Parameters
        ----------
        logit : float or ndarray
            Where the density is wanted.
        k : int
            The class's position.

        Returns
        -------
        float or ndarray
            The density.
        """
        sign = 1 - 2 * k
        if np.isfinite(self.kappa):
            return self.test_density(logit, k) * (sign * logit > self.kappa)
        margin, slope = inverse_prox(sign * logit, self.gamma[k])
        return self.test_density(sign * margin, k) * slope

    def training_logit(self, test_logit: Numbers, k: int) -> Numbers:
        """Give what a row's logit becomes once the row joins the training set.

        Parameters
        ----------
        test_logit : float or ndarray
            The row's logit under a fit that lacks it.
        k : int
            The class's position.

        Returns
        -------
        float or ndarray
            Its training logit.
        """
        sign = 1 - 2 * k
        hard = np.isfinite(self.kappa)
        margin = sign * np.asarray(test_logit)
        return sign * (
            np.maximum(margin, self.kappa) if hard else unchecked_prox(margin, self.gamma[k])
        )


def class_covariances(
    counts: ArrayLike, means: ArrayLike, covariances: Sequence[ArrayLike], l2: float | None = None
) -> TwoClassLimit:
    """Give the limit for two Gaussian classes that each have a covariance of their own.

    This extends [1]_ by conjecture, and the figure `unequal_covariances` checks it.

    Parameters
    ----------
    counts : array-like of shape (2,)
        The classes' numbers of training rows.
    means : array-like of shape (2, d)
        Their means.
    covariances : sequence of two array-likes
        Each is a d × d matrix, its diagonal, or a multiple of the identity.
    l2 : float, optional
        The ridge penalty of logistic regression, as in `logistic`. Without it the fit is
        max-margin.

    Returns
    -------
    TwoClassLimit
        The errors and the laws of logits, by class.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
    >>> limit = class_covariances([150, 850], [[1.75] + [0] * 399, [-1.75] + [0] * 399], [1, 1])
    >>> limit.errors.round(4).tolist()
    [0.2514, 0.0313]
    """
    (counts,) = checked(n=counts)
    (means,) = checked(mean=means)
    (penalty,) = checked(l2=l2 or 0)
    if counts.shape != (2,) or means.ndim != 2 or len(means) != 2 or len(covariances) != 2:
        raise InputError(
            "counts, means and covariances each need one entry for each of two classes."
        )
    geometry = _geometry(means[0] - means[1], covariances)
    hard = l2 is None
    loss, ridge = (
        (hard_margin_loss, 1.0) if hard else (logistic_loss, float(penalty) * counts.sum())
    )
    try:
        return two_class_limit(Equations(geometry, loss, counts, ridge).solve(), hard)
    except PrecisionError:
        if l2:
            raise
        raise InputError(
            "These classes are not separable, or only just, so there is no hard margin. Give l2."
            if hard
            else "These classes are separable, or nearly, so there is no optimum. Give l2 > 0."
        ) from None


def two_class_limit(solution: Solution, hard: bool) -> TwoClassLimit:
    # On a hard margin at 1, ‖β‖² is the sum of the multipliers.
    unit = (2 * solution.U) ** -0.5 if hard else 1
    kappa = unit if hard else np.nan
    means = unit * solution.m
    spreads = unit * solution.sigma
    errors = ndtr(-solution.m / solution.sigma)
    return TwoClassLimit(
        errors=errors,
        err_balanced=errors.mean(),
        means=means,
        spreads=spreads,
        kappa=kappa,
        margin_mass=ndtr((kappa - means) / spreads),
        gamma=np.full(2, np.nan) if hard else solution.gamma,
    )


def _geometry(gap: Array, covariances: Sequence[ArrayLike]) -> Geometry:
    d = len(gap)
    given = [checked(covariances=each)[0] for each in covariances]
    if any(each.shape not in ((), (d,), (d, d)) for each in given):
        raise InputError(f"A covariance must be a number, or have the shape ({d},) or ({d}, {d}).")
    matrices = [each for each in given if each.ndim == 2]
    if any(np.count_nonzero(each) > np.count_nonzero(each.diagonal()) for each in matrices):
        both = np.array([each if each.ndim == 2 else each * np.eye(d) for each in given])
        geometry: Geometry = Matrices(both, gap)
        values = np.linalg.eigvalsh(both) if np.allclose(both, both.mT) else -np.ones((2, 1))
    else:
        values = np.array(
            [each.diagonal() if each.ndim == 2 else each * np.ones(d) for each in given]
        )
        geometry = Spectrum(values, np.ones(d), gap**2)
    if np.any(values.min(axis=1) < -1e-10 * values.max(axis=1)) or not values.any(axis=1).all():
        raise InputError("Each covariance must be symmetric, positive semi-definite and not 0.")
    return geometry
