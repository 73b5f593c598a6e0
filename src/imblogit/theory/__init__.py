"""Exact limits of linear classifiers on a two-class Gaussian mixture.

A row is in the minority (Y = +1) with probability `pi`, and x | Y ~ N(Yμ, I). The numbers of rows
and features grow with n / d → `delta`, and `mu` is ‖μ‖: half the distance between the class means,
in noise deviations. Arguments broadcast like NumPy's. Outside its regime a scalar call raises a
ValueError that names the threshold, and an array call gives NaN.
"""

from imblogit.theory.confidence import calibration, reliability_curve
from imblogit.theory.covariance import anisotropic
from imblogit.theory.nonseparable import logistic
from imblogit.theory.phases import high_imbalance
from imblogit.theory.planning import plan
from imblogit.theory.proximal import prox
from imblogit.theory.ridgeless import ridgeless_angle
from imblogit.theory.separable import max_margin, separability_threshold

__all__ = [
    "anisotropic",
    "calibration",
    "high_imbalance",
    "logistic",
    "max_margin",
    "plan",
    "prox",
    "reliability_curve",
    "ridgeless_angle",
    "separability_threshold",
]
