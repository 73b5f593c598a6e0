"""From held-out scores (n × K) to probabilities, and to a decision for each objective.

Each objective chooses the class with the largest p_k / t_k, where p is the calibrated probability:

    balanced   t_k = the class's share
    accuracy   t_k = 1
    f1         t_k = F_k / (2 − F_k)

F_k is the F1 score that this very rule gives class k. Against a rival that it is seldom mistaken
for, a class's F1 is highest when it is called at p > F_k / 2, which is what that t_k does.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit

from imblogit.core.arrays import Array
from imblogit.solvers.calibration import calibrate, probabilities
from imblogit.solvers.operating_point import balanced_threshold, lower_bound

OBJECTIVES = ("balanced", "f1", "accuracy")
# The iteration for F settles in three or four rounds.
_F1_ROUNDS = 8


@dataclass(frozen=True)
class Request:
    """The classes' `shares` in new rows and, for two classes, a limit on one class's error."""

    shares: Array
    risks: tuple[float | None, float | None] = (None, None)


@dataclass(frozen=True)
class Decisions:
    """Calibrated logits are gain·scores + offsets. An objective adds its `shifts` to decide."""

    gain: float
    offsets: Array
    floors: Array
    shifts: dict[str, Array]

    @classmethod
    def fit(cls, scores: Array, codes: Array, request: Request) -> Self:
        """A limit on an error takes the place of the balanced objective."""
        gain, offsets, floors = calibrate(scores, codes)
        logits, shares = gain * scores + offsets, request.shares
        p = probabilities(logits, floors, shares)
        thresholds = _f1_thresholds(p, (shares / np.bincount(codes))[codes], shares)
        shifts = {
            "balanced": np.zeros(len(shares)),
            "f1": _shift(shares / thresholds, floors),
            "accuracy": _shift(shares, floors),
        }
        if len(shares) == 2:
            shifts["balanced"] = gain * two_class_offsets(scores, codes, request) - offsets
        return cls(gain, offsets, floors, shifts)

    def deciding(self, objective: str) -> Array:
        """What to add to the scores themselves."""
        return (self.offsets + self.shifts[objective]) / self.gain


def two_class_offsets(scores: Array, codes: Array, request: Request) -> Array:
    for code, risk in enumerate(request.risks):
        if risk:
            own = scores[codes == code]
            return -lower_bound(own[:, code] - own[:, 1 - code], risk) * np.eye(2)[code]
    return np.array([0, -balanced_threshold(scores, codes)])


def _f1_thresholds(p: Array, weights: Array, shares: Array) -> Array:
    """F is expected under p, so no row's label sets it. Of two classes, the rarer's counts."""
    t = shares
    for _ in range(_F1_ROUNDS):
        called = np.argmax(p / t, axis=1)
        hits = np.bincount(called, weights * p[np.arange(len(p)), called], len(t))
        # Calling every row k scores about twice its share, so the best F is never less.
        F = np.maximum(2 * hits / (np.bincount(called, weights, len(t)) + weights @ p), shares)
        t = F / (2 - F)
        if len(t) == 2:
            t[shares.argmax()] = 1
    return t


def _shift(a: Array, floors: Array) -> Array:
    """Of the logits, so that they choose the largest a·(softmax + floor); exact for two classes."""
    if len(a) > 2:
        return np.log(a)
    second = (a[0] * (1 + floors[0]) - a[1] * floors[1]) / a.sum()
    return np.array([0, -logit(np.clip(second, 1e-12, 1 - 1e-12))])
