"""The exact max-margin solver: guess the support, pivot to the optimum, or go the sure way."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import PrecisionError
from imblogit.core.matrices import unit_of, without_offset
from imblogit.solvers.max_margin.augmented_lagrangian import augmented_lagrangian
from imblogit.solvers.max_margin.dual_coordinate_descent import compressed, guess_support
from imblogit.solvers.max_margin.pivoting import pivot
from imblogit.solvers.max_margin.problem import Margin, Problem


def solve(X: Matrix, y: Array, C: float = np.inf) -> Margin:
    """Minimise ‖w‖² / 2 + C·Σ (1 − y·(⟨x, w⟩ + b))₊², for float64 X and y = ±1.

    The answer has a relative duality gap below 1e-9.
    """
    X, offset = without_offset(compressed(X))
    unit = unit_of(X)
    # Rounding trouble in any path shows as a failed certificate, so it needs no warnings.
    with np.errstate(all="ignore"):
        problem = Problem(X if unit == 1 else X / unit, y, 1 / (2 * C) / unit / unit)
        if not np.isfinite(problem.softness):
            raise PrecisionError(f"C = {C:g} is too small for features of size {unit:.0e}.")
        margin = _fast(problem, exact=sparse.issparse(X)) or augmented_lagrangian(problem)
    slope = margin.slope / unit
    return replace(
        margin, slope=slope, intercept=margin.intercept - float(offset @ slope), unit=unit
    )


def _fast(problem: Problem, *, exact: bool) -> Margin | None:
    """Sparse sweeps are cheap enough to be exact from the start; dense ones only guess at first."""
    guess = guess_support(problem, exact=exact)
    if isinstance(guess, Margin):
        return guess
    margin = pivot(problem, guess.rows, guess.multipliers)
    if margin or exact or not guess.converging:
        return margin
    # Copies and interpolations of rows, as oversampling makes, stop pivoting but not the sweeps.
    return _fast(problem, exact=True)
