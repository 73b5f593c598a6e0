"""A classifier that treats a rare class fairly and knows its own errors."""

from collections.abc import Mapping
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError, listing, unknown
from imblogit.estimators.folds import voters
from imblogit.estimators.intervals import left_out_errors
from imblogit.estimators.linear import LinearClassifier, decide, leads, per_class, rarer_class
from imblogit.estimators.scores import class_scores
from imblogit.estimators.training import Blended, TrainingSet
from imblogit.solvers.calibration import probabilities
from imblogit.solvers.decisions import OBJECTIVES, Decisions, Request, two_class_offsets
from imblogit.solvers.operating_point import own_advantage
from imblogit.solvers.sample import scored

MINIMUM_ROWS = 3
# Every pair of classes is compared, so time and memory come to grow with the square of this.
MOST_CLASSES = 1000


def checked_objective(objective: str) -> str:
    if objective not in OBJECTIVES:
        raise InputError(unknown("objective", str(objective), OBJECTIVES))
    return objective


def _decision(scores: Array, gain: float) -> Array:
    """As scikit-learn shapes it, over the scores themselves."""
    scores *= gain
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


class RebalancedClassifier(LinearClassifier):
    """A blend of linear classifiers, tuned on left-out scores, that knows its own errors.

    Ridge discriminants, soft margins and a marker rule each score every row by the fit that left
    it out. Their weights, the thresholds and the probabilities come from those scores, so nothing
    needs tuning and no rows are held back. Copies of a row count once, and rows interpolated by
    SMOTE are refused. docs/methods.md has the steps.

    Parameters
    ----------
    objective : {"balanced", "f1", "accuracy"}, default "balanced"
        What the decisions serve: the mean of the classes' errors; the mean of their F1 scores or,
        of two classes, the rarer one's; or the share of all rows that are right.
    recall, false_positive_rate : float, optional
        One of these sets the threshold so that the rarer of two classes is expected to be found
        at least this often, or to be called wrongly at most this often.
    prevalence : dict, optional
        Each class's share in the rows that `predict_proba` will meet. The default is its share in
        the training rows. It changes no balanced decision.

    Attributes
    ----------
    class_errors_ : DataFrame
        By class: its distinct rows `n`, expected test `error`, and a 95% interval from `low` to
        `high`.
    class_scores_ : DataFrame
        By class: the expected `precision` and `f1` at the `prevalence` and, for two classes, `auc`
        and `average_precision`. Each has a 95% interval, as `f1_low` to `f1_high`.
    threshold_ : float or array
        With two classes, `classes_[1]` is predicted where its probability exceeds this. With more,
        the prediction is the largest `predict_proba(X) / threshold_`.
    loo_decision_ : array
        Each training row's `decision_function`, under a fit that left it (or its group) out. In
        large data that fit also lacks a tenth of the others.
    original_ : array of int
        For each training row, the first that it is a copy or near-copy of; or else itself.
    coef_, intercept_ : array
        In the units of X.
    penalty_ : float
        That of the discriminant with the most weight, in multiples of the scatter matrix's mean
        eigenvalue. Infinity is the mean-difference rule.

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
        objective: str = "balanced",
        recall: float | None = None,
        false_positive_rate: float | None = None,
        prevalence: Mapping[Any, float] | None = None,
    ) -> None:
        self.objective = objective
        self.recall = recall
        self.false_positive_rate = false_positive_rate
        self.prevalence = prevalence

    def fit(self, X: Matrix, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """With `groups`, such as donors, every estimate is for a group the fit has not seen.

        X may also be a Dask array or stay in a file, as a backed AnnData's does.
        """
        self.fit_and_score(X, y, groups)
        return self

    def fit_and_score(
        self, X: Matrix, y: ArrayLike, groups: ArrayLike | None = None
    ) -> tuple[TrainingSet, Array]:
        """`fit`. It gives what it trained on, and each row's `decision_function`."""
        rows, codes = self._validated(X, y)
        self._check_request(np.bincount(codes))
        check = partial(self._check_request, counted=", once copies count as one")
        data = TrainingSet.of(rows, codes, groups, self.classes_, check)
        codes, members, self.original_ = data.codes, data.groups, data.original
        self.prevalence_ = self._shares(np.bincount(codes))
        best = Blended.of(data)
        self.penalty_, self.risks_, scores = best.penalty, self._risks(codes), best.held_out

        voting = np.arange(len(codes)) if members is None else voters(members, codes)
        voting = voting[scored(codes[voting], None if data.folds is None else data.folds[voting])]
        request = Request(self.prevalence_, self.risks_)
        rule = Decisions.fit(scores[voting], codes[voting], request)
        deciding, own_shift = rule.deciding(self.objective), rule.shifts[self.objective]
        count = len(self.classes_)
        contrast = rule.gain * (np.array([[-1, 1]]) if count == 2 else np.eye(count))
        self.coef_, self.intercept_ = (
            contrast @ best.slopes,
            contrast @ (best.intercepts + deciding),
        )
        self.probability_offset_, self.probability_floor_ = -own_shift, rule.floors
        self.objective_shifts_ = {name: shift - own_shift for name, shift in rule.shifts.items()}

        self._decide_without(scores, codes, deciding, data.folds, voting, request)
        np.add(best.training, deciding, out=best.training)
        decision, training = (_decision(each, rule.gain) for each in (scores, best.training))
        errors = left_out_errors(codes, leads(decision, codes), leads(training, codes), members)
        self.effective_rows_ = n_eff = errors.pop("n_eff").to_numpy()
        index = pd.Index(self.classes_, name="class")
        self.class_errors_ = errors.set_axis(index)
        self.class_scores_ = class_scores(decision, codes, n_eff, self.prevalence_, members)
        self.class_scores_.index = index
        if len(codes) < len(self.original_):
            position = np.unique(self.original_, return_inverse=True)[1]
            decision, training = decision[position], training[position]
        self.loo_decision_ = decision
        return data, training

    def predict(self, X: Matrix, *, objective: str | None = None) -> Array:
        """For the objective of the fit, unless another is named."""
        decision = self.decision_function(X)
        if objective is not None:
            decision = per_class(decision) + self.objective_shifts_[checked_objective(objective)]
        return self.classes_[decide(decision)]

    def predict_proba(self, X: Matrix) -> Array:
        return self.decision_to_proba(self.decision_function(X))

    def decision_to_proba(self, decision: Array) -> Array:
        """The probabilities that go with values of `decision_function`, such as `loo_decision_`."""
        logits = per_class(decision) + self.probability_offset_
        return probabilities(logits, self.probability_floor_, self.prevalence_)

    @property
    def threshold_(self) -> float | Array:
        if len(self.classes_) > 2:
            odds = self.prevalence_ * np.exp(self.probability_offset_)
            return odds / odds.sum()
        return float(self.decision_to_proba(np.zeros(1))[0, 1])

    def _risks(self, codes: Array) -> tuple[float | None, float | None]:
        """The requested limit on each class's error."""
        rare, common = self.recall and 1 - self.recall, self.false_positive_rate
        return (common, rare) if rarer_class(codes) else (rare, common)

    def _decide_without(
        self,
        scores: Array,
        codes: Array,
        offsets: Array,
        folds: Array | None,
        voting: Array,
        request: Request,
    ) -> None:
        """Add to each row's scores the offsets that the voters outside it or its fold choose."""
        votes, own, outs = scores[voting], codes[voting], []
        scores += offsets
        if folds is not None:
            outs = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
        elif any(request.risks):
            # A requested rate hangs on the few rows next to the threshold.
            margins = leads(votes + offsets, own)
            right = (np.where((own == k) & (margins > 0), margins, np.inf) for k in (0, 1))
            outs = list(voting[np.unique([np.argsort(each)[:3] for each in right])][:, None])
        else:
            scores[voting] += own_advantage(votes, own)
        for out in outs:
            rest = ~np.isin(voting, out)
            if len(offsets) == 2 and self.objective == "balanced":
                theirs = two_class_offsets(votes[rest], own[rest], request)
            else:
                theirs = Decisions.fit(votes[rest], own[rest], request).deciding(self.objective)
            scores[out] += theirs - offsets

    def _check_request(self, counts: Array, counted: str = "") -> None:
        if len(counts) > MOST_CLASSES:
            raise InputError(
                f"There are {len(counts):,} classes, and the limit is {MOST_CLASSES:,}. Check that "
                "these are labels and not ids, or merge some."
            )
        if counts.min() < MINIMUM_ROWS:
            raise InputError(
                f"Each class needs at least {MINIMUM_ROWS} rows, and these have fewer{counted}: "
                f"{listing(self.classes_[counts < MINIMUM_ROWS])}. Drop or merge them."
            )
        checked_objective(self.objective)
        if self.recall is not None and self.false_positive_rate is not None:
            raise InputError("Give recall or false_positive_rate, not both: each fixes the other.")
        for name in ("recall", "false_positive_rate"):
            if (rate := getattr(self, name)) is None:
                continue
            if not (isinstance(rate, Real) and 0 < float(rate) < 1):
                raise InputError(f"{name} must be strictly between 0 and 1; got {rate!r}.")
            if self.objective != "balanced":
                raise InputError(f"Give {name} or an objective, not both: each sets the threshold.")
            if len(counts) > 2:
                raise InputError(f"{name} applies to two classes; y has {len(counts)}.")

    def _shares(self, counts: Array) -> Array:
        if self.prevalence is None:
            return counts / counts.sum()
        if not hasattr(self.prevalence, "keys"):
            raise InputError("prevalence must map each class to its share, as in {'rare': 0.01}.")
        given, classes = dict(self.prevalence), self.classes_.tolist()
        for name in given.keys() - set(classes):
            raise InputError("prevalence: " + unknown("class", str(name), classes))
        # One class may be left to take the remainder.
        missing = [name for name in classes if name not in given]
        if len(missing) > 1:
            raise InputError(f"prevalence lacks the classes {listing(missing)}.")
        shares = np.array([given.get(name, 1 - sum(given.values())) for name in classes], float)
        if not (shares.min() > 0 and abs(shares.sum() - 1) < 0.02):
            raise InputError(f"prevalence must be positive and sum to 1; got {given}.")
        return shares / shares.sum()
