"""A cheap guess at the support vectors: dual coordinate descent with shrinking.

It optimises the dual of a `Problem` one multiplier at a time, for X (n × d) (Hsieh et al. 2008).
A row is read once per sweep and updates the slope at once, which no sequence of matrix products
can match; hence Numba. Rows are centred implicitly, so a sparse X stays sparse. A dense
one is copied in single precision, which is enough for a guess.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.solvers.max_margin.problem import Margin, Problem

# The numbers in this module were tuned by hand for speed. They decide no result, since every answer
# is certified.

# Longer steps converge for any factor below 2, and with correlated rows faster.
_OVERRELAXATION = 1.35
# The price of Σ y·multiplier ≠ 0, as a share of a row's squared length.
_STIFFNESS = 0.05
# Root-mean-square distances from the margin: where set-aside rows get a second look, where the
# support is nearly always right, and where the answer is exact.
_SECOND_LOOK = 0.02
_ROUGH = 0.005
_EXACT = 3e-11
# The working set also gets the rows next nearest to the margin, since some of them will enter.
_SPARE_SHARE = 0.06
_SPARE_ROWS = 8
# Inseparable rows never let the residual fall to this share when the sweeps double.
_PROGRESS = 0.85
# Below this share of other values, sweeps over sparse rows repay the conversion.
_MOSTLY_ZEROS = 0.1


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    compile_ = partial(njit, function, fastmath=True, nogil=True, error_model="numpy")
    try:
        return compile_(cache=True)
    except RuntimeError:
        # Numba found no folder that it may write to, so each process compiles for itself.
        return compile_()


def compressed(X: Matrix) -> Matrix:
    """A dense X as a sparse one, if it is mostly zeros, as counts are."""
    if sparse.issparse(X) or np.mean(X[:: len(X) // 16 + 1] != 0) > _MOSTLY_ZEROS:
        return X
    # Pages that are never written to take no memory.
    values = np.empty(X.size + 1)
    columns = np.empty(X.size + 1, np.int32)
    starts = _compress(X, values, columns)
    starts = starts.astype(np.int32) if X.size < 2**31 else starts
    return sparse.csr_array((values[: starts[-1]], columns[: starts[-1]], starts), X.shape)


@dataclass(frozen=True)
class Guess:
    """Rows near the margin and their multipliers, which are 0 off the guessed support."""

    rows: Array
    multipliers: Array
    converging: bool


def guess_support(problem: Problem, *, exact: bool) -> Margin | Guess:
    """With `exact`, the sweeps go on in double precision, and may reach the certified optimum."""
    X = problem.X
    y = problem.y
    n, d = problem.X.shape
    if sparse.issparse(X):
        entries = X.data, X.indices.view(f"u{X.indices.itemsize}"), X.indptr.astype(np.int64)
        centre = np.full(n, 1 / n) @ X
    else:
        values = np.ascontiguousarray(X, np.float64 if exact else np.float32).ravel()
        entries = values, np.empty(0, np.uint32), d * np.arange(n + 1)
        centre = X[:: n // 200 + 1].mean(axis=0).astype(values.dtype)
    tolerance = _EXACT if exact else _ROUGH
    multipliers, slack, residual = _sweep(*entries, centre, y, problem.softness, tolerance)
    if residual < _EXACT:
        slope = (y * multipliers) @ X
        logits = X @ slope
        intercept = np.mean((y - logits - y * problem.softness * multipliers)[multipliers > 0])
        if margin := problem.certify(slope, intercept, multipliers, logits):
            return margin
    slack[multipliers > 0] = -np.inf
    count = int((1 + _SPARE_SHARE) * np.count_nonzero(multipliers)) + _SPARE_ROWS
    near = np.argsort(slack)[:count]
    return Guess(near, multipliers[near], residual < _ROUGH)


@_compiled
def _sweep(
    values: Array,
    columns: Array,
    starts: Array,
    centre: Array,
    y: Array,
    softness: float,
    tolerance: float,
) -> tuple[Array, Array, float]:
    """The multipliers, each row's slack when it was last visited, and the last sweep's residual."""
    n = len(y)
    d = len(centre)
    multipliers = np.zeros(n)
    slack = np.zeros(n)
    along = np.zeros(n)
    lengths = np.zeros(n)
    # The slope is w_raw − imbalance·centre, where w_raw = Σ y·multiplier·x.
    w_raw = np.zeros_like(centre)
    imbalance = 0.0
    w_along = 0.0
    centre_square = np.sum(centre * centre)
    # An augmented Lagrangian drives the imbalance to 0, and its multiplier is the intercept.
    intercept = 0.0
    stiffness = 0.0
    cutoff = 1e30
    residual = 1.0
    rows = np.arange(n)
    count = n
    looked_again = False
    state = 1
    # About d sweeps cost as much as the augmented Lagrangian would.
    budget = 50 + 2 * min(n, d, 2000)
    milestone = budget // 10
    residual_then = 1e30
    for sweep in range(budget):
        state = _shuffle(rows[:count], state)
        kept = 0
        used = 0
        squares = 0.0
        for i in rows[:count]:
            row = values[starts[i] : starts[i + 1]]
            where = columns[starts[i] : starts[i + 1]]
            if sweep == 0:
                along[i] = _dot(row, where, centre)
                lengths[i] = _dot(row, where[:0], row) - 2 * along[i] + centre_square
                stiffness += (_STIFFNESS * lengths[i] - stiffness) / (kept + 1)
            logit = _dot(row, where, w_raw) - w_along + intercept
            logit += imbalance * (stiffness + centre_square - along[i])
            old = multipliers[i]
            slack[i] = y[i] * logit - 1 + softness * old
            if old == 0 and slack[i] > cutoff:
                continue
            rows[kept] = i
            kept = kept + 1
            new = max(old - _OVERRELAXATION * slack[i] / (lengths[i] + stiffness + softness), 0.0)
            used += new > 0
            if new != old:
                multipliers[i] = new
                step = y[i] * (new - old)
                _add(row.dtype.type(step), row, where, w_raw)
                imbalance += step
                w_along += step * along[i]
                squares += slack[i] ** 2
        intercept += stiffness * imbalance
        residual = np.sqrt(squares / max(used, 1)) + abs(stiffness * imbalance) / 10
        # The nearer the support is to d rows, the more a small residual can still hide.
        room = 1 - used / (d + 1)
        fineness = min(1, max(2.5 * room, 0.1) ** 2)
        count = kept
        cutoff = max(1.2 * residual, 0.05) / np.sqrt(fineness)
        if residual < _SECOND_LOOK * fineness and not looked_again:
            rows = np.arange(n)
            count = n
            looked_again = True
        elif residual < tolerance * fineness or (sweep > 15 and used > 3 * d):
            break
        if sweep == milestone:
            if residual > _PROGRESS * residual_then:
                break
            milestone = 2 * milestone
            residual_then = residual
    return multipliers, slack, residual


@_compiled
def _compress(X: Array, values: Array, columns: Array) -> Array:
    """Ten times as fast as SciPy's conversion, since it has no branch."""
    starts = np.zeros(len(X) + 1, np.int64)
    filled = np.uint64(0)
    for i, row in enumerate(X):
        for column in range(len(row)):
            values[filled] = row[column]
            columns[filled] = column
            filled += np.uint64(row[column] != 0)
        starts[i + 1] = filled
    return starts


@_compiled
def _shuffle(rows: Array, state: int) -> int:
    """With a generator of its own, which leaves every global one alone."""
    for i in range(1, len(rows)):
        state = state * 48271 % 2147483647
        j = state % (i + 1)
        rows[i], rows[j] = rows[j], rows[i]
    return state


@_compiled
def _dot(row: Array, columns: Array, vector: Array) -> float:
    """A dense row has no columns."""
    total = row.dtype.type(0)
    if len(columns):
        for k in range(len(row)):
            total += row[k] * vector[columns[k]]
    else:
        for k in range(len(row)):
            total += row[k] * vector[k]
    return total


@_compiled
def _add(step: float, row: Array, columns: Array, vector: Array) -> None:
    if len(columns):
        for k in range(len(row)):
            vector[columns[k]] += step * row[k]
    else:
        for k in range(len(row)):
            vector[k] += step * row[k]
