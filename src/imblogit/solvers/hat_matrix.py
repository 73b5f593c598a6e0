"""The hat matrix of a weighted ridge fit, by Cholesky among the rows or the features if fewer.

With X (n × d), f = Xw + b, curvatures W ≥ 0 (n) and a penalty λ, let H be the Hessian of
λ‖w‖² / 2 + Σ W·f² / 2 in (w, b). Adding −uᵀf to that objective moves f by A·u, where
A = [X 1] H⁻¹ [X 1]ᵀ. A row's leverage is Aᵢᵢ·Wᵢ.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix, Numbers
from imblogit.core.errors import PrecisionError
from imblogit.core.matrices import dense, row_blocks, scatter, squared_lengths
from imblogit.solvers.cholesky import cholesky, cholesky_solve, lapack_threads

# Below this n·d², H takes under a tenth of a second in double precision.
_COSTLY = 2e9
# A trace of H under this many times λ bounds its condition, and so in single precision the error of
# a leverage or a step by a thousandth.
_WELL_CONDITIONED = 2e4


class Design:
    """Rows X (n × d), free of large offsets, with or without an unpenalised intercept.

    Beyond `costly` in n·d², H is formed in single precision where that is safe.
    """

    def __init__(self, X: Matrix, *, intercept: bool = True, costly: float = _COSTLY) -> None:
        n, d = X.shape
        memory.require(
            8 * (4 * min(n, d) ** 2 + X.size),
            f"Leaving out each of {n:,} rows of {d:,} features",
            "Select features, or use an embedding.",
        )
        self.X = X
        self.intercept = intercept
        self.is_costly = n * d * d > costly

    @cached_property
    def gram(self) -> Array:
        return scatter(self.X.T)

    @cached_property
    def single(self) -> Matrix:
        return self.X.astype(np.float32)

    def hat_matrix(self, W: Array, l2: float) -> "HatMatrix":
        n, d = self.X.shape
        if W.ndim > 1:
            return SeveralOutputs(self, W, l2)
        if n <= d + 1 and l2:
            return AmongRows(self, W, l2)
        return AmongFeatures(self, W, l2)


class HatMatrix(ABC):
    W: Array

    @abstractmethod
    def step(self, u: Array, slope: Array) -> tuple[Array, Numbers]:
        """H⁻¹(Xᵀu − λ·slope, Σ u): the change of the slope and of the intercept."""

    @abstractmethod
    def without_each_row(self, u: Array, moves: Array) -> Array:
        """(1 − Aᵢᵢ·Wᵢ)⁻¹(moveᵢ − Aᵢᵢ·uᵢ): each logit's change once its row has no say."""


class OneOutput(HatMatrix):
    @abstractmethod
    def one_less_leverage(self) -> Array:
        """1 − Aᵢᵢ·Wᵢ: the share of its own residual that each row keeps."""

    @abstractmethod
    def intercept_response(self) -> Array:
        """∂b/∂u, for each row."""

    def without_each_row(self, u: Array, moves: Array) -> Array:
        kept = self.one_less_leverage()
        u_over_W = np.divide(u, self.W, np.zeros(len(u)), where=self.W > 0)
        return (moves - (1 - kept) * u_over_W) / kept


class AmongRows(OneOutput):
    """On the rows with W > 0, through B = λI + √W·XXᵀ·√W. Other rows must have u = 0."""

    def __init__(self, design: Design, W: Array, l2: float) -> None:
        self.design = design
        self.l2 = l2
        self.rows = np.flatnonzero(W)
        self.W = W
        self.roots = np.sqrt(W[self.rows])
        gram = design.gram.take(self.rows, axis=0).take(self.rows, axis=1)
        if design.intercept:
            # A constant added to XXᵀ then changes nothing, and keeps B definite.
            gram += gram.trace() / len(gram) ** 2
        gram *= self.roots
        gram *= self.roots[:, None]
        self.factor = _factor(gram, l2)
        self.B_inv_root_W = np.zeros(len(self.roots))
        if design.intercept:
            self.B_inv_root_W = cholesky_solve(self.factor, self.roots)
        self.total_W = self.B_inv_root_W @ self.roots or np.inf

    def step(self, u: Array, slope: Array) -> tuple[Array, float]:
        X = self.design.X
        rows = self.rows
        target = u[rows] / self.roots + self.roots * (X @ slope)[rows]
        db = self.B_inv_root_W @ target / self.total_W
        dual = np.zeros(len(u))
        dual[rows] = self.roots * (cholesky_solve(self.factor, target) - db * self.B_inv_root_W)
        return dual @ X - slope, db

    def one_less_leverage(self) -> Array:
        inverse = _inverse(self.factor)
        kept = np.ones(self.design.X.shape[0])
        diagonal = np.einsum("ij,ij->j", inverse, inverse) - self.B_inv_root_W**2 / self.total_W
        kept[self.rows] = self.l2 * diagonal
        return kept

    def intercept_response(self) -> Array:
        response = np.zeros(self.design.X.shape[0])
        response[self.rows] = self.B_inv_root_W / self.roots / self.total_W
        return response


