"""The theory's `Geometry`, estimated from N_k rows of each of two classes.

Putting sample means and covariances into it is far too hopeful. But with D̂ = λI + Σ b_k·Σ̂_k and
g_k = tr(Σ̂_k·D̂⁻¹), these are nearly unbiased:

    c_k = 1 − b_k·g_k / (N_k − 1)     a_k = b_k·c_k     γ_k = g_k / c_k
    s = Δ̂ᵀD̂⁻¹Δ̂ − Σ γ_k / N_k

With h_kj = tr(Σ̂_k·D̂⁻¹·Σ̂_j·D̂⁻¹) − 1{k = j}·g_k² / (N_k − 1), their derivatives are

    ∂a_k/∂b_j = 1{k = j}·c_k² + b_k²·h_kj / (N_k − 1)        ∂γ_k/∂b_j = −h_kj / c_k²

All are tabulated once over b / λ and interpolated. As c_k falls to 0, a_k stops growing: a pilot
cannot tell what a fit with more degrees of freedom than it has rows would do.
"""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import NdBSpline, make_interp_spline

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.matrices import dense, scatter
from imblogit.theory.geometry import Geometry, Values

# In log b. Quintic splines of such smooth sums are then good to about 1e-3.
_STEP = 1.8
# b runs from where it changes D̂ by this share, to where λ is that share of the least eigenvalue.
_RANGE = 5e-3
# Rounding leaves little of an eigenvalue below this share of the largest.
_FAINT = 1e-8


class Table(NamedTuple):
    """Over a grid of log b for each class, at λ = 1, the logarithms of: c (2), g (2), h (2 × 2),
    the distance Δ̂ᵀD̂⁻¹Δ̂, and how fast it falls with each b (2)."""

    grids: list[Array]
    logs: Array
    rows: Array
    traces: Array
    largest: float


def tabulate(first: Matrix, second: Matrix) -> Table:
    """The second class is diagonalised once, so it should be the larger.

    With D₂ = I + b₂Σ̂₂, and R the first class's factor, one eigendecomposition of R·D₂⁻¹·Rᵀ serves
    every b₁, by Woodbury's identity.
    """
    rows = np.array([first.shape[0], second.shape[0]])
    d = first.shape[1]
    memory.require(
        24 * rows.sum() * d, f"A forecast from {rows.sum():,} × {d:,}", "Use fewer rows."
    )
    R, first_mean = _factor(first)
    R2, second_mean = _factor(second)
    if not (R.any() and R2.any()):
        raise InputError("One class's rows are all alike, so the theory has no noise to go by.")
    Y = np.vstack([R, first_mean - second_mean])
    e, E = np.linalg.eigh(R2 @ R2.T)
    nonzero = e > 1e-12 * e[-1]
    e = e[nonzero]
    E = E[:, nonzero]
    P = Y @ R2.T @ E / np.sqrt(e)
    YY = Y @ Y.T
    beyond = YY - P @ P.T
    traces = np.array([np.vdot(R, R), e.sum()])
    largest = e[-1] + np.linalg.norm(YY)
    least = max(np.quantile(e, 0.1), _FAINT * e[-1]) * traces / traces[1]
    grids = [np.arange(np.log(_RANGE / largest), _STEP - np.log(_RANGE * x), _STEP) for x in least]
    logs = np.empty((*map(len, grids), 11))
    b1 = np.exp(grids[0])
    for column, b2 in enumerate(np.exp(grids[1])):
        q = 1 / (1 + b2 * e)
        G = beyond + P * q @ P.T
        values, U = np.linalg.eigh(G[:-1, :-1])
        # In the eigenbases of both classes, D⁻¹ = diag(q) − Σ taken·(q·UP)(q·UP)ᵀ.
        kept = 1 / (1 + np.outer(b1, np.maximum(values, 0)))
        UP = U.T @ P[:-1]
        taken = b1[:, None] * kept
        along = G[-1, :-1] @ U
        cross = UP * (e * q**2) @ UP.T
        g = np.array([kept @ values, e @ q - taken @ cross.diagonal()])
        h11 = kept**2 @ values**2
        h12 = kept**2 @ cross.diagonal()
        h22 = e**2 @ q**2 - 2 * taken @ (UP**2 @ (e**2 * q**3))
        h22 += np.sum(taken @ cross**2 * taken, axis=1)
        share = g / (rows[:, None] - 1)
        c: Array = 1 - np.array([b1, np.full(len(b1), b2)]) * share
        h = h11 - g[0] * share[0], h12, h12, h22 - g[1] * share[1]
        falls = kept**2 @ along**2, (P[-1] - taken * along @ UP) ** 2 @ (e * q**2)
        distance = G[-1, -1] - taken @ along**2
        quantities = np.array([*c, *g, *h, distance, *falls])
        floors = 1e-40 * np.abs(quantities).max(axis=1, keepdims=True)
        logs[:, column] = np.log(np.maximum(quantities, floors)).T
    return Table(grids, logs, rows, traces, largest)


