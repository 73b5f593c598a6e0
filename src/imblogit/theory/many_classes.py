"""The limit for K classes under white noise: a conjecture, checked by simulation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.linalg import helmert
from scipy.optimize import minimize
from scipy.special import softmax

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.theory import corner
from imblogit.theory.arguments import checked
from imblogit.theory.many_equations import TOLERANCE, System, margin_matrix

# With this many classes, the quadrature's error reaches 0.01.
MOST_CLASSES = 20


@dataclass(frozen=True)
class MulticlassLimit:
    """The limit for K classes, whose logits sum to 0.

    Max-margin is scaled so that every training row's margin over each rival is 1 or more.

    Attributes
    ----------
    errors : ndarray of shape (K,)
        The classes' test errors.
    err_balanced : float
        Their mean.
    integration_error : float
        About how far the errors may be off.
    test_means, test_covariance : ndarray of shape (K, K)
        A test row of class k has the logits N(test_means[k], test_covariance).
    intercepts : ndarray of shape (K,)
        The fitted intercepts.
    balancing_shift, balanced_errors : ndarray of shape (K,)
        Adding the shift to the intercepts gives these errors, whose mean is the least.
    margin_mass : ndarray of shape (K,)
        The share of each class whose least margin is just 1, or NaN for the softmax.
    edge_mass : ndarray of shape (K, K)
        The share of class k whose margin over class l is just 1, or NaN for the softmax.
    strength : ndarray of shape (K, K)
        The matrix V of the proximal map.
    """

    errors: Array
    err_balanced: float
    integration_error: float
    test_means: Array
    test_covariance: Array
    intercepts: Array
    balancing_shift: Array
    balanced_errors: Array
    margin_mass: Array
    edge_mass: Array
    strength: Array

    def training_logits(self, test_logits: ArrayLike, k: int) -> Array:
        """Give what rows' logits become once the rows join the training set.

        Parameters
        ----------
        test_logits : array-like of shape (n_rows, K)
            The rows' logits under a fit that lacks them.
        k : int
            The class's position.

        Returns
        -------
        ndarray of shape (n_rows, K)
            Their training logits.
        """
        z = np.atleast_2d(test_logits)
        A = margin_matrix(np.eye(len(self.errors)), k)
        margins = z @ A.T
        B = A @ self.strength @ A.T
        if np.isfinite(self.margin_mass[k]):
            alpha = corner.hard_margin(margins, B, np.zeros(margins.shape))
        else:
            alpha = corner.softmax(margins, B, np.maximum(margins, np.log1p(B.max())))[0]
        return z + alpha @ A @ self.strength


def multiclass(
    shares: ArrayLike, means: ArrayLike, delta: float, l2: float | None = None
) -> MulticlassLimit:
    """Give the limit for up to 20 classes with x | k ~ N(means[k], I).

    This extends [1]_ by conjecture, and the figure `multiclass_gmm` checks it. The errors are
    integrated as in [2]_.

    Parameters
    ----------
    shares : array-like of shape (K,)
        The classes' shares or counts.
    means : array-like of shape (K, r)
        Their means, in any orthonormal basis.
    delta : float
        Rows per feature, n / d.
    l2 : float, optional
        With it the fit is the softmax that minimises the mean loss + l2·‖W‖² / 2 over all K rows of
        W, which for two classes is `logistic` at half this l2. Without it the fit is max-margin.

    Returns
    -------
    MulticlassLimit
        The errors and the laws of logits, by class.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.
    .. [2] Genz (1992). Numerical computation of multivariate normal probabilities. Journal of
       Computational and Graphical Statistics 1.

    Examples
    --------
    >>> means = [[2.2, 0, 0], [0, 2, 0], [0.5, 0.5, 1.8]]
    >>> multiclass([400, 150, 50], means, delta=1.5, l2=2 / 600).errors.round(2).tolist()
    [0.08, 0.29, 0.8]
    """
    (shares,) = checked(shares=shares)
    (means,) = checked(mean=means)
    delta, penalty = map(float, checked(delta=delta, l2=l2 or 0))
    if shares.ndim != 1 or means.ndim != 2 or len(means) != len(shares):
        raise InputError("shares and means each need one entry for each class.")
    K = len(shares)
    if not 2 <= K <= MOST_CLASSES:
        raise InputError(f"multiclass takes 2 to {MOST_CLASSES} classes; got {K}.")
    centre = means.mean(axis=0)
    hard = l2 is None
    system = System(delta * shares / shares.sum(), (means - centre) @ (means - centre).T, hard)
    state = system.solve(delta * penalty)
    logits, Q, V = system.unpacked(state)
    basis = helmert(K)
    edges = system.edge_mass()
    test_means = logits @ basis
    covariance = basis.T @ Q @ basis
    errors = _outside(test_means, covariance, 0)
    # The same with other nodes shows how much the nodes matter.
    other_logits, other_Q, _ = system.unpacked(system.with_other_nodes(state))
    again = _outside(other_logits @ basis, basis.T @ other_Q @ basis, 0, seed=1)
    shift = _balancing_shift(logits, Q, system.G, system.w)
    intercepts = (logits.mean(axis=0) - (means - centre) @ centre @ system.U @ V) @ basis
    return MulticlassLimit(
        errors=errors,
        err_balanced=errors.mean(),
        integration_error=2 * np.abs(errors - again).max() + TOLERANCE,
        test_means=test_means,
        test_covariance=covariance,
        intercepts=intercepts,
        balancing_shift=shift,
        balanced_errors=_outside(test_means + shift, covariance, 0),
        margin_mass=_outside(test_means, covariance, 1) if hard else np.full(K, np.nan),
        edge_mass=edges if hard else np.full((K, K), np.nan),
        strength=basis.T @ V @ basis,
    )


def _outside(means: Array, covariance: Array, level: float, seed: int = 0) -> Array:
    """For each class, the chance that one of its margins is below the level, by Genz's method."""
    inside = []
    for k, mean in enumerate(means):
        A = margin_matrix(np.eye(len(means)), k)
        law = stats.multivariate_normal(
            cov=A @ covariance @ A.T, seed=seed, maxpts=20_000, allow_singular=True
        )
        inside.append(law.cdf(A @ mean - level))
    return 1 - np.array(inside)


def _balancing_shift(logits: Array, Q: Array, G: Array, w: Array) -> Array:
    """On the nodes G, with the decision blurred by a tenth of a deviation so that it is smooth."""
    basis = helmert(len(logits))
    unit = np.sqrt(np.trace(Q) / len(Q)) / 10
    scores = (logits[:, None] + G @ np.linalg.cholesky(Q).T) @ basis / unit
    own = np.eye(len(logits))

    def log_error(shift: Array) -> tuple[float, Array]:
        p = softmax(scores + 10 * shift, axis=2)
        right = np.einsum("kpk->kp", p)
        error = np.sum((1 - right) @ w) + 1e-12
        return np.log(error), -10 * np.einsum("kp,kpj->j", right * w, own[:, None] - p) / error

    # From the boundaries that lie midway between the classes.
    mean_margins = np.diagonal(logits @ basis)[:, None] - logits @ basis
    start = (mean_margins.T - mean_margins).mean(axis=1) / 2 / unit / 10
    shift = 10 * unit * minimize(log_error, start, jac=True, method="L-BFGS-B").x
    return shift - shift.mean()
