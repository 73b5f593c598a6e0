"""How logistic regression approaches max-margin as its penalty vanishes."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from imblogit.theory.gaussian import density, panel_rule
from imblogit.theory.nonseparable import logistic
from imblogit.theory.separable import max_margin

# Below this the quadrature cannot tell an angle from 0.
_NO_ANGLE = 1e-6


def ridgeless_angle(pi: float, mu: float, delta: float, l2: float) -> float:
    """Give the limiting angle between the slopes of logistic regression and of max-margin.

    Parameters
    ----------
    pi : float
        The minority's share of the rows.
    mu : float
        ‖μ‖: half the distance between the class means, in noise deviations.
    delta : float
        Rows per feature, n / d.
    l2 : float
        The ridge penalty.

    Returns
    -------
    float
        The angle in radians. It vanishes with the penalty [1]_.

    References
    ----------
    .. [1] Rosset, Zhu and Hastie (2003). Margin maximizing loss functions. Advances in Neural
       Information Processing Systems 16.
    """
    hard = max_margin(pi, mu, delta)
    soft = logistic(pi, mu, delta, l2)
    noise, width = panel_rule(np.linspace(-9, 9, 361))
    classes = []
    for y, share in ((1, pi), (-1, 1 - pi)):
        test = soft.test_mean(y) + y * soft.norm * noise
        displacement = y * (soft.training_logit(test, y) - test) / soft.norm
        shortfall = y * (hard.margin_logit(y) - hard.test_mean(y))
        classes.append((share * width * density(noise) * displacement, shortfall))

    def excess(angle: float) -> float:
        cosine = np.cos(angle)
        sine = np.sin(angle)
        joint = 0.0
        for weights, shortfall in classes:
            t = (shortfall - cosine * noise) / sine
            joint += sine * weights @ (t * ndtr(t) + density(t))
        return hard.rho * soft.rho + delta * joint - cosine

    return brentq(excess, _NO_ANGLE, np.pi / 2) if excess(_NO_ANGLE) < 0 else 0.0
