"""`imblogit.forecast`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_X_y
from sklearn.utils.class_weight import compute_class_weight

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError, listing, unknown
from imblogit.estimators.copies import originals
from imblogit.estimators.leave_one_out import learns_from_rows, parts
from imblogit.estimators.linear import refuse_anndata
from imblogit.estimators.max_margin import MaxMarginClassifier
from imblogit.estimators.objectives import check_supported
from imblogit.estimators.robust import Units
from imblogit.forecasting.intervals import Forecaster, table
from imblogit.forecasting.margins import MarginForecast
from imblogit.forecasting.rebalanced import ONLY_BALANCED, RebalancedForecast, is_balanced
from imblogit.rebalanced.classifier import RebalancedClassifier, fit_in_detail

# With fewer rows a class shows next to nothing of its spread.
FEWEST_ROWS = 5


def forecast(
    estimator: Any,
    X: Matrix,
    y: ArrayLike,
    counts: Mapping[Any, Any] | Sequence[Mapping[Any, int]],
) -> pd.DataFrame:
    """Give each class's expected test error, had the estimator these numbers of training rows.

    The errors of a max-margin or logistic fit follow the theory of [1]_, on the pilot's own
    covariances. Those of a `RebalancedClassifier` follow its ridge discriminant.

    Parameters
    ----------
    estimator : estimator
        A `MaxMarginClassifier` or an L2 `LogisticRegression` of two classes, or a
        balanced `RebalancedClassifier`. It may end a `Pipeline` of scalers, imputers, encoders
        and vectorisers. Only its settings are used.
    X : {array-like, sparse matrix} of shape (n_rows, n_features)
        The pilot sample. Copies of a row count once.
    y : array-like of shape (n_rows,)
        Its classes.
    counts : dict or list of dict
        {class: training rows}, fewer or more than the pilot has. A class that is not named keeps
        its number. For several sizes, give lists for the numbers, or a list of such mappings.

    Returns
    -------
    DataFrame
        By class, and first by `size` if there are several: `n`, the `error`, a 95% interval from
        `low` to `high`, and a `note`. Where the pilot cannot tell, the error is NaN, the interval
        is 0 to 1, and the note says why. At the pilot's own counts it is the left-out error.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(300, 400, weights=[0.9], class_sep=2, random_state=0)
    >>> errors = forecast(MaxMarginClassifier(), X, y, {1: [10, 20]}).error
    >>> bool(errors[0, 1] > errors[1, 1])
    True
    """
    refuse_anndata(X)
    transformer, estimator = parts(estimator)
    if transformer is not None:
        if learns_from_rows(transformer):
            raise InputError(
                "A step that selects or projects features would itself change with more rows. A "
                "pipeline may have only scalers, imputers, encoders and vectorisers."
            )
        X = clone(transformer).fit_transform(X)
    X, labels = check_X_y(X, y, accept_sparse="csr", dtype=float)
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    classes, codes = np.unique(labels, return_inverse=True)
    units = Units.of(X)
    distinct = np.unique(originals(units.apply(X), units.surprise, codes))
    if len(distinct) < len(codes):
        X = X[distinct]
        codes = codes[distinct]
    sizes, several = _sizes(counts, classes, np.bincount(codes))
    forecaster = _forecaster(estimator, X, codes, classes)
    tables = [table(forecaster, size).set_axis(pd.Index(classes, name="class")) for size in sizes]
    return pd.concat(dict(enumerate(tables)), names=["size"]) if several else tables[0]


def _forecaster(estimator: Any, X: Matrix, codes: Array, classes: Array) -> Forecaster:
    kinds = MaxMarginClassifier, LogisticRegression, RebalancedClassifier
    if type(estimator) not in kinds:
        names = ", ".join(kind.__name__ for kind in kinds)
        raise TypeError(f"forecast takes one of {names}; not a {type(estimator).__name__}.")
    if isinstance(estimator, RebalancedClassifier):
        if not is_balanced(estimator):
            raise InputError(ONLY_BALANCED)
        model = clone(estimator)
        return RebalancedForecast(model, fit_in_detail(model, X, classes[codes]))
    if len(classes) != 2:
        raise InputError(
            f"y has {len(classes)} classes. Only a RebalancedClassifier may have more than 2."
        )
    few = classes[np.bincount(codes) < FEWEST_ROWS]
    if len(few):
        raise InputError(f"A pilot needs {FEWEST_ROWS} distinct rows of {listing(few)}.")
    model = clone(estimator)
    if isinstance(model, LogisticRegression):
        check_supported(model)
        if not model.fit_intercept or model.solver == "liblinear":
            raise InputError("The theory has a free intercept: fit one, and not by liblinear.")
        if isinstance(model.class_weight, Mapping):
            weights = compute_class_weight(model.class_weight, classes=classes, y=classes)
            model.class_weight = dict(enumerate(weights))
    return MarginForecast(model, X, codes)


def _sizes(counts: Any, classes: Array, pilot: Array) -> tuple[Array, bool]:
    """Sizes × classes, and whether several were asked for."""
    if isinstance(counts, Sequence) and counts and all(isinstance(c, Mapping) for c in counts):
        return np.vstack([_sizes(each, classes, pilot)[0] for each in counts]), True
    if not hasattr(counts, "keys"):
        raise InputError("counts must map classes to their training rows, as in {'rare': 80}.")
    given = dict(counts)
    names = classes.tolist()
    for name in given.keys() - set(names):
        raise InputError("counts: " + unknown("class", str(name), names))
    columns = [given.get(name, n) for name, n in zip(names, pilot, strict=True)]
    if len({np.shape(column) for column in columns} - {()}) > 1:
        raise InputError("The lists in counts must have one length.")
    columns = list(np.broadcast_arrays(*columns))
    sizes = np.column_stack([np.ravel(column) for column in columns]).astype(float)
    if not np.all((sizes >= 1) & (sizes % 1 == 0)):
        raise InputError("counts must be whole numbers of 1 or more.")
    return sizes.astype(int), columns[0].ndim > 0
