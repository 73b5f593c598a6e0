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
    """The fitted logit ⟨x, β⟩ + beta0 with ‖β‖ = `norm`, in the limit.

    `rho` is the cosine between β and μ, and `gamma` the strength of the proximal map that turns
    test logits into training logits. In the methods, `y` is +1 for the minority and −1 otherwise.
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
        return y * self.norm * self.rho * self.mu + self.beta0

    def test_density(self, logit: Numbers, y: int) -> Numbers:
        return density((logit - self.test_mean(y)) / self.norm) / self.norm

    def training_density(self, logit: Numbers, y: int) -> Numbers:
        margin, slope = inverse_prox(y * logit, self._strength(y))
        return self.test_density(y * margin, y) * slope

    def training_logit(self, test_logit: Numbers, y: int) -> Numbers:
        """What a row's logit becomes once the row joins the training set."""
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
    """The limit of: minimise mean(w_y·log(1 + exp(−y·f(x)))) + l2·‖β‖² / 2.

    w_y is `minority_weight` for the minority and 1 for the majority. scikit-learn's C is
    1 / (n·l2). Without a penalty there is an optimum only above `separability_threshold`.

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
        found = Equations(white, logistic_loss, shares, l2[at], (weight[at], 1)).solve()
        solutions[at] = found.m.mean(), found.sigma[0], -np.diff(found.m)[0] / 2, found.gamma[0]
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
