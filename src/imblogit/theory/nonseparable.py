"""The limit of logistic regression, with a ridge penalty and a class weight."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from imblogit.core.arrays import Numbers
from imblogit.core.errors import InputError
from imblogit.theory.arguments import checked
from imblogit.theory.fixed_point import Equations, logistic_loss
from imblogit.theory.gaussian import class_errors, density
from imblogit.theory.geometry import Spectrum
from imblogit.theory.proximal import inverse_prox, unchecked_prox
from imblogit.theory.separable import max_margin, separability_threshold


@dataclass(frozen=True)
class LogisticLimit:
    """The fitted logit ⟨x, β⟩ + beta0 of logistic regression, in the limit.

    Attributes
    ----------
    mu, minority_weight : float or ndarray
        The arguments of `logistic`.
    rho : float or ndarray
        The cosine between β and μ.
    beta0 : float or ndarray
        The intercept.
    norm : float or ndarray
        ‖β‖.
    gamma : float or ndarray
        The strength of the proximal map that turns test logits into training logits.
    err_minority, err_majority, err_balanced : float or ndarray
        The two classes' test errors, and their mean.
    """

    mu: Numbers
    minority_weight: Numbers
    rho: Numbers
    beta0: Numbers
    norm: Numbers
    gamma: Numbers
    err_minority: Numbers
    err_majority: Numbers
    err_balanced: Numbers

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
        return y * self.norm * self.rho * self.mu + self.beta0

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
        return density((logit - self.test_mean(y)) / self.norm) / self.norm

    def training_density(self, logit: Numbers, y: int) -> Numbers:
        """Give the density of a class's training logits.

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
        margin, slope = inverse_prox(y * logit, self._strength(y))
        return self.test_density(y * margin, y) * slope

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
        return y * unchecked_prox(y * test_logit, self._strength(y))

    def _strength(self, y: int) -> Numbers:
        return self.gamma * self.minority_weight if y > 0 else self.gamma


def logistic(
    pi: ArrayLike,
    mu: ArrayLike,
    delta: ArrayLike,
    l2: ArrayLike = 0,
    minority_weight: ArrayLike = 1,
) -> LogisticLimit:
    """Give the limit of logistic regression [1]_.

    It minimises mean(w_y·log(1 + exp(−y·f(x)))) + l2·‖β‖² / 2, so scikit-learn's C is 1 / (n·l2).
    Without a penalty there is an optimum only above `separability_threshold`.

    Parameters
    ----------
    pi : array-like
        The minority's share of the rows.
    mu : array-like
        ‖μ‖: half the distance between the class means, in noise deviations.
    delta : array-like
        Rows per feature, n / d.
    l2 : array-like, default 0
        The ridge penalty.
    minority_weight : array-like, default 1
        The weight of a minority row's loss.

    Returns
    -------
    LogisticLimit
        Its slope, intercept, errors and laws of logits.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
    >>> round(float(logistic(pi=0.15, mu=1, delta=8).norm), 4)
    4.2059
    """
    pi, mu, delta, l2, weight = checked(
        pi=pi, mu=mu, delta=delta, l2=l2, minority_weight=minority_weight
    )
    has_optimum = (l2 > 0) | np.logical_not(max_margin(pi, mu, delta[None]).separable[0])
    if has_optimum.ndim == 0 and not has_optimum:
        raise InputError(no_optimum(separability_threshold(pi, mu), float(delta)))
    solutions = np.full((*pi.shape, 4), np.nan)
    for at in map(tuple, np.argwhere(has_optimum)):
        white = Spectrum(np.ones((2, 1)), np.array([1 / delta[at]]), np.array([4 * mu[at] ** 2]))
        shares = np.array([pi[at], 1 - pi[at]])
        solution = Equations(white, logistic_loss, shares, l2[at], (weight[at], 1)).solve()
        solutions[at] = (
            solution.m.mean(),
            solution.sigma[0],
            -np.diff(solution.m)[0] / 2,
            solution.gamma[0],
        )
    signal, norm, beta0, gamma = np.moveaxis(solutions, -1, 0)
    return LogisticLimit(
        mu=mu[()],
        minority_weight=weight[()],
        rho=signal * (mu > 0) / (norm * np.where(mu > 0, mu, 1)),
        beta0=beta0,
        norm=norm,
        gamma=gamma,
        **class_errors(signal, beta0, norm),
    )


def no_optimum(threshold: float, delta: float) -> str:
    return (
        f"Unpenalised logistic regression has an optimum only for delta > {threshold:.6g}, where "
        f"the data are not separable; got delta = {delta:g}. Give l2 > 0, or use the max-margin "
        "limit."
    )
