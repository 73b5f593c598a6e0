"""A fitted linear classifier as plain arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from imblogit.core.arrays import Array, Matrix
from imblogit.estimators.linear import per_class
from imblogit.estimators.rebalanced import RebalancedClassifier
from imblogit.solvers.calibration import probabilities


@dataclass(frozen=True)
class Scorer:
    """Calibrated logits are X·slopesᵀ + intercepts. An objective adds its `shifts` to decide."""

    slopes: Array
    intercepts: Array
    floors: Array
    prevalence: Array
    shifts: dict[str, Array]

    @classmethod
    def of(cls, fit: RebalancedClassifier) -> Self:
        offset = fit.probability_offset_
        shifts = {name: shift - offset for name, shift in fit.objective_shifts_.items()}
        slopes, intercepts = (with_first_class(each) for each in (fit.coef_, fit.intercept_))
        return cls(slopes, intercepts + offset, fit.probability_floor_, fit.prevalence_, shifts)

    def logits(self, X: Matrix) -> Array:
        return X @ self.slopes.T + self.intercepts

    def probabilities(self, logits: Array) -> Array:
        return probabilities(logits, self.floors, self.prevalence)

    def likeliest(self, logits: Array) -> Array:
        return np.argmax(logits + np.log(self.prevalence), axis=1)

    def decide(self, logits: Array, objective: str) -> Array:
        return np.argmax(logits + self.shifts[objective], axis=1)

    def errors(self, logits: Array, codes: Array, objective: str) -> Array:
        return np.bincount(codes, self.decide(logits, objective) != codes) / np.bincount(codes)


def with_first_class(rows: Array) -> Array:
    """Of two classes scikit-learn keeps the second's row alone; the first's is 0."""
    return np.concatenate([0 * rows, rows]) if len(rows) == 1 else rows


def left_out_logits(fit: RebalancedClassifier) -> Array:
    return per_class(fit.loo_decision_) + fit.probability_offset_
