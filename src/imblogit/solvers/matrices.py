"""Operations that treat dense and sparse matrices alike."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from scipy.linalg import get_blas_funcs, get_lapack_funcs
from threadpoolctl import ThreadpoolController

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import PrecisionError

_BLOCK_ENTRIES = 2**22
# Below this density a sparse product beats BLAS on dense blocks.
_THIN = 0.02

_thread_pools = cache(ThreadpoolController)


def lapack_threads(size: int) -> AbstractContextManager[object]:
    """One thread for a SciPy factorisation that takes under a tenth of a second or so.

    NumPy and SciPy each bring a BLAS whose idle threads spin for that long and starve the other's.
    """
    return _thread_pools().limit(limits=1, user_api="blas") if size < 3000 else nullcontext()


def cholesky(matrix: Array) -> Array | None:
    """The lower factor, written over the symmetric `matrix`; None if that is not definite."""
    with lapack_threads(len(matrix)):
        potrf = get_lapack_funcs("potrf", [matrix])
        factor, failed = potrf(matrix.T, lower=True, clean=False, overwrite_a=True)
    return None if failed else factor


def cholesky_solve(factor: Array, vector: Array) -> Array:
    trsv = get_blas_funcs("trsv", [factor])
    half = trsv(factor, vector.astype(factor.dtype), lower=True)
    return trsv(factor, half, lower=True, trans=True).astype(float)


def dense(X: Matrix, dtype: DTypeLike = np.float64) -> Array:
    return X.astype(dtype).toarray() if sparse.issparse(X) else np.asarray(X, dtype)


def row_blocks(X: Matrix) -> Iterator[slice]:
    """Runs of rows that are small enough to make dense, yet large enough for BLAS."""
    size = max(_BLOCK_ENTRIES // max(X.shape[1], 64), 1024)
    return (slice(start, start + size) for start in range(0, X.shape[0], size))


def values_of(X: Matrix) -> Array:
    return X.data if sparse.issparse(X) else X


def with_values(X: Matrix, values: Array) -> Matrix:
    """X with other stored values. A compressed matrix shares its indices with the result."""
    return type(X)((values, X.indices, X.indptr), X.shape) if sparse.issparse(X) else values


def squared_lengths(X: Matrix) -> Array:
    if not sparse.issparse(X):
        return np.einsum("ij,ij->i", X, X)
    return with_values(X, X.data**2) @ np.ones(X.shape[1])


def is_thin(X: Matrix) -> bool:
    return sparse.issparse(X) and X.nnz < _THIN * X.shape[0] * X.shape[1]


def evenly(n: int, most: int) -> Array:
    """At most `most` of n positions, evenly spread."""
    return np.arange(n) if n <= most else np.arange(most) * n // most


def scatter(X: Matrix, weights: Array | None = None) -> Array:
    """Σ weight·xxᵀ over the rows, without a dense copy of a sparse X."""
    if weights is not None and not weights.all():
        X, weights = X[weights > 0], weights[weights > 0]
    roots = (
        None
        if weights is None or np.all(weights == 1)
        else np.sqrt(weights, dtype=X.dtype)[:, None]
    )
    if is_thin(X) or (roots is None and not sparse.issparse(X)):
        X = X if roots is None else X * roots
        return dense(X.T @ X, X.dtype)
    X = X.tocsr() if sparse.issparse(X) else X
    total = np.zeros((X.shape[1], X.shape[1]), X.dtype)
    for rows in row_blocks(X):
        block = dense(X[rows], X.dtype) if roots is None else dense(X[rows], X.dtype) * roots[rows]
        total += block.T @ block
    return total


def leading_directions(X: Array, count: int) -> tuple[Array, Array]:
    """About the largest singular values and their right vectors, by randomised power iteration."""
    X = X.astype(np.float32, copy=False)
    V = np.random.default_rng(0).standard_normal((X.shape[1], count + 10), np.float32)
    for _ in range(3):
        V = np.linalg.qr(X.T @ (X @ V)).Q
    XV = (X @ V).astype(float)
    squares, turn = np.linalg.eigh(XV.T @ XV)
    return np.sqrt(np.maximum(squares[::-1][:count], 0)), (V @ turn[:, ::-1][:, :count]).T


def in_own_span(X: Matrix, centre: Array) -> Array:
    """The n rows less `centre`, as an n × n triangle with the same inner products."""
    along = X @ centre - centre @ centre / 2
    gram = scatter(X.T) - along - along[:, None]
    # The jitter lets dependent rows through.
    gram.flat[:: len(gram) + 1] += 1e-9 * (gram.diagonal() + np.median(gram.diagonal())) + 1e-300
    if (factor := cholesky(gram)) is None:
        raise PrecisionError("These features differ too much in size. Put them on similar scales.")
    return np.tril(factor)


def column_range(X: Matrix) -> tuple[Array, Array]:
    return dense(X.min(axis=0)).ravel(), dense(X.max(axis=0)).ravel()


def without_offset(X: Matrix) -> tuple[Matrix, Array]:
    """X less any offset that dwarfs a column's variation, and that offset.

    Such a column has no zeros, so a sparse X stays as sparse. Most data is returned uncopied.
    """
    if sparse.issparse(X) and np.bincount(X.indices).max(initial=0) < X.shape[0]:
        return X, np.zeros(X.shape[1])
    sample = X if sparse.issparse(X) else X[:: max(1, len(X) // 64)]
    low, high = column_range(sample)
    offset = np.clip(0, low, high)
    offset[np.abs(offset) / 4 < high - low] = 0
    if not offset.any():
        return X, offset
    if not sparse.issparse(X):
        return X - offset, offset
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.data -= offset[X.indices]
    return X, offset


def unit_of(X: Matrix) -> float:
    """1, or a power of two that brings extreme data within single precision's reach."""
    entries = X.data if sparse.issparse(X) else X[:: max(1, len(X) // 64)]
    size = np.abs(entries).max(initial=0)
    if not 1e-4 < size < 1e4:
        size = max(X.max(), -X.min())
    return 1.0 if size == 0 or 1e-4 < size < 1e4 else 2.0 ** np.floor(np.log2(size))
