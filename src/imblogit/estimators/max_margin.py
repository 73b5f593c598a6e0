"""The max-margin classifier."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import norm

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.estimators.linear import LinearClassifier, rarer_class
from imblogit.solvers.max_margin.problem import rebalance
from imblogit.solvers.max_margin.solver import solve


class MaxMarginClassifier(LinearClassifier):
    """The exact max-margin classifier of two classes, with a wider margin for the rarer [1]_.

    It maximises κ over ‖β‖ = 1 and β₀, with y·f(x) ≥ τκ in the rarer class and ≥ κ in the other.
    Dual coordinate descent [2]_ finds the support, and an augmented Lagrangian [3]_ takes over in
    hard cases.

    Parameters
    ----------
    tau : float, default 1
        The ratio of the two margins. It moves the intercept alone.
    C : float, default inf
        If finite, the soft margin: minimise ‖w‖² / 2 + C·Σ (target − y·f(x))₊², where the target
        is τ in the rarer class and 1 in the other, and then scale w to unit length.

    Attributes
    ----------
    coef_ : array of shape (1, d)
        Of unit length, so `decision_function` is the distance to the boundary. It is zero only if
        a soft margin finds no direction at all.
    intercept_ : array of shape (1,)
        What `decision_function` adds.
    margin_ : float
        κ, the margin of the commoner class.
    support_ : array of int
        The rows with a positive multiplier.
    dual_coef_ : array of shape (1, len(support_))
        Such that `coef_` is `dual_coef_ @ X[support_]`.
    duality_gap_ : float
        The certificate: the objective is within this share of the optimum. Below 1e-9.

    Raises
    ------
    NotSeparableError
        From `fit`, if C is infinite and the classes' convex hulls overlap.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.
    .. [2] Hsieh, Chang, Lin, Keerthi and Sundararajan (2008). A dual coordinate descent method for
       large-scale linear SVM. International Conference on Machine Learning 25.
    .. [3] Hestenes (1969). Multiplier and gradient methods. Journal of Optimization Theory and
       Applications 4.

    Examples
    --------
    >>> model = MaxMarginClassifier(tau=3).fit([[0], [1], [5]], ["common", "common", "rare"])
    >>> round(model.margin_, 9), model.predict([[2.5]]).tolist()
    (1.0, ['rare'])
    """

    margin_: float
    support_: Array
    dual_coef_: Array

    def __init__(self, *, tau: float = 1.0, C: float = np.inf) -> None:
        self.tau = tau
        self.C = C

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Find the exact optimum.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_rows, n_features)
            The rows.
        y : array-like of shape (n_rows,)
            Their classes, of which there must be two.

        Returns
        -------
        MaxMarginClassifier
            This estimator, fitted.
        """
        if not (isinstance(self.tau, Real) and 0 < self.tau < np.inf):
            raise InputError(
                f"tau must be finite and positive; got {self.tau!r}. No margin ratio puts the "
                "boundary among the training rows: shift intercept_, or use RebalancedClassifier."
            )
        if not (isinstance(self.C, Real) and self.C > 0):
            raise InputError(f"C must be positive; got {self.C!r}.")
        rows, codes = self._validated(X, y)
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported; y has {len(self.classes_)} classes. "
                "Use RebalancedClassifier, or scikit-learn's OneVsRestClassifier."
            )
        margin = solve(rows.load(), 2.0 * codes - 1, self.C)
        length = norm(margin.slope) or 1.0
        towards_rarer = 2 * rarer_class(codes) - 1
        kappa, intercept = rebalance(
            1 / length, towards_rarer * margin.intercept / length, self.tau
        )
        self.coef_ = margin.slope[None] / length
        self.intercept_ = np.array([towards_rarer * intercept])
        self.margin_ = float(kappa)
        self.support_ = np.flatnonzero(margin.multipliers)
        y_alpha = (2 * codes - 1) * margin.multipliers / (margin.unit * length) / margin.unit
        self.dual_coef_ = y_alpha[None, self.support_]
        self.duality_gap_ = margin.gap
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
