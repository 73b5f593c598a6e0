"""Converged fits by scikit-learn."""

import warnings
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from imblogit.arrays import Array


def converged(model: Any, X: Array, y: Array, **options: Any) -> Any:
    """Fit, and fail if the optimiser stopped early: no picture may depend on an iteration cap."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        return model.fit(X, y, **options)
