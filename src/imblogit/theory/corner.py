"""How training moves the logits of a row of one of K classes.

Logits z (P × (K − 1)) are in an orthonormal basis of the scores that sum to 0, and a row's margins
over the other classes are z·Aᵀ. Training takes z to

    p = argmin loss(p) + (p − z)ᵀV⁻¹(p − z) / 2,   that is p = z + uV with u = αA

where α is the rivals' probabilities for the softmax, and the multipliers for the hard margin.
"""

import numpy as np

from imblogit.core.arrays import Array

# A hundredth of the tolerance of the equations that these solutions enter.
_TOLERANCE = 1e-9
_MOST_STEPS = 200


def hard_margin(margins: Array, B: Array, alpha: Array) -> Array:
    """The α ≥ 0 that projects onto the corner where each margin, margins + αB, is 1 or more.

    B is AVAᵀ. Gauss and Seidel's sweeps start from the given α.
    """
    rows = np.arange(len(alpha))
    alpha = alpha.copy()
    for _ in range(10 * _MOST_STEPS):
        own = alpha[rows].T.copy()
        shortfall = (1 - margins[rows]).T.copy()
        before = own.copy()
        for j, column in enumerate(B):
            own[j] = np.maximum(own[j] + (shortfall[j] - column @ own) / column[j], 0)
        alpha[rows] = own.T
        moves = np.abs(own - before).max(axis=0) * B.max()
        rows = rows[moves > _TOLERANCE * (1 + np.abs(shortfall).max(axis=0))]
        if not len(rows):
            break
    return alpha


def softmax(margins: Array, B: Array, moved: Array) -> tuple[Array, Array]:
    """α and the training margins, by damped Newton steps from the guess `moved`."""
    moved = moved.copy()
    rows = np.arange(len(margins))
    metric = np.linalg.inv(B)

    def objective(p: Array, z: Array) -> tuple[Array, Array]:
        # From the odds against the row's own class, so that a loss of 1e-20 keeps its digits.
        top = np.maximum(-p.min(axis=1), 0)
        odds = np.exp(-p - top[:, None])
        loss = top + np.log1p(np.expm1(-top) + odds.sum(axis=1))
        return loss + np.sum((p - z) @ metric * (p - z), axis=1) / 2, np.exp(-p - loss[:, None])

    for _ in range(_MOST_STEPS):
        p = moved[rows]
        z = margins[rows]
        value, alpha = objective(p, z)
        hessian = metric + alpha[:, :, None] * (np.eye(len(B)) - alpha[:, None])
        step = np.linalg.solve(hessian, (alpha - (p - z) @ metric)[..., None])[..., 0]
        sizes = np.abs(step).max(axis=1)
        # The loss is near its quadratic within half a unit. A longer step is halved until it gains.
        too_long = np.flatnonzero(sizes > 0.5)
        while len(too_long):
            tried, _ = objective(p[too_long] + step[too_long], z[too_long])
            too_long = too_long[tried > value[too_long]]
            step[too_long] /= 2
        moved[rows] = p + step
        rows = rows[sizes**2 > _TOLERANCE]
        if not len(rows):
            break
    return objective(moved, margins)[1], moved
