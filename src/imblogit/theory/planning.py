"""How many rows a target balanced error takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize.elementwise import find_root
from scipy.special import ndtr, ndtri

from imblogit.core.arrays import Array, Numbers
from imblogit.theory.arguments import checked
from imblogit.theory.separable import max_margin


@dataclass(frozen=True)
class Plan:
    """The fewest rows for each rule, or infinity where no sample size reaches the target."""

    max_margin: Numbers
    mean_difference: Numbers
    bayes_error: Numbers


def plan(pi: ArrayLike, mu: ArrayLike, dim: ArrayLike, target_error: ArrayLike) -> Plan:
    """Sample sizes at which the limiting balanced error, at the best intercept, meets the target.

    >>> int(plan(pi=0.05, mu=2, dim=2000, target_error=0.1).mean_difference)
    1834
    """
    pi, mu, dim, target_error = checked(pi=pi, mu=mu, dim=dim, target_error=target_error)
    signal = -ndtri(target_error)
    possible = signal < mu
    rho = np.where(possible, signal / np.maximum(mu, signal), 0.5)
    # The difference of the class means has ρ⁻² = 1 + 1 / (4·mu²·δ·π(1 − π)).
    delta = rho**4 / (4 * signal**2 * pi * (1 - pi) * (1 - rho**2))

    # Max-margin's ρ rises with δ until separability ends, and never exceeds that rule's. Past that
    # end it counts as 1, so a target out of reach leaves a jump and no root.
    def excess(log_delta: Array, pi: Array, mu: Array, rho: Array) -> Array:
        return np.nan_to_num(max_margin(pi, mu, np.exp(log_delta)[None]).rho[0], nan=1) - rho

    root = find_root(excess, (np.log(delta) - 1, np.log(delta) + 60), args=(pi, mu, rho))
    reached = np.abs(root.f_x) < 1e-9
    return Plan(
        max_margin=np.where(possible & reached, np.ceil(dim * np.exp(root.x)), np.inf)[()],
        mean_difference=np.where(possible, np.ceil(dim * delta), np.inf)[()],
        bayes_error=ndtr(-mu),
    )
