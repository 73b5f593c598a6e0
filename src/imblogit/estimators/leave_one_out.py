"""The logit that each training row would have got as a test row."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted, validate_data

from imblogit.arrays import Array, Matrix
from imblogit.errors import listing
from imblogit.estimators.folds import group_codes
from imblogit.estimators.max_margin import MaxMarginClassifier
from imblogit.solvers.leverage import residual_shares
from imblogit.solvers.matrices import without_offset

Model: TypeAlias = MaxMarginClassifier | LogisticRegression


def loo_logits(model: Model, X: Matrix, y: ArrayLike, *, groups: ArrayLike | None = None) -> Array:
    """Each row's `decision_function`, had the row (or its group) been left out of the fit.

    `model` is a two-class `MaxMarginClassifier` or L2 `LogisticRegression`, fitted to X and y
    without sample weights. Single rows are left out by one Newton step from that fit, which is
    approximate and costs about as much as the fit. Groups are left out by refitting.

    >>> X, y = [[0.0], [1.0], [2.0], [4.0], [5.0], [6.0]], [0, 0, 0, 1, 1, 1]
    >>> loo_logits(MaxMarginClassifier().fit(X, y), X, y).round(6).tolist()
    [-3.0, -2.0, -0.5, 0.5, 2.0, 3.0]
    """
    if not isinstance(model, Model) or isinstance(model, LogisticRegressionCV):
        raise TypeError(
            "loo_logits takes a MaxMarginClassifier or a LogisticRegression, not a "
            f"{type(model).__name__}. Of a pipeline, pass the last step and the transformed X. "
            "A RebalancedClassifier has its own, in loo_decision_."
        )
    check_is_fitted(model)
    if len(model.classes_) > 2:
        raise ValueError("loo_logits takes two classes; for more, use RebalancedClassifier.")
    X, labels = validate_data(model, X, y, accept_sparse="csr", dtype=np.float64, reset=False)
    classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if not np.array_equal(classes, model.classes_):
        raise ValueError(f"y has the classes {listing(classes)}, which are not the model's.")
    if counts.min() < 2:
        raise ValueError("Leaving a row out needs at least 2 rows in each class.")
    X = sparse.csr_array(X) if sparse.issparse(X) else X

    if groups is not None:
        members = group_codes(groups, codes, classes)
        return _refitted(model, X, labels, [members == group for group in np.unique(members)])
    logits, signs = X @ model.coef_[0] + model.intercept_[0], 2.0 * codes - 1
    if isinstance(model, MaxMarginClassifier):
        return _max_margin(model, X, labels, signs, logits)
    return _logistic(model, X, labels, signs, logits)


def _refitted(model: Model, X: Matrix, labels: Array, folds: list[Array]) -> Array:
    logits = np.full(len(labels), np.nan)
    for out in folds:
        logits[out] = clone(model).fit(X[~out], labels[~out]).decision_function(X[out])
    return logits


def _max_margin(
    model: MaxMarginClassifier, X: Matrix, labels: Array, signs: Array, logits: Array
) -> Array:
    pulls = np.bincount(model.support_, model.dual_coef_[0], len(signs))[: len(signs)]
    # A row that lies on the margin with no multiplier takes over from its twin.
    edges = np.where(signs > 0, logits[signs > 0].min(), logits[signs < 0].max())
    support = np.flatnonzero((pulls != 0) | (np.abs(logits - edges) < 1e-9 * model.margin_))
    rows, pulls = without_offset(X[support])[0], pulls[support]
    if np.any(pulls * signs[support] < 0) or np.linalg.norm(pulls @ rows - model.coef_[0]) > 1e-3:
        raise ValueError("X and y must be the rows that the model was fitted to, in that order.")

    # A hard margin is the limit of great weights.
    weight = min(2 * model.C, 1e11 * len(support) / (rows**2).sum())
    shares = residual_shares(rows, np.full(len(support), weight))
    drops = pulls / (weight * shares) * (1 - shares)
    lengths = np.sqrt(np.maximum(1 - pulls * drops, 1e-12))
    logits[support] = (logits[support] - drops) / lengths
    # The step takes the other support vectors to stay the same, which fails for a row that holds
    # up much of the slope.
    pivotal = support[pulls * drops > 0.2]
    folds = [np.arange(len(signs)) == row for row in pivotal]
    logits[pivotal] = _refitted(model, X, labels, folds)[pivotal]
    return logits


def _check_optimal(model: LogisticRegression, X: Matrix, pulls: Array) -> None:
    """The step must start from an optimum, which scikit-learn finds only to about `tol`."""
    gradient = (model.coef_[0] - X.T @ pulls) / (model.C * len(pulls))
    size = np.sqrt((X[:1000] ** 2).sum(axis=0).max() / min(len(pulls), 1000))
    if np.abs(gradient).max() > max(0.02 * size, 10 * model.tol):
        raise ValueError(
            "The model is not at its optimum for X and y. They must be the rows that the model was "
            "fitted to, without sample weights, and the fit must have converged."
        )


def _logistic(
    model: LogisticRegression, X: Matrix, labels: Array, signs: Array, logits: Array
) -> Array:
    penalty = getattr(model, "penalty", "l2")
    if model.l1_ratio or penalty in ("l1", None) or model.C == np.inf:
        raise ValueError("loo_logits needs a LogisticRegression with an L2 penalty and a finite C.")
    # Far beyond these margins a row has no curvature, and rounding would decide its step.
    margins = np.clip(signs * logits, -20, 600)
    pulls = model.C * compute_sample_weight(model.class_weight, labels) * expit(-margins)
    _check_optimal(model, X, signs * pulls)
    weights = pulls * expit(margins)
    free = model.fit_intercept and model.solver != "liblinear"
    if free:
        X = without_offset(X)[0]
    elif model.fit_intercept:
        # liblinear penalises the intercept, as one more feature.
        constant = np.full((len(signs), 1), model.intercept_scaling)
        X = sparse.hstack([X, constant], "csr") if sparse.issparse(X) else np.hstack([X, constant])
    # A row far beyond the margin neither moves when it is left out nor matters to the others.
    felt = pulls * (row_norms(X, squared=True) + 1 / weights.sum()) > 1e-3
    felt |= weights > 1e-3 * weights.mean()
    shares = np.ones(len(signs))
    shares[felt] = residual_shares(X[felt], weights[felt], intercept=free)
    return logits - signs * (1 / shares - 1) / expit(margins)
