"""The phases of max-margin classification when the minority's share vanishes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from imblogit.core.arrays import Numbers
from imblogit.core.errors import InputError
from imblogit.theory.arguments import checked


@dataclass(frozen=True)
class HighImbalance:
    """A phase, and the margin ratios τ = dʳ for which both errors vanish in it.

    Attributes
    ----------
    phase : str or ndarray
        Its name.
    r_low, r_high : float or ndarray
        The range of r, or NaN if none is known.
    """

    phase: Numbers
    r_low: Numbers
    r_high: Numbers


def high_imbalance(a: ArrayLike, b: ArrayLike, c: ArrayLike) -> HighImbalance:
    """Give the phase of max-margin classification as d grows and the minority's share vanishes.

    It is "high signal" (τ = 1 works), "moderate signal" (τ must grow), "low signal" (nothing beats
    a coin), "boundary" between two of them, or "undefined" for a − c ≥ 1 [1]_.

    Parameters
    ----------
    a : array-like
        The minority's share is d⁻ᵃ.
    b : array-like
        ‖μ‖² is in proportion to dᵇ.
    c : array-like
        There are d^(c + 1) rows.

    Returns
    -------
    HighImbalance
        The phase, and the margin ratios that work.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
    >>> high_imbalance(a=0.6, b=0.3, c=0.1).phase
    'moderate signal'
    """
    a, b, c = checked(a=a, b=b, c=c)
    # Rounded, so that 0.4 − 0.1 is on the boundary b = 0.3.
    scarcity = np.round(a - c, 12)
    b = np.round(b, 12)
    if scarcity.ndim == 0 and scarcity >= 1:
        raise InputError(f"The minority's count grows only for a - c < 1; got {scarcity:g}.")
    cases = [
        scarcity >= 1,
        scarcity < b,
        (b < scarcity) & (scarcity < 2 * b),
        scarcity > 2 * b,
    ]
    phase = np.select(
        cases, ["undefined", "high signal", "moderate signal", "low signal"], "boundary"
    )
    return HighImbalance(
        phase=phase if phase.ndim else str(phase),
        r_low=np.select(cases, [np.nan, 0, scarcity - b, np.nan], np.nan)[()],
        r_high=np.select(cases, [np.nan, b / 2, scarcity / 2, np.nan], np.nan)[()],
    )
