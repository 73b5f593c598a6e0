"""A classifier that treats a rare class fairly and knows its own errors."""

import math
import warnings
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from imblogit import metrics
from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.options import option
from imblogit.core.words import percent
from imblogit.estimators.linear import (
    LinearClassifier,
    as_decision,
    per_class,
    rarer_class,
    stored_rows,
)
from imblogit.rebalanced import fitting
from imblogit.rebalanced.decisions import Request, checked_objective, checked_shares
from imblogit.rebalanced.scores import class_errors, class_scores
from imblogit.rebalanced.training_set import TrainingSet, check_sizes, for_all_rows, without_copies

# Every pair of classes is compared, so time and memory come to grow with the square of this.
MOST_CLASSES = 1000


class RebalancedClassifier(LinearClassifier):
    """An ensemble of linear classifiers, tuned on left-out scores, that knows its own errors.

    Ridge discriminants [1]_, soft margins and a marker rule [2]_ each score every row by the fit
    that left it out. Their weights, the thresholds and the probabilities come from those scores,
    so nothing needs tuning and no rows are held back. Copies of a row count once, and rows
    interpolated by SMOTE are refused. docs/methods.md has the steps.

    Parameters
    ----------
    objective : {"balanced", "f1", "accuracy"}, default "balanced"
        What the decisions serve: the mean of the classes' errors; the mean of their F1 scores or,
        of two classes, the rarer one's; or the share of all rows that are right.
    recall : float, optional
        Set the threshold so that the rarer of two classes is expected to be found at least this
        often.
    false_positive_rate : float, optional
        Instead, set it so that at most this share of the other class is expected to be mistaken
        for the rarer one.
    prevalence : dict, optional
        Each class's share in the rows that `predict_proba` will meet. The default is its share in
        the training rows. It changes no balanced decision.

    Attributes
    ----------
    class_errors_ : DataFrame
        By class: its distinct rows `n`, expected test `error`, and a 95% interval from `low` to
        `high`. With groups, the interval follows Korn and Graubard [3]_.
    class_scores_ : DataFrame
        By class: the expected `precision` and `f1` at the `prevalence`; for two classes, `auc` and
        `average_precision`; and `recall_at_1pct_fpr`, the share of the class that is found when 1%
        of the other rows are mistaken for it. Each has a 95% interval, as `f1_low` to `f1_high`.
        That of the AUC has DeLong's variance [4]_.
    threshold_ : float or ndarray of shape (n_classes,)
        With two classes, `classes_[1]` is predicted where its probability exceeds this. With more,
        the prediction is the largest `predict_proba(X) / threshold_`.
    loo_decision_ : ndarray of shape (n_rows,) or (n_rows, n_classes)
        Each training row's `decision_function`, under a fit that left it (or its group) out. In
        large data that fit also lacks a tenth of the others.
    original_ : ndarray of shape (n_rows,)
        For each training row, the first that it is a copy or near-copy of; or else itself.
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        In the units of X.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        What `decision_function` adds.
    penalty_ : float
        That of the discriminant with the most weight, in multiples of the scatter matrix's mean
        eigenvalue. Infinity is the mean-difference rule.

    References
    ----------
    .. [1] Friedman (1989). Regularized discriminant analysis. Journal of the American Statistical
       Association 84.
    .. [2] Tibshirani, Hastie, Narasimhan and Chu (2002). Diagnosis of multiple cancer types by
       shrunken centroids of gene expression. PNAS 99.
    .. [3] Korn and Graubard (1998). Confidence intervals for proportions with small expected
       number of positive counts estimated from survey data. Survey Methodology 24.
    .. [4] DeLong, DeLong and Clarke-Pearson (1988). Comparing the areas under two or more
       correlated receiver operating characteristic curves. Biometrics 44.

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
        """Fit the classifier, and estimate its errors on new rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_rows, n_features)
            It may also be a Dask array or stay in a file, as a backed AnnData's does.
        y : array-like of shape (n_rows,)
            The classes. Each needs 3 distinct rows.
        groups : array-like of shape (n_rows,), optional
            Each row's group, such as its donor. Every estimate is then for a new group.

        Returns
        -------
        RebalancedClassifier
            This estimator, fitted.
        """
        fit = fit_in_detail(self, X, y, groups)
        for doubt in doubts(self, fit):
            warnings.warn(doubt, stacklevel=2)
        return self

    def predict(self, X: Matrix, *, objective: str | None = None) -> Array:
        """Decide each row's class.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_rows, n_features)
            The rows.
        objective : {"balanced", "f1", "accuracy"}, optional
            What the decisions serve, if not the objective of the fit.

        Returns
        -------
        ndarray of shape (n_rows,)
            The classes.
        """
        if objective is None:
            return super().predict(X)
        logits = self._logits(self.decision_function(X))
        return self.classes_[self.linear_model_.decide(logits, checked_objective(objective))]

    def predict_proba(self, X: Matrix) -> Array:
        """Give each class's calibrated probability, at the `prevalence`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_rows, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The probabilities, in the order of `classes_`.
        """
        return self.decision_to_proba(self.decision_function(X))

    def decision_to_proba(self, decision: Array) -> Array:
        """Turn values of `decision_function`, such as `loo_decision_`, into probabilities.

        Parameters
        ----------
        decision : ndarray of shape (n_rows,) or (n_rows, n_classes)
            The values.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The probabilities, in the order of `classes_`.
        """
        return self.linear_model_.probabilities(self._logits(decision))

    def _logits(self, decision: Array) -> Array:
        return per_class(decision) - self.linear_model_.own_shift

    def _keep(self, fit: fitting.Fit) -> None:
        """Set the fitted attributes, in scikit-learn's shapes."""
        data, model = fit.data, fit.model
        self.linear_model_ = model
        self.coef_ = stored_rows(model.slopes)
        self.intercept_ = stored_rows(model.intercepts + model.own_shift)
        self.prevalence_ = model.prevalence
        self.penalty_ = fit.penalty
        self.original_ = data.original
        self.loo_decision_ = for_all_rows(as_decision(fit.left_out), data.original)
        self.threshold_ = self._threshold()

        errors = class_errors(data, fit.training, fit.left_out, fit.unrelated_views)
        self.effective_rows_ = errors.pop("n_eff").to_numpy()
        scores = class_scores(data, fit.left_out, self.effective_rows_, model.prevalence)
        index = pd.Index(self.classes_, name="class")
        self.class_errors_ = errors.set_axis(index)
        self.class_scores_ = scores.set_axis(index)

    def _threshold(self) -> float | Array:
        if len(self.classes_) == 2:
            return float(self.decision_to_proba(np.zeros(1))[0, 1])
        odds = self.prevalence_ * np.exp(-self.linear_model_.own_shift)
        return odds / odds.sum()

    def _check_request(self, counts: Array) -> None:
        if len(counts) > MOST_CLASSES:
            raise InputError(
                f"There are {len(counts):,} classes, and the limit is {MOST_CLASSES:,}. Check that "
                "these are labels and not ids, or merge some."
            )
        check_sizes(counts, self.classes_)
        checked_objective(self.objective)
        rates = {"recall": self.recall, "false_positive_rate": self.false_positive_rate}
        rates = {option(name): rate for name, rate in rates.items() if rate is not None}
        if len(rates) > 1:
            raise InputError(f"Give {' or '.join(rates)}, not both: each fixes the other.")
        for name, rate in rates.items():
            if not (isinstance(rate, Real) and 0 < float(rate) < 1):
                raise InputError(f"{name} must be strictly between 0 and 1; got {rate!r}.")
            if self.objective != "balanced":
                raise InputError(f"Give {name} or an objective, not both: each sets the threshold.")
            if len(counts) > 2:
                raise InputError(f"{name} applies to two classes; there are {len(counts)}.")

    def _request(self, codes: Array) -> Request:
        rare_limit = None if self.recall is None else 1 - self.recall
        limits = (rare_limit, self.false_positive_rate)
        if rarer_class(codes) == 1:
            limits = (self.false_positive_rate, rare_limit)
        return Request(self._shares(np.bincount(codes)), self.objective, limits)

    def _shares(self, counts: Array) -> Array:
        if self.prevalence is None:
            return counts / counts.sum()
        return checked_shares(self.prevalence, self.classes_)


