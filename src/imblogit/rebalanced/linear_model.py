"""The fitted classifier as plain arrays. The estimator, the model file and annotation all use it.

Every array has a row or an entry for each of the K classes, also when K is 2:

    logits = X·slopesᵀ + intercepts
    probabilities ∝ prevalence·(softmax(logits) + floors)
    decision for an objective = the largest of logits + shifts[objective]

Of two classes, the first has a slope of 0.
"""

from dataclasses import dataclass

import numpy as np

from imblogit.core.arrays import Array, Matrix
from imblogit.rebalanced.calibration import probabilities


@dataclass(frozen=True)
class LinearModel:
    """`objective` is the one that it was fitted for."""

    slopes: Array
    intercepts: Array
    floors: Array
    prevalence: Array
    shifts: dict[str, Array]
    objective: str

    @property
    def own_shift(self) -> Array:
        """What turns logits into scores, whose largest is the decision for the own objective."""
        return self.shifts[self.objective]

    def logits(self, X: Matrix) -> Array:
        return X @ self.slopes.T + self.intercepts

    def probabilities(self, logits: Array) -> Array:
        return probabilities(logits, self.floors, self.prevalence)

    def likeliest(self, logits: Array) -> Array:
        return np.argmax(logits + np.log(self.prevalence), axis=1)

    def decide(self, logits: Array, objective: str) -> Array:
        return np.argmax(logits + self.shifts[objective], axis=1)

    def errors(self, logits: Array, codes: Array, objective: str) -> Array:
        """Each class's share of wrong decisions."""
        wrong = self.decide(logits, objective) != codes
        return np.bincount(codes, wrong) / np.bincount(codes)