def _factor(X: Matrix) -> tuple[Array, Array]:
    """R, with RᵀR the sample covariance and no more rows than columns; and the mean."""
    mean = np.asarray(X.mean(axis=0)).ravel()
    R = dense(X) - mean
    if len(R) > R.shape[1]:
        values, vectors = np.linalg.eigh(scatter(R))
        R = (vectors * np.sqrt(np.maximum(values, 0))).T
    return R / np.sqrt(X.shape[0] - 1), mean


class Pilot(Geometry):
    """Each class with its own covariance. The coordinates are log b."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.traces = table.traces
        self.largest = table.largest
        knots = []
        coefficients = table.logs
        for grid in table.grids:
            spline = make_interp_spline(grid, coefficients, k=5)
            knots.append(spline.t)
            coefficients = spline.c.swapaxes(0, 1)
        self._spline = NdBSpline(tuple(knots), coefficients, 5)

    def at(self, t: Array, l2: float) -> Values:
        a, gamma, s, da, dgamma, ds = self.at_unit_penalty(t - np.log(l2))
        # The chain rule, from b to a.
        det = da[:, 0, 0] * da[:, 1, 1] - da[:, 0, 1] * da[:, 1, 0]
        inverse = da[:, ::-1, ::-1].mT * [[1, -1], [-1, 1]] / det[:, None, None]
        return _scaled(a, gamma, s, (ds[:, None] @ inverse)[:, 0], dgamma @ inverse, l2)

    def tabled(self, log_b: Array) -> tuple[Array, ...]:
        """The `Table`'s five quantities. Below it, D̂ is as at its edge."""
        low, high = ([grid[end] for grid in self.table.grids] for end in (0, -1))
        inside = np.where(log_b > high, np.nan, np.maximum(log_b, low))
        c, g, h, distance, falls = np.split(np.exp(self._spline(inside)), [2, 4, 8, 9], axis=1)
        return c, g, h.reshape(-1, 2, 2), distance[:, 0], falls

    def at_unit_penalty(self, log_b: Array) -> tuple[Array, ...]:
        """a, γ and s, and their derivatives in b."""
        c, g, h, distance, falls = self.tabled(log_b)
        b = np.exp(log_b)
        N = self.table.rows
        da = c[..., None] ** 2 * np.eye(2) + (b**2 / (N - 1))[..., None] * h
        gamma = g / c
        dgamma = -h / c[..., None] ** 2
        return b * c, gamma, distance - gamma @ (1 / N), da, dgamma, -falls - 1 / N @ dgamma


class Borrowing(Pilot):
    """The first class adds to D as the second would, in the ratio r of their traces.

    That reaches as far as the larger class does. The coordinates are log(r·a₁ / a₂) and log b₂.
    """

    def place(self, a: Array, l2: float) -> Array:
        weighted = a * self.traces / self.traces[1]
        return np.log([weighted[0] / weighted[1], weighted.sum()])

    def at(self, t: Array, l2: float) -> Values:
        log_b = np.column_stack([np.full(len(t), self.table.grids[0][0]), t[:, 1] - np.log(l2)])
        a, gamma, s, da, dgamma, ds = self.at_unit_penalty(log_b)
        ratios = self.traces / self.traces[1]
        odds = np.exp(t[:, :1] * [1, 0])
        shared = a[:, 1:] * odds / odds.sum(axis=1, keepdims=True) / ratios
        per_a = ratios / da[:, 1, 1:]
        return _scaled(shared, gamma, s, ds[:, 1:] * per_a, dgamma[..., 1:] * per_a[:, None], l2)


def _scaled(a: Array, gamma: Array, s: Array, ds: Array, dgamma: Array, l2: float) -> Values:
    """To the penalty l2. Noise can give s and its slope the wrong sign."""
    return a * l2, gamma / l2, np.maximum(s, 0) / l2, np.minimum(ds, 0) / l2**2, dgamma / l2**2
