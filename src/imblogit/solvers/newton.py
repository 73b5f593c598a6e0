"""Newton's method with an exact line search, and approximate leave-one-out by one more step.

    minimise λ‖w‖² / 2 + Σ weight·ℓ(f),   f = Xw + b

X is n × d. For one output f has n entries and w has d; for m, they are n × m and d × m. With
u = −weight·ℓ′(f) and W = weight·ℓ″(f), the optimum has λw = Xᵀu. The left-out step is that of
Rahnama Rad and Maleki (2020).
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from imblogit.core.arrays import Array, Numbers
from imblogit.core.errors import PrecisionError
from imblogit.solvers.hat_matrix import Design, HatMatrix
from imblogit.solvers.losses import Loss

# One step is too few for a row whose absence lowers the objective by this share. It is refitted.
# The share was chosen by hand.
_PIVOTAL = 0.025
# The limit on refits: as many as take this many operations for a step each, or this few.
_WORK = 1e10
_FEWEST_REFITS = 3


@dataclass(frozen=True)
class Optimum:
    slope: Array
    intercept: Numbers
    logits: Array
    value: float
    u: Array
    W: Array
    hat_matrix: HatMatrix


def minimise(
    design: Design,
    loss: Loss,
    weights: Array,
    *,
    l2: float = 1.0,
    start: tuple[Array, Numbers] | None = None,
    tolerance: float = 1e-8,
) -> Optimum:
    """Ends with the first step that moves no logit by `tolerance`, or by that share of itself."""
    X = design.X
    slope, intercept = start or (np.zeros(X.shape[1]), 0.0)
    logits = X @ slope + intercept

    def objective(slope: Array, logits: Array) -> float:
        return l2 * np.vdot(slope, slope) / 2 + weights @ loss(logits)[0]

    def descent(length: float) -> float:
        """How fast the objective falls, that far along the present step."""
        _, u, _ = loss(logits + length * df)
        u = _by_row(weights, u)
        return np.vdot(u, df) - l2 * np.vdot(slope + length * dw, dw)

    def derivatives(logits: Array) -> tuple[Array, Array]:
        _, u, W = loss(logits)
        u = _by_row(weights, u)
        W = _by_row(weights, W)
        # With no row short of its margin, any curvature gives a step that shrinks the slope.
        return u, W if W.any() else W + 1

    value = objective(slope, logits)
    previous = np.inf
    stalls = 0
    hat_matrix = None
    while True:
        u, W = derivatives(logits)
        if hat_matrix is None or not np.array_equal(W, hat_matrix.W):
            hat_matrix = design.hat_matrix(W, l2)
        dw, db = hat_matrix.step(u, slope)
        df = X @ dw + db
        size = np.max(np.abs(df) / np.maximum(np.abs(logits), 1))
        decrement = descent(0)
        before = value
        length = 1.0
        if objective(slope + dw, logits + df) > before and descent(1) < 0 < decrement:
            # Unlike halving the step, this goes past the kink at which a far row enters.
            length = brentq(descent, 0, 1, xtol=1e-300, rtol=1e-9, disp=False)
        slope = slope + length * dw
        intercept = intercept + length * db
        logits = logits + length * df
        value = objective(slope, logits)
        # One step without gain may only have brought a far row to its kink.
        has_gained = value < before * (1 - 1e-13) or size < previous / 2
        stalls = 0 if has_gained else stalls + 1
        if size < tolerance or (stalls and decrement < 1e-9 * value):
            return Optimum(slope, intercept, logits, value, *derivatives(logits), hat_matrix)
        if stalls > 2 or not value > 1e-200:
            raise PrecisionError("The fit has no optimum in double precision. Raise the penalty.")
        previous = size


def left_out(design: Design, loss: Loss, weights: Array, codes: Array, fit: Optimum) -> Array:
    """Each row's logit without it, and with the rest of its class making up its weight.

    Otherwise a row's absence tilts the intercept against its own class, which biases any
    comparison of rows from different fits, such as an AUC. With ρ the row's weight over that of
    the rest of its class, and A as in `hat_matrix`, one Newton step moves its logit by

        (1 − Aᵢᵢ·Wᵢ)⁻¹ · [ρ·(A·u of its class)ᵢ − (1 + ρ)·Aᵢᵢ·uᵢ]
    """
    rho = weights / np.maximum(np.bincount(codes, weights)[codes] - weights, 1e-300)
    A_u = np.empty(fit.logits.shape)
    for code in range(codes.max() + 1):
        own = codes == code
        dw, db = fit.hat_matrix.step(_by_row(own, fit.u), np.zeros(fit.slope.shape))
        A_u[own] = (design.X @ dw + db)[own]
    moves = fit.hat_matrix.without_each_row(_by_row(1 + rho, fit.u), _by_row(rho, A_u))
    logits = fit.logits + moves
    drops = -(fit.u * moves).reshape(len(codes), -1).sum(axis=1) / 2
    work_per_step = len(codes) * min(fit.logits.size, fit.slope.size) ** 2
    affordable = max(int(_WORK / work_per_step), _FEWEST_REFITS)
    pivotal = np.sum(drops > _PIVOTAL * fit.value)
    for row in np.argsort(-drops)[: min(pivotal, affordable)]:
        others = weights * (1 + rho[row] * (codes == codes[row]))
        others[row] = 0
        start = fit.slope, fit.intercept
        logits[row] = minimise(design, loss, others, start=start, tolerance=0.05).logits[row]
    return logits


def _by_row(factors: Array, values: Array) -> Array:
    """Each row's values times its factor, whatever further axes they have."""
    return (values.T * factors).T
