"""How much of each row's residual a weighted ridge fit leaves unexplained."""

import numpy as np
from scipy.linalg import blas, lapack

from imblogit import memory
from imblogit.arrays import Array, Matrix
from imblogit.errors import PrecisionError
from imblogit.solvers.matrices import cholesky, dense, lapack_threads, row_blocks, scatter


def residual_shares(X: Matrix, weights: Array, *, intercept: bool = True) -> Array:
    """1 − Hᵢᵢ for the hat matrix H of: minimise ‖w‖² + Σ weightᵢ·(zᵢ − ⟨xᵢ, w⟩ − b)².

    Works among the rows or among the features, whichever are fewer.
    """
    n, d = X.shape
    memory.require(
        8 * (3 * min(n, d) ** 2 + 2 * X.size),
        f"Leaving out each of {n:,} rows of {d:,} features",
        "Select features, or use an embedding.",
    )
    roots = np.sqrt(weights)
    # The intercept's direction among the weighted rows.
    constant = roots / np.linalg.norm(roots) * intercept
    rows = X * roots[:, None]
    if n <= d + 1:
        gram = scatter(rows.T)
        # A penalised intercept leaves the result as it is, and the matrix definite.
        gram += np.outer(constant, constant * gram.trace() / n)
        inverse = _inverse_factor(gram)
        solved = inverse.T @ (inverse @ constant)
        shares = np.einsum("ij,ij->j", inverse, inverse)
        return shares - solved**2 / (constant @ solved) if intercept else shares
    centre = constant @ rows
    inverse = _inverse_factor(scatter(rows) - np.outer(centre, centre))
    shares, rows = 1 - constant**2, rows if isinstance(rows, np.ndarray) else rows.tocsr()
    for part in row_blocks(rows):
        centred = dense(rows[part]) - np.outer(constant[part], centre)
        with lapack_threads(d):
            whitened = blas.dtrmm(1.0, inverse.T, centred.T, trans_a=True, overwrite_b=True)
        shares[part] -= np.einsum("ij,ij->j", whitened, whitened)
    return np.maximum(shares, 1e-15)


def _inverse_factor(matrix: Array) -> Array:
    """L⁻¹, where LLᵀ = I + matrix."""
    matrix.flat[:: len(matrix) + 1] += 1
    if (factor := cholesky(matrix)) is None:
        raise PrecisionError("The penalty is too weak, beside these features, to leave rows out.")
    with lapack_threads(len(matrix)):
        return np.tril(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])
