"""From left-out scores (n × K) to probabilities, and to a decision for each objective.

Each objective chooses the class with the largest p_k / t_k, where p is the calibrated probability:

    balanced   t_k = the class's share
    accuracy   t_k = 1
    f1         t_k = F_k / (2 − F_k)

F_k is the F1 score that this very rule gives class k. Against a rival that it is seldom mistaken
for, a class's F1 is highest when it is called at p > F_k / 2 (Lipton, Elkan and Naryanaswamy 2014),
which is what that t_k does.

Two classes have a single threshold, so theirs is set on the scores themselves: see `thresholds`.
"""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.special import logit

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.options import option
from imblogit.rebalanced.calibration import calibrate, probabilities
from imblogit.rebalanced.thresholds import balanced_threshold, lower_bound

OBJECTIVES = ("balanced", "f1", "accuracy")
# The iteration for F settles in three or four rounds.
_F1_ROUNDS = 8
# Shares that were rounded to whole percents may miss a sum of 1 by this much.
_SUM_TOLERANCE = 0.02


@dataclass(frozen=True)
class Request:
    """The classes' `shares` in new rows and, for two classes, any limit on one class's error.

    Such a limit takes the place of the balanced objective.
    """

    shares: Array
    objective: str = "balanced"
    error_limits: tuple[float | None, float | None] = (None, None)


@dataclass(frozen=True)
class Decisions:
    """Calibrated logits are gain·scores + offsets. An objective adds its `shifts` to decide."""

    gain: float
    offsets: Array
    floors: Array
    shifts: dict[str, Array]

    @classmethod
    def fit(cls, scores: Array, codes: Array, request: Request) -> Self:
        shares = request.shares
        gain, offsets, floors = calibrate(scores, codes)
        shifts = {"balanced": np.zeros(len(shares))}
        shifts |= shifts_at(shares, gain * scores + offsets, codes, floors)
        if len(shares) == 2:
            shifts["balanced"] = gain * _two_class_offsets(scores, codes, request) - offsets
        return cls(gain, offsets, floors, shifts)

    def deciding(self, objective: str) -> Array:
        """What to add to the scores themselves."""
        return (self.offsets + self.shifts[objective]) / self.gain


def shifts_at(shares: Array, logits: Array, codes: Array, floors: Array) -> dict[str, Array]:
    """Of the objectives that depend on the classes' `shares`, from calibrated left-out logits."""
    p = probabilities(logits, floors, shares)
    row_weights = (shares / np.bincount(codes))[codes]
    return {
        "f1": _shift(shares / _f1_thresholds(p, row_weights, shares), floors),
        "accuracy": _shift(shares, floors),
    }


def checked_shares(prevalence: Any, classes: Array) -> Array:
    """From a mapping, in which one class may be left to take the remainder."""
    name = option("prevalence")
    if not hasattr(prevalence, "keys"):
        raise InputError(f"{name} must map each class to its share, as in {{'rare': 0.01}}.")
    given = dict(prevalence)
    known = classes.tolist()
    for stray in given.keys() - set(known):
        raise InputError(f"{name}: {unknown('class', str(stray), known)}")
    missing = [each for each in known if each not in given]
    if len(missing) > 1:
        raise InputError(f"{name} lacks the classes {listing(missing)}.")
    if all(isinstance(share, Real) for share in given.values()):
        remainder = 1 - sum(given.values())
        shares = np.array([given.get(each, remainder) for each in known], float)
        if shares.min() > 0 and abs(shares.sum() - 1) < _SUM_TOLERANCE:
            return shares / shares.sum()
    raise InputError(f"{name} must be positive and sum to 1; got {given}.")


def checked_objective(objective: str) -> str:
    if objective not in OBJECTIVES:
        raise InputError(unknown("objective", str(objective), OBJECTIVES))
    return objective


def deciding_offsets(scores: Array, codes: Array, request: Request) -> Array:
    """`Decisions.deciding` for the request's objective, calibrating only if that is needed."""
    if len(request.shares) == 2 and request.objective == "balanced":
        return _two_class_offsets(scores, codes, request)
    return Decisions.fit(scores, codes, request).deciding(request.objective)


def _two_class_offsets(scores: Array, codes: Array, request: Request) -> Array:
    offsets = np.zeros(2)
    for code, limit in enumerate(request.error_limits):
        if limit:
            own = scores[codes == code]
            offsets[code] = -lower_bound(own[:, code] - own[:, 1 - code], limit)
            return offsets
    offsets[1] = -balanced_threshold(scores, codes)
    return offsets


def _f1_thresholds(p: Array, row_weights: Array, shares: Array) -> Array:
    """F is expected under p, so no row's label sets it. Of two classes, the rarer's counts."""
    count = len(shares)
    t = shares
    for _ in range(_F1_ROUNDS):
        called = np.argmax(p / t, axis=1)
        hits = np.bincount(called, row_weights * p[np.arange(len(p)), called], count)
        calls = np.bincount(called, row_weights, count)
        members = row_weights @ p
        # Calling every row k scores about twice its share, so the best F is never less.
        F = np.maximum(2 * hits / (calls + members), shares)
        t = F / (2 - F)
        if count == 2:
            t[shares.argmax()] = 1
    return t


def _shift(a: Array, floors: Array) -> Array:
    """Of the logits, so that they choose the largest a·(softmax + floor); exact for two classes."""
    if len(a) > 2:
        return np.log(a)
    # The second class's softmax at which both are equal.
    tie = (a[0] * (1 + floors[0]) - a[1] * floors[1]) / a.sum()
    return np.array([0, -logit(np.clip(tie, 1e-12, 1 - 1e-12))])
