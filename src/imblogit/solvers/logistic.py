"""Logistic regression by Newton's method, converged at penalties as weak as 1e-10.

Minimise mean(weight·ℓ(y·(⟨x, slope⟩ + intercept))) + l2·‖slope‖² / 2, with ℓ(t) = log(1 + e⁻ᵗ).
The curvature ℓ″(t) = S(t)·S(−t) is computed as that product. As p·(1 − p) it rounds to 0 for
well-fitted rows, and whether the solver then gives up depends on the processor.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import expit, log_expit

from imblogit.arrays import Array
from imblogit.errors import PrecisionError
from imblogit.solvers.matrices import cholesky, cholesky_solve


def logistic(X: Array, y: Array, l2: float, weights: Array | None = None) -> tuple[Array, float]:
    """The slope and the intercept, for dense X (n × d). A positive y is the positive class."""
    return next(logistic_path(X, y, [l2], weights))


def logistic_path(
    X: Array, y: Array, penalties: Iterable[float], weights: Array | None = None
) -> Iterator[tuple[Array, float]]:
    """`logistic` for each penalty, each fit starting from the last."""
    n, d = X.shape
    # The slope lies in the span of the rows, so Newton's method can work there.
    basis = np.linalg.qr(X.T)[0] if d > 1.2 * n else None
    signed = np.column_stack([X if basis is None else X @ basis, np.ones(n)])
    signed *= np.where(y > 0, 1.0, -1.0)[:, None]
    theta = np.zeros(signed.shape[1])
    for l2 in penalties:
        theta = _newton(signed, (1 if weights is None else weights) * np.full(n, 1 / n), l2, theta)
        yield theta[:-1] if basis is None else basis @ theta[:-1], theta[-1]


def _newton(signed: Array, weights: Array, l2: float, theta: Array) -> Array:
    """`signed` has the rows y·(x, 1), and theta is (slope, intercept)."""
    penalty = np.append(np.full(len(theta) - 1, l2), 0)
    # At the optimum the loss's gradient is of the size of l2, so the tolerance follows it.
    tolerance = min(1e-8, 1e-4 * l2 or 1)

    def evaluate(theta: Array) -> tuple[float, Array, Array]:
        margins = signed @ theta
        value = penalty @ theta**2 / 2 - weights @ log_expit(margins)
        return value, penalty * theta - (weights * expit(-margins)) @ signed, margins

    value, gradient, margins = evaluate(theta)
    while (steepest := np.abs(gradient).max()) > tolerance:
        rows = signed * np.sqrt(weights * expit(margins) * expit(-margins))[:, None]
        hessian = rows.T @ rows
        hessian.flat[:: len(theta) + 1] += penalty + 1e-13 * hessian.diagonal()
        if (factor := cholesky(hessian)) is None:
            raise PrecisionError("Logistic regression has no single optimum here; add a penalty.")
        step, before = -cholesky_solve(factor, gradient), value
        promised = gradient @ step
        for length in 0.5 ** np.arange(60):
            value, gradient, margins = evaluate(theta + length * step)
            # Armijo's condition, with room for rounding, which near the optimum hides the gain.
            if value <= before * (1 + 1e-10) + 1e-4 * length * promised:
                break
        if not (value < before or np.abs(gradient).max() < steepest / 2):
            raise PrecisionError(f"Logistic regression stalled at l2 = {l2:g}; raise it.")
        theta = theta + length * step
    return theta
