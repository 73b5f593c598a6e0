"""The fast path: solve for a guessed support, and exchange rows until the guess is right.

Residuals are exact and corrections come from a single-precision factor, so each round that leaves
the support alone is a step of iterative refinement.
"""

import numpy as np
from scipy import sparse

from imblogit import memory
from imblogit.arrays import Array, Matrix
from imblogit.solvers.margin_problem import Margin, Problem
from imblogit.solvers.matrices import cholesky, cholesky_solve, dense, is_thin, rows_in_single

_ROUNDS = 60
_PATIENCE = 6
_RESIDUAL = 1e-11


def pivot(problem: Problem, near: Array, weights: Array) -> Margin | None:
    """The certified optimum, or None if the exchanges do not settle."""
    X, y = problem.X, problem.y
    # More rows than this make the system singular, or slower than the primal one.
    capacity = X.shape[1] + 1
    if np.count_nonzero(weights) > 1.3 * capacity:
        return None
    support = np.sort(near[np.argsort(-weights)[: min(np.count_nonzero(weights), capacity)]])
    gram = _GramCache(X, np.concatenate([support, np.setdiff1d(near, support)]))
    factor, fewest, stalled = None, np.inf, 0
    for _ in range(_ROUNDS):
        if factor is None:
            if abs(y[support].sum()) == len(support):
                return None
            if (factor := _factor(gram.block(support), problem.softness)) is None:
                return None
            ones = cholesky_solve(factor, np.ones(len(support)))
            pulls, intercept, residual, error = np.zeros(len(y)), 0.0, y[support], np.inf
        # Solve (K + softness·I)·change + shift = residual, with the changes summing to 0.
        free = cholesky_solve(factor, residual)
        shift = free.sum() / ones.sum()
        pulls[support] += free - shift * ones
        intercept += shift
        slope = X.T @ pulls
        multipliers = y * pulls
        shortfall = 1 - y * (X @ slope + intercept) - problem.softness * multipliers
        residual = (y * shortfall)[support]
        previous, error = error, np.abs(residual).max()

        # Trust only what stands clear of the solve's own error.
        shortfall[support] = 0
        entering = np.flatnonzero(shortfall > max(2 * error, _RESIDUAL))
        leaving = multipliers[support] < -max(error, _RESIDUAL) * multipliers.max()
        if exchanges := len(entering) + leaving.sum():
            fewest, stalled = min(fewest, exchanges), 0 if exchanges < fewest else stalled + 1
            if stalled > _PATIENCE:
                return None
            support = support[~leaving]
            room = max((capacity - len(support)) // 2, 1)
            support = np.union1d(support, entering[np.argsort(-shortfall[entering])[:room]])
            factor = None
        elif not _RESIDUAL < error < previous / 2:
            return problem.certify(slope, intercept, multipliers) if error < 1e-9 else None
    return None


def _factor(gram: Array, softness: float) -> Array | None:
    size = len(gram)
    level = gram.trace() / size
    # A constant changes no solution with Σa = 0, and the jitter lets duplicate rows through.
    gram += level / size
    gram.flat[:: size + 1] += softness + 1e-6 * level
    return cholesky(gram)


class _GramCache:
    """Single-precision inner products among the rows met so far."""

    def __init__(self, X: Matrix, rows: Array) -> None:
        memory.require(
            12 * len(rows) ** 2 + (not is_thin(X)) * 16 * len(rows) * X.shape[1],
            f"A margin with about {len(rows):,} support vectors",
            "Use fewer rows or features.",
        )
        self._X, self._centre = X, None
        self._slots = np.full(X.shape[0], -1)
        self._slots[rows] = np.arange(len(rows))
        self._rows = self._fetch(rows)
        self._gram = dense(self._rows @ self._rows.T, np.float32)

    def block(self, rows: Array) -> Array:
        if len(unseen := rows[self._slots[rows] < 0]):
            known = len(self._gram)
            self._slots[unseen] = known + np.arange(len(unseen))
            fetched = self._fetch(unseen)
            stack = sparse.vstack if sparse.issparse(fetched) else np.vstack
            self._rows = stack([self._rows, fetched])
            border = dense(fetched @ self._rows.T, np.float32)
            self._gram = np.block([[self._gram, border[:, :known].T], [border]])
        slots = self._slots[rows]
        return self._gram.take(slots, axis=0).take(slots, axis=1)

    def _fetch(self, rows: Array) -> Matrix:
        fetched = rows_in_single(self._X, rows)
        if is_thin(self._X):
            return fetched
        fetched = dense(fetched, np.float32)
        if self._centre is None:
            self._centre = fetched.mean(axis=0)
        fetched -= self._centre
        return fetched
