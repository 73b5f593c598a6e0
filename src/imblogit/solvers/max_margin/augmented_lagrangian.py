"""The path that always ends: the augmented Lagrangian method for a `Problem` (Hestenes 1969).

With X (n × d), multipliers α (n) and a falling ε, each stage uses Newton's method to

    minimise (softness + ε)·‖w‖² + Σ (1 + ε·α − y·f)₊²

Carrying the multipliers from stage to stage reaches the hard margin while the systems are still
well conditioned. On inseparable data they converge instead to a point common to both hulls. Ties
and low rank need no special case, nor do mixed scales, since no factorisation minds them.
"""

import numpy as np
from scipy import linalg

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import NotSeparableError, PrecisionError
from imblogit.core.matrices import column_range, dense, scatter
from imblogit.solvers.cholesky import cholesky, cholesky_solve
from imblogit.solvers.max_margin.problem import Margin, Problem

# Limits that guarantee an end; real problems stay far below them.
_STAGES = 100
_NEWTON_STEPS = 100
# ε falls by the first factor while the support changes, and by the second once it has settled.
_CAREFUL = 30
_BOLD = 1000
# Hulls that come this close in every feature, relative to its range, meet.
_MEETING = 1e-11
# The largest shortfall is kept this far above rounding, so that it still tells the support.
_SMALLEST_SHORTFALL = 1e-5


def augmented_lagrangian(problem: Problem) -> Margin:
    y = problem.y
    low, high = column_range(problem.X)
    ranges = high - low
    X, basis = _at_most_square(problem.X, ranges)
    slope = np.zeros(X.shape[1])
    intercept = 0.0
    multipliers = np.zeros(len(y))
    epsilon = max(ranges @ ranges / 100, np.finfo(float).tiny)
    settled = 0
    for _ in range(_STAGES):
        epsilon = epsilon if epsilon > problem.softness else 0.0
        softness = problem.softness + epsilon
        before = multipliers > 0
        targets = 1 + epsilon * multipliers
        slope, intercept = _minimise(X, y, targets, softness, slope, intercept)
        logits = X @ slope + intercept
        multipliers = np.maximum(targets - y * logits, 0) / softness
        full_slope = slope if basis is None else basis @ slope

        separated = logits[y > 0].min() - logits[y < 0].max() > 1e-13 * np.abs(logits).max()
        residual = np.abs(1 - y * logits - problem.softness * multipliers)[multipliers > 0]
        if residual.max(initial=0) < 1e-10:
            margin = problem.certify(full_slope, intercept, multipliers)
            if not margin:
                corrected = _refitted(problem, ranges, full_slope, multipliers)
                margin = problem.certify(full_slope, intercept, corrected)
            if margin:
                return margin
        if not problem.softness and not separated and _hulls_meet(problem, ranges, multipliers):
            raise NotSeparableError(
                "No hyperplane separates the two classes: their convex hulls overlap, so there is "
                "no hard margin. Give a finite C for a soft margin, or use RebalancedClassifier."
            )
        if not epsilon or not multipliers.any():
            break
        settled = settled + 1 if np.array_equal(before, multipliers > 0) else 0
        epsilon /= _BOLD if settled else _CAREFUL
        epsilon = max(epsilon, _SMALLEST_SHORTFALL / multipliers.max())
    raise PrecisionError(
        "The margin is too thin, beside the largest feature, to be certified in double precision. "
        "Put the features on similar scales, or lower C."
    )


def _at_most_square(X: Matrix, ranges: Array) -> tuple[Matrix, Array | None]:
    """The rows in an orthonormal basis of their span, if that has fewer dimensions."""
    n, d = X.shape
    job = f"An exact margin for these {n:,} rows of {d:,} features"
    memory.require(32 * min(n, d) * d, job, "Use fewer rows or features.")
    if d <= n:
        return X, None
    # With the largest features first, and pivoting, the small ones keep their precision.
    order = np.argsort(-ranges)
    q, r, pivots = linalg.qr(dense(X)[:, order].T, mode="economic", pivoting=True)
    return r.T[np.argsort(pivots)], q[np.argsort(order)]


