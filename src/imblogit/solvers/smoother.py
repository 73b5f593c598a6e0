"""The linear algebra of a weighted ridge fit, among the rows or the features, whichever are fewer.

With f = Xw + b, row curvatures W ≥ 0 and a penalty λ, the Hessian of λ‖w‖² / 2 + Σ W·f² / 2 is H.
A pull on the rows moves their logits by A·pull, where A = [X 1] H⁻¹ [X 1]ᵀ.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix, Numbers
from imblogit.core.errors import PrecisionError
from imblogit.solvers.matrices import (
    cholesky,
    cholesky_solve,
    dense,
    lapack_threads,
    row_blocks,
    scatter,
)


class Design:
    """Rows X (n × d), free of large offsets, with or without an unpenalised intercept."""

    def __init__(self, X: Matrix, *, intercept: bool = True) -> None:
        n, d = X.shape
        memory.require(
            8 * (4 * min(n, d) ** 2 + X.size),
            f"Leaving out each of {n:,} rows of {d:,} features",
            "Select features, or use an embedding.",
        )
        self.X, self.intercept = X, intercept

    @cached_property
    def gram(self) -> Array:
        return scatter(self.X.T)

    def smoother(self, curvatures: Array, l2: float) -> "Smoother":
        n, d = self.X.shape
        if curvatures.ndim > 1:
            return SeveralOutputs(self, curvatures, l2)
        return (AmongRows if n <= d + 1 and l2 else AmongFeatures)(self, curvatures, l2)


class Smoother(ABC):
    curvatures: Array

    @abstractmethod
    def step(self, pulls: Array, slope: Array) -> tuple[Array, Numbers]:
        """H⁻¹(Xᵀpulls − λ·slope, Σ pulls): the change of the slope and of the intercept."""

    @abstractmethod
    def without_each_row(self, pulls: Array, moves: Array) -> Array:
        """(1 − Aᵢᵢ·Wᵢ)⁻¹(moveᵢ − Aᵢᵢ·pullᵢ): each logit's change once its row has no say."""


class OneOutput(Smoother):
    @abstractmethod
    def unexplained(self) -> Array:
        """1 − Aᵢᵢ·Wᵢ: the share of its own residual that each row keeps."""

    @abstractmethod
    def intercept_response(self) -> Array:
        """How far a unit pull on each row moves the intercept."""

    def without_each_row(self, pulls: Array, moves: Array) -> Array:
        shares, W = self.unexplained(), self.curvatures
        return (moves - (1 - shares) * np.divide(pulls, W, np.zeros(len(W)), where=W > 0)) / shares


class AmongRows(OneOutput):
    """On the rows with W > 0, through B = λI + √W·XXᵀ·√W. Other rows must have no pull."""

    def __init__(self, design: Design, curvatures: Array, l2: float) -> None:
        self.design, self.l2, self.rows = design, l2, np.flatnonzero(curvatures)
        self.curvatures, self.roots = curvatures, np.sqrt(curvatures[self.rows])
        gram = design.gram.take(self.rows, axis=0).take(self.rows, axis=1)
        # With an intercept, a constant added to XXᵀ changes nothing, and keeps B definite.
        gram += design.intercept * gram.trace() / len(gram) ** 2
        gram *= self.roots
        gram *= self.roots[:, None]
        self.factor = _factor(gram, l2)
        self.constant = cholesky_solve(self.factor, self.roots) * design.intercept
        self.mass = self.constant @ self.roots or np.inf

    def step(self, pulls: Array, slope: Array) -> tuple[Array, float]:
        X, rows = self.design.X, self.rows
        target = pulls[rows] / self.roots + self.roots * (X @ slope)[rows]
        shift = self.constant @ target / self.mass
        combination = np.zeros(len(pulls))
        combination[rows] = self.roots * (
            cholesky_solve(self.factor, target) - shift * self.constant
        )
        return combination @ X - slope, shift

    def unexplained(self) -> Array:
        inverse, shares = _inverse(self.factor), np.ones(self.design.X.shape[0])
        diagonal = np.einsum("ij,ij->j", inverse, inverse) - self.constant**2 / self.mass
        shares[self.rows] = self.l2 * diagonal
        return shares

    def intercept_response(self) -> Array:
        response = np.zeros(self.design.X.shape[0])
        response[self.rows] = self.constant / self.roots / self.mass
        return response