def fit_in_detail(
    classifier: RebalancedClassifier, X: Matrix, y: ArrayLike, groups: ArrayLike | None = None
) -> fitting.Fit:
    """Fit the classifier, and give what is too large for it to keep: the rows and their scores."""
    data = training_set(classifier, X, y, groups)
    fit = fitting.fit(data, request_of(classifier, data.codes))
    adopt(classifier, fit)
    return fit


def training_set(
    classifier: RebalancedClassifier, X: Matrix, y: ArrayLike, groups: ArrayLike | None
) -> TrainingSet:
    """The first step of a fit, after which the rows can be looked at."""
    rows, codes = classifier._validated(X, y)
    classifier._check_request(np.bincount(codes))
    return without_copies(rows, codes, groups, classifier.classes_)


def request_of(classifier: RebalancedClassifier, codes: Array) -> Request:
    """Once `training_set` has shown it the classes."""
    return classifier._request(codes)


def adopt(classifier: RebalancedClassifier, fit: fitting.Fit) -> None:
    """The last step of a fit, which sets the classifier's attributes."""
    classifier._keep(fit)


def doubts(classifier: RebalancedClassifier, fit: fitting.Fit) -> Iterator[str]:
    """What a fit's own numbers say against them."""
    errors = classifier.class_errors_
    for name, rows, limit in zip(errors.index, errors.n, fit.request.error_limits, strict=False):
        # No order statistic has so low a rank, so the threshold rests on a Gaussian tail.
        if limit and (rows + 1) * limit < 1 - 1e-9:
            yield (
                f"The {rows:,} rows of class {name} are too few to hold its error to "
                f"{percent(limit)}, which takes {math.ceil(1 / limit - 1 - 1e-9):,}. They only "
                f"show that it is under {percent(errors.high[name])}."
            )
    if len(errors) == 2:
        is_worse = classifier.class_scores_.auc_high.iloc[0] < 0.5
    else:
        is_worse = metrics.balanced_error(errors)["low"] > 1 - 1 / len(errors)
    if is_worse and fit.data.groups is None:
        yield (
            "The left-out scores are worse than guessing. Unless that is chance, rows of different "
            "classes come in pairs, as from one patient, and the errors are too high. Give each "
            f"row's pair as {option('groups')}."
        )


def refitted(
    classifier: RebalancedClassifier, X: Matrix, codes: Array, groups: Array | None = None
) -> RebalancedClassifier:
    """A copy of a fitted classifier, fitted to other rows for the same prevalence."""
    prevalence = dict(enumerate(classifier.prevalence_))
    copy = clone(classifier).set_params(prevalence=prevalence)
    fit_in_detail(copy, X, codes, groups)
    return copy
