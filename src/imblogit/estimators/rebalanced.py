"""A classifier that treats a rare class fairly and knows its own errors."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax

from imblogit import metrics
from imblogit.arrays import Array, Matrix
from imblogit.errors import listing, unknown
from imblogit.estimators.folds import group_codes, pack
from imblogit.estimators.linear import LinearClassifier, decide, per_class, rarer_class
from imblogit.solvers.discriminant import Classes, grouped_ridge_path
from imblogit.solvers.matrices import unit_of, without_offset
from imblogit.solvers.operating_point import balanced_threshold, calibrate, lower_bound, separation

MINIMUM_ROWS = 3

_PENALTIES = np.array([np.inf, 30, 10, 4, 2, 1, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-5])
# A feature is divided by √(its variance + floor × the median variance). A floor of 0 standardises;
# a high one leaves alone the many features that vary little, as single-cell data prefers.
_FLOORS = np.array([0.0, 1, 3, 10, 30])
# Scales are not left out row by row, so no single row may matter to one: a feature that few rows
# have is given the variance of this many more.
_STEADYING_ROWS = 10
# With few rare rows, a candidate must beat the usual winners by more than luck would.
_PENALTY_HANDICAPS = 0.05 * np.array([0, 0.1, 0.3, 0.6, 1, 2, 3, 4, 4, 4, 4, 4])
_FLOOR_HANDICAPS = 0.13 * np.array([3, 2, 1, 0, 1])
# About 2.5 standard errors of a merit, in units of 1 / √(rows of the rarest class).
_CLEAR_SIGNAL = 1.75


class RebalancedClassifier(LinearClassifier):
    """Minimise the balanced error, by ridge discriminant analysis tuned on leave-one-out scores.

    The feature scaling, penalty, thresholds and probabilities all come from each row's score under
    the fit that left it out, so nothing needs tuning and no rows are held back.

    Parameters
    ----------
    recall, false_positive_rate : float, optional
        One of these sets the threshold so that the rarer of two classes is expected to be found
        at least this often, or to be called wrongly at most this often.
    prevalence : dict, optional
        Each class's share in the rows that `predict_proba` will meet. The default is its share in
        the training rows. It changes no decision.

    Attributes
    ----------
    class_errors_ : DataFrame
        By class: its rows `n`, expected test `error`, and a 95% interval from `low` to `high`.
    threshold_ : float or array
        With two classes, `classes_[1]` is predicted where its probability exceeds this. With more,
        the prediction is the largest `predict_proba(X) / threshold_`.
    loo_decision_ : array
        Each training row's `decision_function`, under the fit that left it (or its group) out.
    coef_, intercept_ : array
        In the units of X.
    penalty_ : float
        In multiples of the mean within-class variance. Infinity is the mean-difference rule.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> model = RebalancedClassifier().fit(*load_wine(return_X_y=True))
    >>> bool(model.class_errors_.error.max() < 0.1)
    True
    """

    def __init__(
        self,
        *,
        recall: float | None = None,
        false_positive_rate: float | None = None,
        prevalence: Mapping[Any, float] | None = None,
    ) -> None:
        self.recall = recall
        self.false_positive_rate = false_positive_rate
        self.prevalence = prevalence

    def fit(self, X: Matrix, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """With `groups`, such as donors, every estimate is for a group the fit has not seen."""
        X, codes = self._validated(X, y)
        counts = np.bincount(codes)
        self._check_request(counts)
        shares = self._shares(counts)
        members = None if groups is None else group_codes(groups, codes, self.classes_)

        slopes, intercepts, held_out, self.penalty_ = _best_discriminant(X, codes, members)
        gain, offsets = calibrate(held_out, codes)
        # With these offsets, the scores are log-probabilities for equally common classes.
        neutral = offsets - np.log(counts)
        if len(counts) == 2:
            contrast = np.array([[-gain, gain]])
            cut = self._cut(held_out @ contrast[0], codes)
            shift, deciding = np.array([-cut]), np.array([0, -cut])
        else:
            contrast, shift, deciding = gain * np.eye(len(counts)), neutral, neutral
        self.coef_, self.intercept_ = contrast @ slopes, contrast @ intercepts + shift
        self.loo_decision_ = np.squeeze(held_out @ contrast.T + shift)
        self.probability_offset_ = neutral - deciding + np.log(shares)

        wrong = decide(self.loo_decision_) != codes
        errors = metrics.class_errors(codes, wrong, groups=members, left_out=True)
        self.class_errors_ = errors.set_axis(pd.Index(self.classes_, name="class"))
        return self

    def predict_proba(self, X: Matrix) -> Array:
        return self.decision_to_proba(self.decision_function(X))

    def decision_to_proba(self, decision: Array) -> Array:
        """The probabilities that go with values of `decision_function`, such as `loo_decision_`."""
        return softmax(per_class(decision) + self.probability_offset_, axis=1)

    @property
    def threshold_(self) -> float | Array:
        thresholds = softmax(self.probability_offset_)
        return float(thresholds[1]) if len(thresholds) == 2 else thresholds

    def _cut(self, scores: Array, codes: Array) -> float:
        rare = rarer_class(codes)
        sign = 2 * rare - 1
        if self.recall is not None:
            return sign * lower_bound(sign * scores[codes == rare], 1 - self.recall)
        if self.false_positive_rate is not None:
            return -sign * lower_bound(-sign * scores[codes != rare], self.false_positive_rate)
        return balanced_threshold(scores[codes == 0], scores[codes == 1])

    def _check_request(self, counts: Array) -> None:
        if counts.min() < MINIMUM_ROWS:
            raise ValueError(
                f"Each class needs at least {MINIMUM_ROWS} rows, and these have fewer: "
                f"{listing(self.classes_[counts < MINIMUM_ROWS])}. Drop or merge them."
            )
        if self.recall is not None and self.false_positive_rate is not None:
            raise ValueError("Give recall or false_positive_rate, not both: each fixes the other.")
        for name in ("recall", "false_positive_rate"):
            if (rate := getattr(self, name)) is None:
                continue
            if not (isinstance(rate, Real) and 0 < float(rate) < 1):
                raise ValueError(f"{name} must be strictly between 0 and 1; got {rate!r}.")
            if len(counts) > 2:
                raise ValueError(f"{name} applies to two classes; y has {len(counts)}.")

    def _shares(self, counts: Array) -> Array:
        if self.prevalence is None:
            return counts / counts.sum()
        if not hasattr(self.prevalence, "keys"):
            raise ValueError("prevalence must map each class to its share, as in {'rare': 0.01}.")
        given, classes = dict(self.prevalence), self.classes_.tolist()
        for name in given.keys() - set(classes):
            raise ValueError("prevalence: " + unknown("class", str(name), classes))
        # One class may be left to take the remainder.
        missing = [name for name in classes if name not in given]
        if len(missing) > 1:
            raise ValueError(f"prevalence lacks the classes {listing(missing)}.")
        shares = np.array([given.get(name, 1 - sum(given.values())) for name in classes], float)
        if not (shares.min() > 0 and abs(shares.sum() - 1) < 0.02):
            raise ValueError(f"prevalence must be positive and sum to 1; got {given}.")
        return shares / shares.sum()


def _best_discriminant(
    X: Matrix, codes: Array, groups: Array | None
) -> tuple[Array, Array, Array, float]:
    """Each class's slope and intercept, each row's held-out scores, and the chosen penalty."""
    X, offset = without_offset(sparse.csr_array(X) if sparse.issparse(X) else X)
    unit = unit_of(X)
    classes = Classes(X if unit == 1 else X / unit, codes)
    luck = 1 / np.sqrt(classes.counts.min())

    variances, per_row = classes.variances()
    if not (varying := variances > 0).any():
        raise ValueError("No feature varies, so there is nothing to learn from.")
    floors = np.maximum(_FLOORS[:, None] * np.median(variances[varying]), _STEADYING_ROWS * per_row)
    scales = varying / np.sqrt(np.where(varying, variances + floors, 1))
    merits = separation(classes.diagonal_path(scales).held_out, codes)
    scale = scales[_winner(merits, _FLOOR_HANDICAPS * np.clip(merits.max(), 0.5, 2), luck)]

    if groups is None:
        path = classes.ridge_path(scale, _PENALTIES)
    else:
        path = grouped_ridge_path(classes, scale, _PENALTIES, pack(groups, codes))
    best = _winner(separation(path.held_out, codes), _PENALTY_HANDICAPS, luck)
    slopes = path.slopes[best] / unit
    return slopes, path.intercepts[best] - slopes @ offset, path.held_out[best], _PENALTIES[best]


def _winner(merits: Array, handicaps: Array, luck: float) -> int:
    """If none is clearly better than guessing, a choice would only make the errors look smaller."""
    if merits.max() < _CLEAR_SIGNAL * luck:
        return int(handicaps.argmin())
    return int(np.argmax(merits - luck * handicaps))
