"""The logit that each training row would have got as a test row.

Most rows get theirs from one Newton step (`newton_step`). Where that step cannot stand for a refit,
the rows are put in folds, and each fold is scored by a real fit to all the other rows.
"""

import warnings
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_array, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError, listing
from imblogit.core.tensors import from_tensor
from imblogit.estimators.copies import originals
from imblogit.estimators.folds import group_codes, stratified_folds
from imblogit.estimators.linear import rarer_class, refuse_anndata
from imblogit.estimators.max_margin import MaxMarginClassifier
from imblogit.estimators.newton_step import max_margin_logits, smooth_logits
from imblogit.estimators.objectives import Smooth, plain
from imblogit.estimators.robust import Units

# Refits then keep 95% of the rows, and leave out one at a time of a class of 20.
_FOLDS = 20
_NO_REFIT = -1
# Unless they take labels, these steps learn a number or two for each feature, or nothing.
_FEATUREWISE = tuple(
    f"sklearn.{name}"
    for name in ("preprocessing", "feature_extraction", "impute", "compose", "pipeline")
)


def loo_logits(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """Give each row's `decision_function`, had the row (or its group) been left out of the fit.

    Parameters
    ----------
    model : estimator
        A fitted `MaxMarginClassifier`; an L2 `LogisticRegression`, `LogisticRegressionCV`,
        `LinearSVC` or `RidgeClassifier` of any number of classes; or a `Pipeline` ending in one.
    X : {array-like, sparse matrix} of shape (n_rows, n_features)
        The rows that it was fitted to. Others are refused.
    y : array-like of shape (n_rows,)
        Their classes.
    groups : array-like of shape (n_rows,), optional
        If given, each group is left out by refitting.
    sample_weight : array-like of shape (n_rows,), optional
        The weights that it was fitted with.

    Returns
    -------
    ndarray of shape (n_rows,) or (n_rows, n_classes)
        The left-out logits, which are distributed as those of test rows.

    Notes
    -----
    Single rows are left out by one Newton step from the optimum [1]_. Copies of a row are left out
    with it. A searched C is held fixed, and so are a pipeline's scalers, imputers, encoders and
    vectorisers: they have seen each row's features, though not its label. With any other step, such
    as feature selection or PCA, the whole pipeline is refitted on 20 folds. So is a fit that
    stopped far from its optimum, with its own `tol` and `max_iter`.

    References
    ----------
    .. [1] Rahnama Rad and Maleki (2020). A scalable estimate of the out-of-sample prediction error
       via approximate leave-one-out cross-validation. Journal of the Royal Statistical Society B.

    Examples
    --------
    >>> X, y = [[0.0], [1.0], [2.0], [4.0], [5.0], [6.0]], [0, 0, 0, 1, 1, 1]
    >>> loo_logits(MaxMarginClassifier().fit(X, y), X, y).round(6).tolist()
    [-3.0, -2.0, -0.5, 0.5, 2.0, 3.0]
    """
    refuse_anndata(X)
    X, y = from_tensor(X), from_tensor(y)
    transformer, classifier = parts(model)
    _check_kind(classifier)
    given = X if transformer is None else transformer.transform(X)
    features, labels = validate_data(
        classifier, given, y, accept_sparse="csr", dtype=float, reset=False
    )
    features = sparse.csr_array(features) if sparse.issparse(features) else features
    classes, codes = np.unique(labels, return_inverse=True)
    if not np.array_equal(classes, classifier.classes_):
        raise InputError(f"y has the classes {listing(classes)}, which are not the model's.")
    weights = _weights(sample_weight, classifier, len(codes))
    units = Units.of(features)
    original = originals(units.apply(features), units.surprise, codes)
    if np.bincount(codes[np.unique(original[weights > 0])], minlength=len(classes)).min() < 2:
        raise InputError("Leaving a row out needs at least 2 distinct rows in each class.")

    folds = np.full(len(codes), _NO_REFIT)
    stopped_early = False
    if isinstance(classifier, MaxMarginClassifier):
        logits, pivotal = max_margin_logits(_without_names(classifier), features, codes)
        folds[pivotal] = _FOLDS + np.arange(len(pivotal))
    elif (stepped := smooth_logits(_without_names(classifier), features, codes, weights)) is None:
        logits = _without_names(classifier).decision_function(features)
        stopped_early = True
    else:
        logits = stepped
    # A row that has a copy, or that shaped the features, is not left out by that step.
    dependent = np.bincount(original)[original] > 1
    dependent |= stopped_early
    dependent |= transformer is not None and learns_from_rows(transformer)
    folds[dependent] = stratified_folds(original[dependent], codes[dependent], _FOLDS)
    if groups is not None:
        folds = group_codes(groups, codes, classes)[original]

    X = sparse.csr_array(X) if sparse.issparse(X) else X
    for fold in np.unique(folds[folds != _NO_REFIT]):
        out = np.flatnonzero(folds == fold)
        rest = np.flatnonzero(folds != fold)
        if transformer is None:
            rows = features[rest], features[out]
        else:
            refitted = clone(transformer)
            fitted_to = refitted.fit_transform(_safe_indexing(X, rest), labels[rest])
            rows = fitted_to, refitted.transform(_safe_indexing(X, out))
        logits[out] = _refit(classifier, rows[0], codes, weights, rest).decision_function(rows[1])
    return logits


def _check_kind(model: Any) -> None:
    if not isinstance(model, Smooth | MaxMarginClassifier):
        raise TypeError(
            "loo_logits takes a MaxMarginClassifier, LogisticRegression, LogisticRegressionCV, "
            "LinearSVC or RidgeClassifier, or a Pipeline ending in one; not a "
            f"{type(model).__name__}. Of a search, pass best_estimator_. A RebalancedClassifier "
            "has its own, in loo_decision_."
        )
    check_is_fitted(model)


def parts(model: Any) -> tuple[Pipeline | None, Any]:
    """The steps before the classifier, if any, and the classifier."""
    steps: list[Any] = []
    while isinstance(model, Pipeline):
        steps = steps + [step for _, step in model.steps[:-1]]
        model = model[-1]
    if any(hasattr(step, "fit_resample") for step in steps):
        raise InputError(
            "After oversampling or undersampling, these rows are not the classifier's. Use "
            "scikit-learn's cross_val_predict on this pipeline."
        )
    named = [(str(i), step) for i, step in enumerate(steps) if step not in (None, "passthrough")]
    return Pipeline(named) if named else None, model


def _without_names(model: Any) -> Any:
    """The same fit, for a plain array whose columns have been checked."""
    model = copy(model)
    vars(model).pop("feature_names_in_", None)
    return model


def _weights(sample_weight: ArrayLike | None, model: Any, n: int) -> Array:
    if sample_weight is None:
        return np.ones(n)
    if isinstance(model, MaxMarginClassifier):
        raise InputError("A MaxMarginClassifier takes no sample_weight.")
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n,) or weights.min() < 0:
        raise InputError(f"sample_weight needs one number of 0 or more for each of {n} rows.")
    return weights


def learns_from_rows(transformer: Pipeline) -> bool:
    steps = [step for step in transformer.get_params(deep=True).values() if hasattr(step, "fit")]
    return any(
        not type(step).__module__.startswith(_FEATUREWISE) or get_tags(step).target_tags.required
        for step in steps
    )


def _refit(model: Any, X: Matrix, codes: Array, weights: Array, rest: Array) -> Any:
    labels = model.classes_[codes[rest]]
    if isinstance(model, MaxMarginClassifier):
        # The same class keeps the wider margin, even if it is no longer the rarer.
        tau = model.tau if rarer_class(codes) == rarer_class(codes[rest]) else 1 / model.tau
        return clone(model).set_params(tau=tau).fit(X, labels)
    # The user's own fit has given that warning already.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return clone(plain(model)).fit(X, labels, sample_weight=weights[rest])
