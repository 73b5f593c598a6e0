"""Converged logistic fits, by scikit-learn."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from imblogit.arrays import Array


def logistic(X: Array, y: Array, l2: float, weights: Array | None = None) -> tuple[Array, float]:
    """The slope and intercept that minimise the mean weighted loss + l2·‖slope‖² / 2."""
    return next(logistic_path(X, y, [l2], weights))


def logistic_path(
    X: Array, y: Array, penalties: Iterable[float], weights: Array | None = None
) -> Iterator[tuple[Array, float]]:
    """`logistic` for each penalty, each fit starting from the last."""
    # The slope lies in the span of the rows, so Newton's method can work there.
    basis = np.linalg.qr(X.T)[0] if X.shape[1] > 1.2 * len(X) else None
    rows = X if basis is None else X @ basis
    model = LogisticRegression(solver="newton-cholesky", warm_start=True, max_iter=300)
    for l2 in penalties:
        # At the optimum the loss's gradient is of the size of l2, so the tolerance follows it.
        C, tolerance = 1 / (len(X) * l2) if l2 else np.inf, min(1e-8, 1e-4 * l2 or 1)
        converged(model.set_params(C=C, tol=tolerance), rows, y, sample_weight=weights)
        yield (
            model.coef_[0].copy() if basis is None else basis @ model.coef_[0],
            model.intercept_[0],
        )


def converged(model: Any, X: Array, y: Array, **options: Any) -> Any:
    """Fit, and fail if the optimiser stopped early: no picture may depend on an iteration cap."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        return model.fit(X, y, **options)