class AmongFeatures(OneOutput):
    """The same, through λI + the weighted scatter of X about its weighted mean."""

    def __init__(self, design: Design, curvatures: Array, l2: float) -> None:
        self.design, self.l2, self.curvatures = design, l2, curvatures
        self.mass = curvatures.sum() if design.intercept else np.inf
        total = curvatures @ design.X
        self.centre = total / self.mass
        self.factor = _factor(scatter(design.X, curvatures) - np.outer(total, self.centre), l2)

    def step(self, pulls: Array, slope: Array) -> tuple[Array, float]:
        gradient = pulls @ self.design.X - pulls.sum() * self.centre - self.l2 * slope
        turn = cholesky_solve(self.factor, gradient)
        return turn, pulls.sum() / self.mass - self.centre @ turn

    def unexplained(self) -> Array:
        inverse, shares = _inverse(self.factor), 1 - self.curvatures / self.mass
        rows = np.flatnonzero(self.curvatures)
        X = self.design.X if len(rows) == len(shares) else self.design.X[rows]
        for part in row_blocks(X):
            centred = dense(X[part]) - self.centre
            with lapack_threads(len(inverse)):
                whitened = blas.dtrmm(1.0, inverse.T, centred.T, trans_a=True, overwrite_b=True)
            shares[rows[part]] -= self.curvatures[rows[part]] * np.sum(whitened**2, axis=0)
        return np.maximum(shares, 1e-15)

    def intercept_response(self) -> Array:
        solved = cholesky_solve(self.factor, self.centre)
        return 1 / self.mass - self.design.X @ solved + self.centre @ solved


class SeveralOutputs(Smoother):
    """With an m × m curvature for each row of a dense X. H has m × m blocks of features."""

    def __init__(self, design: Design, curvatures: Array, l2: float) -> None:
        (n, d), m = design.X.shape, curvatures.shape[1]
        memory.require(
            8 * (3 * (m * (d + 1)) ** 2 + 4 * n * (m**2 + d)),
            f"Leaving rows out of a softmax of {m + 1:,} classes and {d:,} dimensions",
            "Select features, or use RebalancedClassifier.",
        )
        self.curvatures, self.l2 = curvatures, l2
        # Without an intercept, its column is empty and its penalty holds it at 0.
        self.rows = np.column_stack([design.X, np.full(n, float(design.intercept))])
        hessian = np.empty((m, d + 1, m, d + 1))
        for a, b in zip(*np.tril_indices(m), strict=True):
            hessian[a, :, b] = hessian[b, :, a] = self.rows.T * curvatures[:, a, b] @ self.rows
        penalties = np.tile(np.append(np.full(d, l2), not design.intercept), m)
        self.factor = _factor(hessian.reshape(m * (d + 1), -1), penalties)

    def step(self, pulls: Array, slope: Array) -> tuple[Array, Array]:
        gradient = pulls.T @ self.rows
        gradient[:, :-1] -= self.l2 * slope.T
        change = cholesky_solve(self.factor, gradient.ravel()).reshape(gradient.shape).T
        return change[:-1], change[-1]

    def without_each_row(self, pulls: Array, moves: Array) -> Array:
        (n, p), m = self.rows.shape, pulls.shape[1]
        with lapack_threads(len(self.factor)):
            inverse = lapack.dpotri(self.factor, lower=True)[0]
        inverse = (np.tril(inverse) + np.tril(inverse, -1).T).reshape(m, p, m, p)
        A = np.empty((n, m, m))
        for a, b in zip(*np.tril_indices(m), strict=True):
            A[:, a, b] = A[:, b, a] = np.einsum("ij,ij->i", self.rows @ inverse[a, :, b], self.rows)
        kept = np.eye(m) - A @ self.curvatures
        return np.linalg.solve(kept, moves[..., None] - A @ pulls[..., None])[..., 0]


def _factor(matrix: Array, l2: Numbers) -> Array:
    matrix.flat[:: len(matrix) + 1] += l2 + 1e-14 * matrix.diagonal()
    if (factor := cholesky(matrix)) is None:
        raise PrecisionError("The penalty is too weak beside these features. Raise it.")
    return factor


def _inverse(factor: Array) -> Array:
    with lapack_threads(len(factor)):
        return np.tril(lapack.dtrtri(factor, lower=True)[0])
