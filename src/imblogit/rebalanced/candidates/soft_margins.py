"""Classifiers that heed the rows near the boundary, with every class given the same total weight.

For two classes, the soft margin: minimise softness·‖w‖² / 2 + Σ weight·(1 − y·f)₊². At the optimum
w ∝ Xᵀu (see `newton`), and dividing by one side's Σu makes w the difference of a point in each
side's convex hull: the two means for a great softness, and the nearest points for none. That keeps
its scale when a row is left out, by one Newton step that holds the support fixed.

For more classes, the softmax.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import helmert

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, evenly
from imblogit.rebalanced.candidates.class_means import Classes, Path
from imblogit.solvers.cholesky import in_own_span
from imblogit.solvers.hat_matrix import Design, OneOutput
from imblogit.solvers.losses import softmax_loss, squared_hinge_loss
from imblogit.solvers.newton import Optimum, left_out, minimise

# A Newton step costs rows·min(rows, parameters)². Common classes are thinned to keep that within
# this, which takes some hundredths of a second.
_WORK = 1e9
# With fewer rows than these, a softmax gains nothing on the discriminant. Chosen by hand.
_SOFTMAX_ROWS_PER_FEATURE = 4
_SOFTMAX_ROWS_PER_CLASS = 20
# The logistic loss bends an eighth as much as the squared hinge, and about a fifth of that in its
# tails. With this weight, a softness means about the same for both.
_SOFTMAX_WEIGHT = 40


def rows_within_budget(counts: Array, d: int) -> int:
    """The most rows of any one class to fit to; 0 if the fit is not worth making."""
    # kept[i] rows remain if each class keeps at most i + 1.
    limits = np.arange(1, counts.max() + 1)
    kept = np.cumsum(len(counts) - np.searchsorted(np.sort(counts), limits))
    affordable = _WORK / (d * (len(counts) - 1)) ** 2
    if len(counts) == 2:
        # That fit can also work among the rows, at the cost of their number cubed.
        return int(np.sum(kept <= max(affordable, np.cbrt(_WORK))))
    most = int(np.sum(kept <= affordable))
    too_few = most < _SOFTMAX_ROWS_PER_CLASS or kept[most - 1] < _SOFTMAX_ROWS_PER_FEATURE * d
    return 0 if too_few else most


def margin_path(
    classes: Classes, scale: Array, softnesses: Array, most: int, leave_out: bool
) -> Path:
    """On `most` rows of each class; the softness is in the units of `ridge_path`'s penalty."""
    members = [np.flatnonzero(classes.codes == k) for k in range(len(classes.totals))]
    rows = np.concatenate([own[evenly(len(own), most)] for own in members])
    X = classes.X[rows] * scale
    centre = classes.centre * scale
    codes = classes.codes[rows]
    n, d = X.shape
    design = Design(in_own_span(X, centre) if d > n and len(members) == 2 else dense(X) - centre)
    v = classes.weights[rows]
    weights = v / np.bincount(codes, v)[codes] * min(n, d) / len(members)
    family = _two_classes if len(members) == 2 else _more_classes
    slopes, scores = zip(*family(X, design, codes, weights, softnesses, leave_out), strict=True)
    path = scale * np.array(slopes)
    if not leave_out:
        return Path(path, None)
    left_out = classes.scores(classes.X, path)
    left_out[:, rows] = scores
    return Path(path, left_out)


def _two_classes(
    X: Matrix, design: Design, codes: Array, weights: Array, softnesses: Array, leave_out: bool
) -> Iterator[tuple[Array, Array | None]]:
    """For each softness, the classes' slopes and the rows' left-out scores."""
    y = 2.0 * codes - 1
    start = None
    for softness in softnesses:
        fit = minimise(design, squared_hinge_loss(y), weights / 2, l2=softness, start=start)
        start = (fit.slope, fit.intercept)
        slope = fit.u @ X / fit.u[y > 0].sum()
        scores = np.outer(softness * _hull_scores(fit, design, y), [0, 1]) if leave_out else None
        yield np.outer([0, 1], slope), scores


def _more_classes(
    X: Matrix, design: Design, codes: Array, weights: Array, softnesses: Array, leave_out: bool
) -> Iterator[tuple[Array, Array | None]]:
    basis = helmert(codes.max() + 1)
    loss = softmax_loss(codes)
    start = np.zeros((X.shape[1], len(basis))), np.zeros(len(basis))
    for softness in softnesses:
        problem = design, loss, _SOFTMAX_WEIGHT * weights / softness
        fit = minimise(*problem, start=start, tolerance=0.02)
        start = fit.slope, fit.intercept
        scores = (left_out(*problem, codes, fit) - fit.intercept) @ basis if leave_out else None
        yield (fit.slope @ basis).T, scores


def _hull_scores(fit: Optimum, design: Design, y: Array) -> Array:
    """⟨x, w⟩ over one side's Σu, both without the row."""
    hat_matrix = fit.hat_matrix
    W = fit.W
    side = y > 0
    assert isinstance(hat_matrix, OneOutput)
    kept = hat_matrix.one_less_leverage()
    # Taking a row out is like adding the opposite of this to its u.
    u_out = fit.u / kept
    A_ii = np.divide(1 - kept, W, out=np.zeros(len(W)), where=W > 0)
    scores = fit.logits - fit.intercept - u_out * (A_ii - hat_matrix.intercept_response())
    dw, db = hat_matrix.step(W * side, np.zeros(len(fit.slope)))
    total = fit.u[side].sum()
    # Where one row holds nearly all of Σu, others would step in.
    return scores / np.maximum(total - u_out * (side - design.X @ dw - db), total / 4)