class AmongFeatures(OneOutput):
    """The same, through λI + the weighted scatter of X about its weighted mean."""

    def __init__(self, design: Design, W: Array, l2: float) -> None:
        self.design = design
        self.l2 = l2
        self.W = W
        self.total_W = W.sum() if design.intercept else np.inf
        total = W @ design.X
        self.centre = total / self.total_W
        X = design.X
        self.dtype = np.dtype(float)
        if design.is_costly and W @ squared_lengths(X) < _WELL_CONDITIONED * l2:
            X = design.single
            self.dtype = design.single.dtype
        outer = np.outer(total.astype(self.dtype), self.centre.astype(self.dtype))
        self.factor = _factor(scatter(X, W) - outer, l2)

    def step(self, u: Array, slope: Array) -> tuple[Array, float]:
        gradient = u @ self.design.X - u.sum() * self.centre - self.l2 * slope
        dw = cholesky_solve(self.factor, gradient)
        return dw, u.sum() / self.total_W - self.centre @ dw

    def one_less_leverage(self) -> Array:
        inverse = _inverse(self.factor)
        kept = 1 - self.W / self.total_W
        rows = np.flatnonzero(self.W)
        X = self.design.X if self.dtype == float else self.design.single
        X = X if len(rows) == len(kept) else X[rows]
        trmm = blas.get_blas_funcs("trmm", [inverse])
        for part in row_blocks(X):
            centred = dense(X[part], self.dtype) - self.centre.astype(self.dtype)
            with lapack_threads(len(inverse)):
                whitened = trmm(1.0, inverse.T, centred.T, trans_a=True, overwrite_b=True)
            kept[rows[part]] -= self.W[rows[part]] * np.sum(whitened**2, axis=0)
        return np.maximum(kept, 1e-15)

    def intercept_response(self) -> Array:
        solved = cholesky_solve(self.factor, self.centre)
        return 1 / self.total_W - self.design.X @ solved + self.centre @ solved


class SeveralOutputs(HatMatrix):
    """With an m × m curvature for each row of a dense X. H has m × m blocks of features."""

    def __init__(self, design: Design, W: Array, l2: float) -> None:
        n, d = design.X.shape
        m = W.shape[1]
        memory.require(
            8 * (3 * (m * (d + 1)) ** 2 + 4 * n * (m**2 + d)),
            f"Leaving rows out of a softmax of {m + 1:,} classes and {d:,} dimensions",
            "Select features, or use RebalancedClassifier.",
        )
        self.W = W
        self.l2 = l2
        # Without an intercept, its column is empty and its penalty holds it at 0.
        self.rows = np.column_stack([design.X, np.full(n, float(design.intercept))])
        hessian = np.empty((m, d + 1, m, d + 1))
        for a, b in zip(*np.tril_indices(m), strict=True):
            hessian[a, :, b] = hessian[b, :, a] = self.rows.T * W[:, a, b] @ self.rows
        penalties = np.tile(np.append(np.full(d, l2), not design.intercept), m)
        self.factor = _factor(hessian.reshape(m * (d + 1), -1), penalties)

    def step(self, u: Array, slope: Array) -> tuple[Array, Array]:
        gradient = u.T @ self.rows
        gradient[:, :-1] -= self.l2 * slope.T
        change = cholesky_solve(self.factor, gradient.ravel()).reshape(gradient.shape).T
        return change[:-1], change[-1]

    def without_each_row(self, u: Array, moves: Array) -> Array:
        n, p = self.rows.shape
        m = u.shape[1]
        with lapack_threads(len(self.factor)):
            inverse = lapack.dpotri(self.factor, lower=True)[0]
        inverse = (np.tril(inverse) + np.tril(inverse, -1).T).reshape(m, p, m, p)
        A = np.empty((n, m, m))
        for a, b in zip(*np.tril_indices(m), strict=True):
            A[:, a, b] = A[:, b, a] = np.einsum("ij,ij->i", self.rows @ inverse[a, :, b], self.rows)
        kept = np.eye(m) - A @ self.W
        return np.linalg.solve(kept, moves[..., None] - A @ u[..., None])[..., 0]


def _factor(matrix: Array, l2: Numbers) -> Array:
    matrix.flat[:: len(matrix) + 1] += l2 + 1e-14 * matrix.diagonal()
    factor = cholesky(matrix)
    if factor is None:
        raise PrecisionError("The penalty is too weak beside these features. Raise it.")
    return factor


def _inverse(factor: Array) -> Array:
    with lapack_threads(len(factor)):
        return np.tril(lapack.get_lapack_funcs("trtri", [factor])(factor, lower=True)[0])
