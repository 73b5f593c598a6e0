"""What the linear classifiers share.

Inside the library, scores have a column for each class, and the largest decides. For two classes
scikit-learn keeps only the second column, with the first at 0. The functions at the end of this
module are the only ones that convert between the two forms.
"""

from collections.abc import Iterator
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
from imblogit.core.tensors import from_tensor


class LinearClassifier(ClassifierMixin, BaseEstimator):
    classes_: Array
    coef_: Array
    intercept_: Array

    def decision_function(self, X: Matrix) -> Array:
        """Give the scores X·coef_ᵀ + intercept_.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_rows, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_classes)
            With two classes, a positive score is `classes_[1]`. With more, the largest decides.
        """
        check_is_fitted(self)
        scores = self._rows(X, reset=False).products("Scoring", self.coef_)
        scores += self.intercept_
        return scores[:, 0] if len(self.coef_) == 1 else scores

    def predict(self, X: Matrix) -> Array:
        """Decide each row's class.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_rows, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_rows,)
            The classes.
        """
        codes = per_class(self.decision_function(X)).argmax(axis=1)
        return self.classes_[codes]

    def _validated(self, X: Matrix, y: ArrayLike) -> tuple[Rows, Array]:
        """Also each row's index into `classes_`, which this sets."""
        refuse_anndata(X)
        labels = validate_data(self, y=from_tensor(y))
        rows = self._rows(X, reset=True)
        check_consistent_length(rows, labels)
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
        X = from_tensor(X)
        if not is_lazy(X):
            kinds = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}
            return Rows.of(validate_data(self, X, reset=reset, **kinds))
        if len(X.shape) != 2:
            raise InputError(f"X must be a matrix; it has the shape {X.shape}.")
        rows = X if isinstance(X, Rows) else Rows.of(X).then(_finite)
        return validate_data(self, rows, reset=reset, skip_check_array=True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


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


def rarer_class(codes: Array) -> int:
    """Which of two classes is the rarer; the second, if they tie."""
    return int(2 * codes.sum() <= len(codes))


def margins_of(scores: Array, codes: Array) -> Array:
    """How far each row's own score is above the best of the others; negative for a mistake."""
    own = (np.arange(len(codes)), codes)
    others = scores.copy()
    others[own] = -np.inf
    # A tie goes to the first class.
    tie_break = np.where(others.argmax(axis=1) < codes, -1e-300, 0)
    return scores[own] - others.max(axis=1) + tie_break


def margins_by_class(scores: Array) -> Iterator[Array]:
    """For each class in turn, how far every row's score for it is above the best of the others."""
    called = scores.argmax(axis=1)
    second, best = np.sort(scores, axis=1)[:, -2:].T.copy()
    for k in range(scores.shape[1]):
        yield scores[:, k] - np.where(called == k, second, best)


def against_first_class(scores: Array) -> None:
    """Of two columns, take the first from both, in place. That changes no decision."""
    if scores.shape[1] == 2:
        scores[:, 1] -= scores[:, 0]
        scores[:, 0] = 0


def per_class(decision: Array) -> Array:
    """From a `decision_function` to a column for each class."""
    return np.column_stack([np.zeros_like(decision), decision]) if decision.ndim == 1 else decision


def as_decision(scores: Array) -> Array:
    """From a column for each class to a `decision_function`."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def stored_rows(by_class: Array) -> Array:
    """From slopes or intercepts by class to `coef_` or `intercept_`."""
    return by_class[1:] - by_class[:1] if len(by_class) == 2 else by_class


def rows_by_class(stored: Array) -> Array:
    """From `coef_` or `intercept_` to slopes or intercepts by class."""
    return np.concatenate([np.zeros_like(stored), stored]) if len(stored) == 1 else stored
