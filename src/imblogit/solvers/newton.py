"""Linear fits with a smooth loss ℓ, by Newton's method, and their left-out logits.

Minimise λ‖w‖² / 2 + Σ weight·ℓ(f), with f = ⟨x, w⟩ + b. At the optimum λw = Σ pull·x. The logits
are n numbers, or n × m for a loss of several classes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from imblogit.core.arrays import Array, Numbers
from imblogit.core.errors import PrecisionError
from imblogit.solvers.losses import Loss
from imblogit.solvers.smoother import Design, Smoother

# One step is too few for a row that holds up this share of the objective, so it is refitted.
_PIVOTAL = 0.025
# The most pivotal rows are, within this much arithmetic for a step of each, and 3 in any case.
_WORK = 1e10


@dataclass(frozen=True)
class Optimum:
    """The pulls and curvatures include the weights."""

    slope: Array
    intercept: Numbers
    logits: Array
    value: float
    pulls: Array
    curvatures: Array
    smoother: Smoother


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
        pulls = (loss(logits + length * change)[1].T * weights).T
        return np.vdot(pulls, change) - l2 * np.vdot(slope + length * turn, turn)

    def derivatives(logits: Array) -> tuple[Array, Array]:
        pulls, curvatures = ((each.T * weights).T for each in loss(logits)[1:])
        # With no row short of its margin, any curvature gives a step that shrinks the slope.
        return pulls, curvatures if curvatures.any() else curvatures + 1

    value, previous, stalls, smoother = objective(slope, logits), np.inf, 0, None
    while True:
        pulls, curvatures = derivatives(logits)
        if smoother is None or not np.array_equal(curvatures, smoother.curvatures):
            smoother = design.smoother(curvatures, l2)
        turn, shift = smoother.step(pulls, slope)
        change = X @ turn + shift
        size = np.max(np.abs(change) / np.maximum(np.abs(logits), 1))
        promised, before, length = descent(0), value, 1.0
        if objective(slope + turn, logits + change) > before and descent(1) < 0 < promised:
            # Unlike halving the step, this goes past the kink at which a far row enters.
            length = brentq(descent, 0, 1, xtol=1e-300, rtol=1e-9, disp=False)
        slope, intercept = slope + length * turn, intercept + length * shift
        logits = logits + length * change
        value = objective(slope, logits)
        # One step without gain may only have brought a far row to its kink.
        stalls = 0 if value < before * (1 - 1e-13) or size < previous / 2 else stalls + 1
        if size < tolerance or (stalls and promised < 1e-9 * value):
            return Optimum(slope, intercept, logits, value, *derivatives(logits), smoother)
        if stalls > 2 or not value > 1e-200:
            raise PrecisionError("The fit has no optimum in double precision. Raise the penalty.")
        previous = size


def left_out(design: Design, loss: Loss, weights: Array, codes: Array, fit: Optimum) -> Array:
    """Each row's logit without it, and with the rest of its class making up its weight.

    Otherwise a row's absence tilts the intercept against its own class, which biases any
    comparison of rows from different fits, such as an AUC. With ρ the row's weight over that of
    the rest of its class, and A as in `smoother`, one Newton step moves its logit by

        (1 − Aᵢᵢ·Wᵢ)⁻¹ · [ρ·(A·its class's pulls)ᵢ − (1 + ρ)·Aᵢᵢ·pullᵢ]
    """
    rho = weights / np.maximum(np.bincount(codes, weights)[codes] - weights, 1e-300)
    made_up = np.empty(fit.logits.shape)
    for code in range(codes.max() + 1):
        own = codes == code
        turn, shift = fit.smoother.step((fit.pulls.T * own).T, np.zeros(fit.slope.shape))
        made_up[own] = (design.X @ turn + shift)[own]
    moves = fit.smoother.without_each_row((fit.pulls.T * (1 + rho)).T, (made_up.T * rho).T)
    logits = fit.logits + moves
    held_up = -(fit.pulls * moves).reshape(len(codes), -1).sum(axis=1) / 2
    most = max(int(_WORK / len(codes) / min(fit.logits.size, fit.slope.size) ** 2), 3)
    for row in np.argsort(-held_up)[: min(np.sum(held_up > _PIVOTAL * fit.value), most)]:
        others = weights * (1 + rho[row] * (codes == codes[row]))
        others[row] = 0
        start = fit.slope, fit.intercept
        logits[row] = minimise(design, loss, others, start=start, tolerance=0.05).logits[row]
    return logits