def _minimise(
    X: Matrix, y: Array, targets: Array, softness: float, slope: Array, intercept: float
) -> tuple[Array, float]:
    """Minimise softness·‖w‖² + Σ (target − y·f)₊²: a quadratic for each set of short rows."""
    shortfall = targets - y * (X @ slope + intercept)
    for _ in range(_NEWTON_STEPS):
        short = shortfall > 0
        dw = -slope
        db = 0.0
        if short.any():
            dw, db = _newton_step(X[short], (y * shortfall)[short], softness, slope)
        gain = y * (X @ dw + db)
        linear, quadratic = softness * np.array([slope @ dw, dw @ dw])
        length = _line_search(shortfall, gain, linear, quadratic)
        slope = slope + length * dw
        intercept = intercept + length * db
        shortfall = targets - y * (X @ slope + intercept)
        if np.abs(shortfall[short != (shortfall > 0)]).max(initial=0) < 1e-13:
            break
    return slope, intercept


def _newton_step(X: Matrix, residual: Array, softness: float, slope: Array) -> tuple[Array, float]:
    """The change of (w, b) that minimises softness·‖w‖² + ‖residual − change of f‖²."""
    n, d = X.shape
    centre = np.asarray(X.mean(axis=0)).ravel()
    centred = residual - residual.mean()
    hessian = scatter(X)
    size = np.sqrt(hessian.diagonal() + softness)
    hessian -= np.outer(n * centre, centre)
    hessian.flat[:: d + 1] += softness
    factor = cholesky(hessian)
    if factor is not None and np.min(factor.diagonal() / size) > 1e-4:
        dw = cholesky_solve(factor, X.T @ centred - softness * slope)
    else:
        memory.require(24 * (n + d) * d, "This ill-conditioned margin", "Use fewer rows.")
        root = np.sqrt(softness)
        stacked = np.block(
            [[dense(X) - centre, centred[:, None]], [root * np.eye(d), -root * slope[:, None]]]
        )
        r = np.asarray(np.linalg.qr(stacked, mode="r"))
        dw = linalg.solve_triangular(r[:d, :d], r[:d, d])
    return dw, residual.mean() - centre @ dw


def _line_search(shortfall: Array, gain: Array, linear: float, quadratic: float) -> float:
    """The exact minimiser along a step: the root of a piecewise linear derivative."""
    low = 0.0
    high = np.inf
    length = 1.0
    for _ in range(50):
        short = shortfall > length * gain
        curvature = quadratic + gain[short] @ gain[short]
        root = (shortfall[short] @ gain[short] - linear) / curvature if curvature else length
        if abs(root - length) <= 1e-12 * length:
            break
        low, high = (length, high) if root > length else (low, length)
        length = root if low < root < high else (low + high) / 2
    return length


def _refitted(problem: Problem, ranges: Array, slope: Array, multipliers: Array) -> Array:
    """The multipliers, corrected to reproduce the slope in small and large features alike."""
    support = np.flatnonzero(multipliers)
    varying = ranges > 0
    rows = dense(problem.X[support][:, varying]) / ranges[varying]
    system = np.vstack([rows.T, np.ones(len(support))]) * problem.y[support]
    missing = np.append(slope[varying] / ranges[varying], 0) - system @ multipliers[support]
    corrected = multipliers.copy()
    corrected[support] += np.linalg.lstsq(system, missing, rcond=1e-11)[0]
    return corrected


def _hulls_meet(problem: Problem, ranges: Array, multipliers: Array) -> bool:
    positive = problem.y > 0
    masses = multipliers[positive].sum(), -multipliers[~positive].sum()
    difference = problem.X.T @ (multipliers / np.where(positive, *masses))
    return bool(np.all((np.abs(difference) <= _MEETING * ranges) | (ranges == 0)))
