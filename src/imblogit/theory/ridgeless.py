"""How logistic regression approaches max-margin as its penalty vanishes."""

import numpy as np

from imblogit.theory.gaussian import density, log_partial_moments, panel_rule
from imblogit.theory.nonseparable import logistic
from imblogit.theory.separable import max_margin


def ridgeless_angle(pi: float, mu: float, delta: float, l2: float) -> float:
    """The limiting angle, in radians, between the two slopes fitted to the same separable sample.

    With D the displacement of a row's logit by training, per unit of slope, one fit has
    1 = ρ² + δ·E[D²]. Two fits with cosine c see noise with correlation c, and
    c = ρ₁ρ₂ + δ·E[D₁D₂] in the same way.
    """
    hard, soft = max_margin(pi, mu, delta), logistic(pi, mu, delta, l2)
    noise, width = panel_rule(np.linspace(-9, 9, 361))
    classes = []
    for y, share in ((1, pi), (-1, 1 - pi)):
        test = soft.test_mean(y) + y * soft.norm * noise
        displacement = y * (soft.training_logit(test, y) - test) / soft.norm
        shortfall = y * (hard.margin_logit(y) - hard.test_mean(y))
        classes.append((share * width * density(noise) * displacement, shortfall))

    low, high = 0.0, np.pi / 2
    for _ in range(45):
        angle = (low + high) / 2
        cosine, sine = np.cos(angle), np.sin(angle)
        joint = sum(
            weights @ (sine * np.exp(log_partial_moments((shortfall - cosine * noise) / sine)[1]))
            for weights, shortfall in classes
        )
        low, high = (low, angle) if hard.rho * soft.rho + delta * joint > cosine else (angle, high)
    return float(angle)
