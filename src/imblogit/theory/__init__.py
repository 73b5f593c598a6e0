"""Exact limits of linear classifiers on a two-class Gaussian mixture.

A row is in the minority (Y = +1) with probability `pi`, and x | Y ~ N(Yμ, I). The numbers of rows
and features grow with n / d → `delta`, and `mu` is ‖μ‖: half the distance between the class means,
in noise deviations. Arguments broadcast like NumPy's. Outside its regime a scalar call raises a
ValueError that names the threshold, and an array call gives NaN.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
