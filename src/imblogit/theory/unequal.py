"""The limit for two classes with covariances of their own: a conjecture, checked by simulation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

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
    """Each array is by class. A logit is positive for class 0 and negative for class 1.

    A test row's margin, its logit with that sign taken off, is N(`means`, `spreads`²). Max-margin
    has a slope of length 1, the margin `kappa`, and the share `margin_mass` of rows on it. Those
    are NaN for logistic regression, and `gamma`, the strength of its proximal map, for max-margin.
    """

    errors: Array
    err_balanced: float
    means: Array
    spreads: Array
    kappa: float
    margin_mass: Array
    gamma: Array

    @classmethod
    def of(cls, found: Solution, hard: bool) -> Self:
        # On a hard margin at 1, ‖β‖² is the sum of the multipliers.
        unit, errors = (2 * found.U) ** -0.5 if hard else 1, ndtr(-found.m / found.sigma)
        kappa, gamma = (unit, np.nan * found.gamma) if hard else (np.nan, found.gamma)
        means, spreads = unit * found.m, unit * found.sigma
        return cls(
            errors, errors.mean(), means, spreads, kappa, ndtr((kappa - means) / spreads), gamma
        )

    def test_density(self, logit: Numbers, k: int) -> Numbers:
        return density(((1 - 2 * k) * logit - self.means[k]) / self.spreads[k]) / self.spreads[k]

    def training_density(self, logit: Numbers, k: int) -> Numbers:
        """For max-margin, that beyond the margin; the rest of the law is `margin_mass`."""
        sign = 1 - 2 * k
        if np.isfinite(self.kappa):
            return self.test_density(logit, k) * (sign * logit > self.kappa)
        margin, slope = inverse_prox(sign * logit, self.gamma[k])
        return self.test_density(sign * margin, k) * slope

    def training_logit(self, test_logit: Numbers, k: int) -> Numbers:
        """What a row's logit becomes once the row joins the training set."""
        sign, hard = 1 - 2 * k, np.isfinite(self.kappa)
        margin = sign * np.asarray(test_logit)
        return sign * (
            np.maximum(margin, self.kappa) if hard else unchecked_prox(margin, self.gamma[k])
        )


def class_covariances(
    counts: ArrayLike, means: ArrayLike, covariances: Sequence[ArrayLike], l2: float | None = None
) -> TwoClassLimit:
    """The limit for `counts` rows of two Gaussians: max-margin, or with `l2` logistic regression.

    `means` is 2 × d. A covariance is a d × d matrix, its diagonal, or a multiple of the identity.
    The objective is as in `logistic`.

    >>> limit = class_covariances([150, 850], [[1.75] + [0] * 399, [-1.75] + [0] * 399], [1, 1])
    >>> limit.errors.round(4).tolist()
    [0.2514, 0.0313]
    """
    (counts,), (means,), (penalty,) = checked(n=counts), checked(mean=means), checked(l2=l2 or 0)
    if counts.shape != (2,) or means.ndim != 2 or len(means) != 2 or len(covariances) != 2:
        raise InputError(
            "counts, means and covariances each need one entry for each of two classes."
        )
    geometry, hard = _geometry(means[0] - means[1], covariances), l2 is None
    loss, ridge = (
        (hard_margin_loss, 1.0) if hard else (logistic_loss, float(penalty) * counts.sum())
    )
    try:
        return TwoClassLimit.of(Equations(geometry, loss, counts, ridge).solve(), hard)
    except PrecisionError:
        if l2:
            raise
        raise InputError(
            "These classes are not separable, or only just, so there is no hard margin. Give l2."
            if hard
            else "These classes are separable, or nearly, so there is no optimum. Give l2 > 0."
        ) from None


def _geometry(gap: Array, covariances: Sequence[ArrayLike]) -> Geometry:
    d, given = len(gap), [checked(covariances=each)[0] for each in covariances]
    if any(each.shape not in ((), (d,), (d, d)) for each in given):
        raise InputError(f"A covariance must be a number, or have the shape ({d},) or ({d}, {d}).")
    if any(each.ndim == 2 and np.count_nonzero(each) > d for each in given):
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
