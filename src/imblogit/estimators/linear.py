"""What the linear classifiers share."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError, listing
from imblogit.core.rows import Rows, is_lazy


class LinearClassifier(ClassifierMixin, BaseEstimator):
    classes_: Array
    coef_: Array
    intercept_: Array

    def decision_function(self, X: Matrix) -> Array:
        """Scores whose sign (two classes: positive is `classes_[1]`) or largest entry decides."""
        check_is_fitted(self)
        (scores,) = self._rows(X, reset=False).each_row("Scoring", partial(_times, self.coef_))
        scores += self.intercept_
        return scores[:, 0] if len(self.coef_) == 1 else scores

    def predict(self, X: Matrix) -> Array:
        codes = decide(self.decision_function(X))
        return self.classes_[codes]

    def _validated(self, X: Matrix, y: ArrayLike) -> tuple[Rows, Array]:
        """Also each row's index into `classes_`, which this sets."""
        refuse_anndata(X)
        labels = validate_data(self, y=y)
        check_consistent_length(rows := self._rows(X, reset=True), labels)
        if labels.dtype.kind == "O" and all(isinstance(each, str) for each in pd.unique(labels)):
            # NumPy would sort every label, in Python.
            codes, self.classes_ = pd.factorize(labels, sort=True)
        else:
            if labels.dtype.kind != "f" or len(np.unique(labels)) > 2:
                check_classification_targets(labels)
            self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"y has only one class, {listing(self.classes_)}; two are needed.")
        return rows, codes

    def _rows(self, X: Matrix, reset: bool) -> Rows:
        """Neither a lazy matrix nor one in single precision is copied."""
        refuse_anndata(X)
        if not is_lazy(X):
            kinds = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}
            return Rows.of(validate_data(self, X, reset=reset, **kinds))
        if len(X.shape) != 2:
            raise InputError(f"X must be a matrix; it has the shape {X.shape}.")
        rows = Rows.of(X) if isinstance(X, Rows) else Rows.of(X).then(_finite)
        return validate_data(self, rows, reset=reset, skip_check_array=True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _times(slopes: Array, X: Matrix) -> list[Array]:
    return [X @ slopes.T]


def _finite(X: Matrix) -> Matrix:
    if not np.isfinite(X.data if sparse.issparse(X) else X).all():
        raise InputError("X contains NaN or infinity.")
    return X


def refuse_anndata(X: Any) -> None:
    """NumPy would take one for endlessly nested rows."""
    if hasattr(X, "obs_names"):
        raise InputError(
            "X is an AnnData. Give it to imblogit.diagnose(adata, label=...), which also "
            "normalises and selects genes; or give this estimator a matrix, such as adata.X."
        )


def decide(scores: Array) -> Array:
    """The index of the class that a decision function chooses."""
    return (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)


def per_class(decision: Array) -> Array:
    """A column for each class; with two classes, the first one's score is 0."""
    return np.column_stack([np.zeros_like(decision), decision]) if decision.ndim == 1 else decision


def leads(decision: Array, codes: Array) -> Array:
    """How far each row's own score is above the best of the others; negative for a mistake."""
    scores, own = per_class(decision).copy(), (np.arange(len(codes)), codes)
    mine, scores[own] = scores[own], -np.inf
    # A tie goes to the first class.
    tied = np.where(scores.argmax(axis=1) < codes, -1e-300, 0)
    return mine - scores.max(axis=1) + tied


def rarer_class(codes: Array) -> int:
    """Which of two classes is the rarer; the second, if they tie."""
    return int(2 * codes.sum() <= len(codes))
