"""A few of the ridge `discriminants`, from factorisations that use no label.

Let E (n × d) have the rows √v·(x − m̄), so that the total scatter is T = EᵀE, and let
R = (I + T / λ)⁻¹. With the classes' offsets Δ (K × d) and total weights N, the scatter within the
classes is S = T − ΔᵀNΔ. So Woodbury's identity gives

    Q = (I + S / λ)⁻¹ = R + RΔᵀ·C·ΔR / λ        ΔQ = N⁻¹·C·ΔR        C = (N⁻¹ − ΔRΔᵀ / λ)⁻¹

All that is slow is in R, so further labels for the same rows cost a few passes over them. With more
features than rows, ER = (I + EEᵀ / λ)⁻¹·E, and only that n × n matrix is factorised.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, get_lapack_funcs

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, precision_for, row_blocks, scatter, squared_lengths
from imblogit.estimators.robust import Units, feature_scales, row_weights
from imblogit.rebalanced.candidates.class_means import Classes, Path, products
from imblogit.rebalanced.candidates.discriminants import left_out_scores
from imblogit.solvers.cholesky import lapack_threads

# Each takes a factorisation. On language models' layers these did as well as all the `PENALTIES`.
_PENALTIES = np.inf, 2.5, 0.3
# With this many rows for each feature, a weaker one is safe too.
_TALL = 2
_WEAK_PENALTY = 0.01


@dataclass(frozen=True)
class TotalScatter:
    """Of the rows Z, with these `weights`, on one feature `scale`.

    Each finite λ has a triangular factor F, where FᵀF is R or its n × n counterpart. `lengths`
    (penalties × n) are (x − m̄)ᵀR(x − m̄).
    """

    Z: Matrix
    scale: Array
    weights: Array
    penalties: Array
    lambdas: Array
    factors: list[Array]
    lengths: Array

    @classmethod
    def of(cls, Z: Matrix, units: Units, floor: float) -> Self:
        """Z is in these `units`. The `floor` is that of `feature_scales`."""
        n, d = Z.shape
        penalties = np.array([*_PENALTIES, _WEAK_PENALTY] if n >= _TALL * d else _PENALTIES)
        lambdas = penalties * n / min(n, d)
        size = 8 * (len(lambdas) + 1) * min(n, d) ** 2
        memory.require(size, f"Fitting {n:,} rows of {d:,} features", "Select features.")

        weights = row_weights(Z)
        (scale,) = feature_scales(Z, units.spread, np.array([floor]))
        dtype = precision_for(n, d)
        X = Z.astype(dtype, copy=False) * scale.astype(dtype)
        X = X.tocsr() if sparse.issparse(X) else X
        centre = (weights @ Z / weights.sum() * scale).astype(dtype)
        factorised = _among_features if d < n else _among_rows
        factors, lengths = factorised(X, centre, weights, lambdas[1:])
        plain_lengths = squared_lengths(X) - 2 * (X @ centre) + centre @ centre
        return cls(
            Z, scale, weights, penalties, lambdas, factors, np.vstack([plain_lengths, *lengths])
        )

    def ridge_path(self, classes: Classes) -> Path:
        """The `classes` are of Z and its `weights`, and so are the slopes."""
        codes = classes.codes
        lambdas = self.lambdas[:, None, None]
        Delta_R = np.array([classes.offsets * self.scale**2, *self._times_R(classes)])
        between = products(classes.offsets, Delta_R)
        C = np.linalg.inv(np.diag(1 / classes.totals) - between / lambdas)
        slopes = C @ Delta_R / classes.totals[:, None]

        # For each row's residual r from its class, ΔRr and then h = rᵀQr.
        along = classes.scores(self.Z, Delta_R) - between[:, codes]
        own = slice(None), np.arange(len(codes)), codes
        h = self.lengths - 2 * along[own] - between[:, codes, codes]
        h += np.sum(along @ (C / lambdas) * along, axis=2)
        return Path(slopes, left_out_scores(classes, slopes, h, self.lambdas))

    def _times_R(self, classes: Classes) -> Array:
        """ΔR for each finite λ, as slopes in the units of Z."""
        n, d = self.Z.shape
        if d < n:
            return _solved(self.factors, classes.offsets * self.scale) * self.scale
        # Δ = M·E, where M has √v / N in the rows of each class.
        root_v = np.sqrt(self.weights)
        dual = _solved(self.factors, dense(classes.averaging) / root_v) * root_v
        sums = products(self.Z.T, dual).swapaxes(1, 2)
        return (sums - dual.sum(axis=2, keepdims=True) * classes.centre) * self.scale**2


def _among_features(
    X: Matrix, centre: Array, weights: Array, lambdas: Array
) -> tuple[list[Array], list[Array]]:
    T = scatter(X, weights) - float(weights.sum()) * np.outer(centre, centre)
    factors = [_factor(T, each) for each in lambdas]
    lengths = [
        np.hstack([squared_lengths(X[part] @ F.T - F @ centre) for part in row_blocks(X)])
        for F in factors
    ]
    return factors, lengths


def _among_rows(
    X: Matrix, centre: Array, weights: Array, lambdas: Array
) -> tuple[list[Array], list[Array]]:
    """E·R·Eᵀ = λ·(I − FᵀF)."""
    along = X @ centre - centre @ centre / 2
    root_v = np.sqrt(weights, dtype=X.dtype)
    gram = scatter(X.T)
    gram -= along
    gram -= along[:, None]
    gram *= root_v
    gram *= root_v[:, None]
    factors = [_factor(gram, each) for each in lambdas]
    lengths = [
        each * (1 - squared_lengths(F.T)) / weights
        for each, F in zip(lambdas, factors, strict=True)
    ]
    return factors, lengths


def _factor(square: Array, penalty: float) -> Array:
    """The inverse of the lower Cholesky factor of I + square / λ."""
    matrix = square / square.dtype.type(penalty)
    matrix.flat[:: len(matrix) + 1] += 1
    with lapack_threads(len(matrix)):
        lower = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
        inverse, _ = get_lapack_funcs("trtri", [lower])(lower, lower=True, overwrite_c=True)
    return inverse


def _solved(factors: list[Array], rows: Array) -> Array:
    return np.array([rows.astype(F.dtype) @ F.T @ F for F in factors], float)
