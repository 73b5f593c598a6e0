"""The fast path: block principal pivoting on a `Problem`'s dual (Júdice and Pires 1994).

On a guessed support of s rows, with their Gram matrix K (s × s), solve

    (K + softness·I)·(y·α) + b = y,   Σ y·α = 0

Rows with α < 0 then leave, and rows short of the margin enter. Residuals are exact and corrections
come from a single-precision factor, so a round without exchanges is a step of iterative refinement.
Rounds look only at a working set near the margin; all the rows are checked once that is solved.
"""

import numpy as np
from scipy import sparse

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, is_thin
from imblogit.solvers.cholesky import cholesky, cholesky_solve
from imblogit.solvers.max_margin.problem import Margin, Problem

# These limits were chosen by hand. They decide only when another method takes over.
# Pivoting can cycle. It gives up after this many rounds, or this many without fewer exchanges.
_ROUNDS = 60
_PATIENCE = 6
# A tenth of the duality gap that is certified.
_RESIDUAL = 1e-10
# A guess with this many times d + 1 rows is too far from any support to be worth trimming.
_OVERFULL = 1.3


def pivot(problem: Problem, near: Array, weights: Array) -> Margin | None:
    """The certified optimum, or None if the exchanges do not settle."""
    # More rows than this make the system singular, or slower than the primal one.
    capacity = problem.X.shape[1] + 1
    if np.count_nonzero(weights) > _OVERFULL * capacity:
        return None
    work = _WorkingSet(problem, near)
    # From here on, `support` holds positions in the working set.
    support = np.sort(np.argsort(-weights)[: min(np.count_nonzero(weights), capacity)])
    factor = None
    fewest = np.inf
    stalled = 0
    for _ in range(_ROUNDS):
        if factor is None:
            factor = work.factor(support)
            if factor is None:
                return None
            ones = cholesky_solve(factor, np.ones(len(support)))
            y_alpha = np.zeros(len(work.y))
            intercept = 0.0
            residual = work.y[support]
            error = np.inf
        free = cholesky_solve(factor, residual)
        shift = free.sum() / ones.sum()
        y_alpha[support] += free - shift * ones
        intercept += shift
        slope = y_alpha @ work.X
        multipliers = work.y * y_alpha
        shortfall = 1 - work.y * (work.X @ slope + intercept) - problem.softness * multipliers
        residual = (work.y * shortfall)[support]
        previous = error
        error = np.abs(residual).max()
        converged = not _RESIDUAL < error < previous / 2

        # Trust only what stands clear of the solve's own error.
        noise = max(2 * error, _RESIDUAL)
        shortfall[support] = 0
        leaving = multipliers[support] < -noise * multipliers.max()
        if not (leaving.any() or shortfall.max() > noise) and converged:
            logits = problem.X @ slope
            admitted = work.admit(1 - problem.y * (logits + intercept), noise)
            shortfall = np.append(shortfall, admitted)
            fewest = np.inf
        entering = np.flatnonzero(shortfall > noise)

        exchanges = len(entering) + int(leaving.sum())
        if exchanges:
            stalled = 0 if exchanges < fewest else stalled + 1
            fewest = min(fewest, exchanges)
            if stalled > _PATIENCE:
                return None
            vacancies = max((capacity - np.sum(~leaving)) // 2, 1)
            worst = entering[np.argsort(-shortfall[entering])[:vacancies]]
            support = np.union1d(support[~leaving], worst)
            factor = None
        elif converged:
            everyone = np.bincount(work.rows, multipliers, len(problem.y))
            return problem.certify(slope, intercept, everyone, logits) if error < 1e-9 else None
    return None


class _WorkingSet:
    """Some of the problem's rows, and their inner products in single precision."""

    def __init__(self, problem: Problem, rows: Array) -> None:
        X = problem.X
        dense_bytes = 0 if is_thin(X) else 20 * len(rows) * X.shape[1]
        memory.require(
            12 * len(rows) ** 2 + dense_bytes,
            f"A margin with about {len(rows):,} support vectors",
            "Use fewer rows or features.",
        )
        self._problem = problem
        self.rows = rows
        self.X = X[rows]
        self.y = problem.y[rows]
        # Centring spares single precision the part that all rows have in common.
        self._centre = dense(self.X[:: len(rows) // 64 + 1], np.float32).mean(axis=0)
        self._single = self._narrowed(self.X)
        self._gram = dense(self._single @ self._single.T, np.float32)

    def admit(self, shortfall: Array, noise: float) -> Array:
        """If any outside row falls short, add those that nearly do too, and return by how much."""
        shortfall[self.rows] = -np.inf
        short = np.sum(shortfall > noise)
        if not short:
            return np.empty(0)
        known = len(self.rows)
        new = np.argsort(-shortfall)[: min(2 * short + 8, known, len(shortfall) - known)]
        fetched = self._problem.X[new]
        narrowed = self._narrowed(fetched)
        self.rows = np.append(self.rows, new)
        self.X = _stacked(self.X, fetched)
        self.y = self._problem.y[self.rows]
        self._single = _stacked(self._single, narrowed)
        border = dense(self._single @ narrowed.T, np.float32).T
        self._gram = np.block([[self._gram, border[:, :known].T], [border]])
        return shortfall[new]

    def factor(self, support: Array) -> Array | None:
        """Of K + softness·I on these positions, or None if it cannot define a margin."""
        size = len(support)
        if abs(self.y[support].sum()) == size:
            return None
        gram = self._gram.take(support, axis=0).take(support, axis=1)
        level = gram.trace() / size
        # A constant changes no solution that sums to 0, and the jitter lets duplicate rows through.
        gram += level / size
        gram.flat[:: size + 1] += self._problem.softness + 1e-6 * level
        return cholesky(gram)

    def _narrowed(self, X: Matrix) -> Matrix:
        if is_thin(self._problem.X):
            return X.astype(np.float32)
        narrowed = dense(X, np.float32)
        narrowed -= self._centre
        return narrowed


def _stacked(top: Matrix, bottom: Matrix) -> Matrix:
    return sparse.vstack([top, bottom]) if sparse.issparse(top) else np.vstack([top, bottom])
