"""Softmax regression on separable data, converged at penalties too weak for the usual solvers.

There the loss of a row is about 1e-11, which the usual log-sum-exp loses to rounding. Here it is
computed from the odds against the row's own class, and only rows near the margin are revisited.
"""

import numpy as np
from numpy.typing import DTypeLike
from scipy.optimize import minimize

from imblogit.core.arrays import Array
from imblogit.core.errors import PrecisionError

TOLERANCE = 1e-3
# The same for the stages that only lead up to the answer.
_ROUGH = 0.1
# A row whose loss is below this share of the typical support row's has no say.
_NEGLIGIBLE = 1e-4


def fit_softmax(X: Array, codes: Array, C: float) -> tuple[Array, Array]:
    """Minimise ‖W‖² / 2 + C·Σ loss, until the gradient is below `TOLERANCE` of ‖W‖.

    Returns the slopes (classes × features) and the intercepts. X may be in single precision, whose
    faster products give the start; the last steps and the test of convergence are in double.
    """
    parameters, rows = _start(X, codes, C)
    negligible, lowest = _NEGLIGIBLE, np.inf
    while True:
        parameters = _descend(X[rows].astype(float), codes[rows], C, parameters, TOLERANCE / 2)
        value, gradient, losses = _objective(X, codes, C, parameters, np.float64)
        if np.linalg.norm(gradient) < TOLERANCE * np.linalg.norm(parameters[:, :-1]):
            return parameters[:, :-1], parameters[:, -1]
        # The working set only grows, and on all the rows each descent must gain; so this ends.
        if len(rows) == len(X) and not value < lowest * (1 - 1e-12):
            raise PrecisionError(f"Softmax regression did not converge at C = {C:g}; lower it.")
        negligible, lowest = negligible / 100, value if len(rows) == len(X) else np.inf
        rows = np.union1d(rows, _bearing(losses, negligible))


def _start(X: Array, codes: Array, C: float) -> tuple[Array, Array]:
    """Rough parameters and the rows near their margin, from a path of ever weaker penalties."""
    parameters = np.zeros((codes.max() + 1, X.shape[1] + 1))
    rows, earlier = np.arange(len(codes)), None
    first = min(C, 0.1 / np.mean(X[:100] ** 2))
    for stage in np.geomspace(first, C, 1 + int(np.ceil(np.log(C / first) / 4))):
        near = X[rows] if len(rows) < len(X) else X
        parameters = _descend(near, codes[rows], stage, parameters, _ROUGH)
        rows = _bearing(_objective(X, codes, stage, parameters, X.dtype)[2], _NEGLIGIBLE)
        if stage < C:
            # The weights grow as log C, so two stages predict the next.
            step = 0 if earlier is None else parameters - earlier
            earlier, parameters = parameters, parameters + step
    return parameters, rows


def _bearing(losses: Array, negligible: float) -> Array:
    return np.flatnonzero(losses >= negligible * (losses @ losses) / losses.sum())


def _descend(X: Array, codes: Array, C: float, start: Array, tolerance: float) -> Array:
    latest = start

    def objective(flat: Array) -> tuple[float, Array]:
        nonlocal latest
        value, latest, _ = _objective(X, codes, C, flat.reshape(start.shape), X.dtype)
        # The logarithm tames the exponential walls that a long step runs into.
        return np.log(value), latest.ravel() / value

    def stop_when_flat(flat: Array) -> None:
        if np.linalg.norm(latest) < tolerance * np.linalg.norm(flat):
            raise StopIteration

    options = {"ftol": 0, "gtol": 0, "maxiter": 2000, "maxcor": 20}
    found = minimize(
        objective,
        start.ravel(),
        jac=True,
        method="L-BFGS-B",
        callback=stop_when_flat,
        options=options,
    )
    return found.x.reshape(start.shape)


def _objective(
    X: Array, codes: Array, C: float, parameters: Array, precision: DTypeLike
) -> tuple[float, Array, Array]:
    """Its value, its gradient, and each row's loss, from products in the given precision."""
    slopes, intercepts = parameters[:, :-1], parameters[:, -1]
    gradient, losses = parameters.copy(), np.empty(len(codes))
    gradient[:, -1] = 0
    # Only differences of logits matter, and the residuals sum to 0, so one class needs no product.
    narrow = (slopes[1:] - slopes[0]).astype(precision)
    # Each block is used twice while it is still in cache. A matrix product would copy it first.
    size = max(2**19 // X.shape[1], 16)
    for start in range(0, len(X), size):
        part = slice(start, start + size)
        block = X[part].astype(precision, copy=False)
        logits = np.tile(intercepts, (len(block), 1))
        logits[:, 1:] += np.matvec(block, narrow).T
        own = np.arange(len(logits)), codes[part]
        odds = np.exp(np.minimum(logits - logits[own][:, None], 600))
        odds[own] = 0
        against = odds.sum(axis=1)
        losses[part] = np.log1p(against)
        odds[own] = -against
        residuals = C * odds / (1 + against[:, None])
        pulled = np.vecmat(residuals.T[1:].astype(precision, order="C"), block)
        gradient[1:, :-1] += pulled
        gradient[0, :-1] -= pulled.sum(axis=0)
        gradient[:, -1] += residuals.sum(axis=0)
    return np.sum(slopes**2) / 2 + C * losses.sum(), gradient, losses
