"""Softmax regression on separable data, converged at penalties too weak for the usual solvers.

There the loss of a row is about 1e-11, which the usual log-sum-exp loses to rounding. Here it is
computed from the odds against the row's own class, and only rows near the margin are revisited.
"""

import numpy as np
from scipy.optimize import minimize

from imblogit.arrays import Array
from imblogit.errors import PrecisionError

TOLERANCE = 1e-3
# A row whose loss is below this share of the typical support row's has no say.
_NEGLIGIBLE = 1e-4


def fit_softmax(X: Array, codes: Array, C: float) -> tuple[Array, Array]:
    """Minimise ‖W‖² / 2 + C·Σ loss, until the gradient is below `TOLERANCE` of ‖W‖.

    Returns the slopes (classes × features) and the intercepts. Products use X's own precision.
    """
    parameters = np.zeros((codes.max() + 1, X.shape[1] + 1))
    rows = np.arange(len(codes))
    # The weights grow as log C, so each stage starts close to its optimum.
    first = min(C, 0.1 / np.mean(X[:100] ** 2))
    stages = np.geomspace(first, C, 1 + int(np.ceil(np.log(C / first) / 4)))
    earlier = None
    for stage in [*stages[:-1], *[C] * 10]:
        tolerance = TOLERANCE / 2 if stage == C else 0.1
        parameters = _descend(
            X[rows] if len(rows) < len(X) else X, codes[rows], stage, parameters, tolerance
        )
        _, gradient, losses = _objective(X, codes, stage, parameters)
        if stage == C and np.linalg.norm(gradient) < TOLERANCE * np.linalg.norm(parameters[:, :-1]):
            return parameters[:, :-1], parameters[:, -1]
        rows = np.flatnonzero(losses > _NEGLIGIBLE * (losses @ losses) / losses.sum())
        if stage < C:
            earlier, parameters = (
                parameters,
                parameters if earlier is None else 2 * parameters - earlier,
            )
    raise PrecisionError(f"Softmax regression did not converge at C = {C:g}; lower it.")


def _descend(X: Array, codes: Array, C: float, start: Array, tolerance: float) -> Array:
    latest = start

    def objective(flat: Array) -> tuple[float, Array]:
        nonlocal latest
        value, latest, _ = _objective(X, codes, C, flat.reshape(start.shape))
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


def _objective(X: Array, codes: Array, C: float, parameters: Array) -> tuple[float, Array, Array]:
    """Its value, its gradient, and each row's loss."""
    slopes, intercepts = parameters[:, :-1], parameters[:, -1]
    gradient, losses = parameters.copy(), np.empty(len(codes))
    gradient[:, -1] = 0
    narrow = slopes.T.astype(X.dtype)
    # Each block is used twice while it is still in cache.
    size = max(2**18 // X.shape[1], 16)
    for start in range(0, len(X), size):
        part = slice(start, start + size)
        logits = X[part] @ narrow + intercepts
        own = np.arange(len(logits)), codes[part]
        odds = np.exp(np.minimum(logits - logits[own][:, None], 600))
        odds[own] = 0
        against = odds.sum(axis=1)
        losses[part] = np.log1p(against)
        odds[own] = -against
        pulls = C * odds / (1 + against[:, None])
        gradient[:, :-1] += pulls.T.astype(X.dtype) @ X[part]
        gradient[:, -1] += pulls.sum(axis=0)
    return np.sum(slopes**2) / 2 + C * losses.sum(), gradient, losses
