"""How many rows a target balanced error takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize.elementwise import find_root
from scipy.special import ndtr, ndtri

from imblogit.core.arrays import Array, Numbers
from imblogit.theory.arguments import checked
from imblogit.theory.separable import max_margin

# A fit needs this many rows of each class to set its intercept by leaving one out.
_FEWEST_OF_A_CLASS = 3


@dataclass(frozen=True)
class Plan:
    """The fewest rows for each rule, or infinity where no sample size reaches the target.

    Attributes
    ----------
    max_margin : float or ndarray
        Rows for the rebalanced max-margin classifier.
    mean_difference : float or ndarray
        Rows for the rule whose slope is the difference of the class means.
    bayes_error : float or ndarray
        The balanced error of the best possible classifier.
    """

    max_margin: Numbers
    mean_difference: Numbers
    bayes_error: Numbers


def plan(pi: ArrayLike, mu: ArrayLike, dim: ArrayLike, target_error: ArrayLike) -> Plan:
    """Find the sample sizes at which the limiting balanced error [1]_ meets a target.

    Each rule has its best intercept, and at least 3 rows of the minority.

    Parameters
    ----------
    pi : array-like
        The minority's share of the rows.
    mu : array-like
        ‖μ‖: half the distance between the class means, in noise deviations.
    dim : array-like
        The number of features.
    target_error : array-like
        The balanced error to reach, between 0 and 0.5.

    Returns
    -------
    Plan
        The fewest rows for two rules.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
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
    fewest = np.ceil(_FEWEST_OF_A_CLASS / np.minimum(pi, 1 - pi))
    for_max_margin = np.maximum(np.ceil(dim * np.exp(root.x)), fewest)
    return Plan(
        max_margin=np.where(possible & reached, for_max_margin, np.inf)[()],
        mean_difference=np.where(possible, np.maximum(np.ceil(dim * delta), fewest), np.inf)[()],
        bayes_error=ndtr(-mu),
    )
