"""The margin problem, and the duality gap that certifies an answer to it."""

from dataclasses import dataclass

import numpy as np

from imblogit.core.arrays import Array, Matrix, Numbers

# Seven digits above rounding, which sums over many rows can still reach.
GAP_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Margin:
    """The optimal logit ⟨x, slope⟩ + intercept, scaled so that the margin is at ±1.

    The multipliers are those of X / unit, which keeps them within the range of a float.
    """

    slope: Array
    intercept: float
    multipliers: Array
    gap: float
    unit: float = 1.0


@dataclass(frozen=True)
class Problem:
    """Minimise ‖w‖² / 2 + Σ (1 − y·(⟨x, w⟩ + b))₊² / (2·softness), with y = ±1.

    X is n × d, and a softness of 0 is the hard margin. The dual, over multipliers α ≥ 0 with
    yᵀα = 0, is to maximise Σα − ‖Xᵀ(y·α)‖² / 2 − softness·‖α‖² / 2.
    """

    X: Matrix
    y: Array
    softness: float

    def certify(
        self, slope: Array, intercept: float, multipliers: Array, logits: Array | None = None
    ) -> Margin | None:
        """Make both points feasible, and accept them if their objectives agree.

        `logits` is X @ slope, if the caller has it.
        """
        positive = self.y > 0
        multipliers = np.maximum(multipliers, 0)
        masses = multipliers[positive].sum(), multipliers[~positive].sum()
        if not min(masses) > 0:
            return None
        multipliers *= np.mean(masses) / np.where(positive, *masses)
        w_dual = self.X.T @ (self.y * multipliers)
        dual = multipliers.sum() - (w_dual @ w_dual + self.softness * multipliers @ multipliers) / 2

        logits = self.X @ slope if logits is None else logits
        shortfall = np.maximum(1 - self.y * (logits + intercept), 0)
        primal = np.inf
        if self.softness:
            primal = (slope @ slope + shortfall @ shortfall / self.softness) / 2
        low = logits[positive].min()
        high = logits[~positive].max()
        # Stretching a separating slope until nothing falls short is feasible at any softness.
        stretched = 2 * (slope @ slope) / (low - high) ** 2 if low > high else np.inf
        if stretched < primal:
            primal = stretched
            slope = 2 * slope / (low - high)
            intercept = (low + high) / (high - low)
        gap = 1 - dual / primal
        if abs(gap) < GAP_TOLERANCE:
            return Margin(slope, float(intercept), multipliers, max(float(gap), 0.0))
        return None


def rebalance(margin: Numbers, intercept: Numbers, tau: Numbers) -> tuple[Numbers, Numbers]:
    """The margin of y = −1 and the intercept, once y = +1 gets τ times that margin."""
    kappa = 2 * margin / (1 + tau)
    return kappa, intercept + margin - kappa
