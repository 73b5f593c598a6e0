"""Operations that treat dense and sparse matrices alike."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from imblogit.core.arrays import Array, Matrix

# A block of rows has about this many stored values, which is 16 MB, and at most this many rows.
BLOCK_ENTRIES = 2**21
BLOCK_ROWS = 2**13
# With fewer rows than this in a block, adding up the blocks' products costs more than making them.
_ROWS_FOR_BLAS = 1024
# Below this density a sparse product beats BLAS on dense blocks.
_THIN = 0.02
# This many evenly spaced rows are enough to see an offset or an extreme size.
_GLANCE = 64
# Between these sizes, sums of squares neither overflow nor vanish in single precision.
_SMALLEST_USUAL = 1e-4
_LARGEST_USUAL = 1e4
# Beyond this n·d², products are in single precision. That is as good as a penalty of about 1e-6.
_SINGLE = 1e9


def dense(X: Matrix, dtype: DTypeLike = np.float64) -> Array:
    return X.astype(dtype).toarray() if sparse.issparse(X) else np.asarray(X, dtype)


def precision_for(n: int, d: int) -> np.dtype:
    """Of the scatter matrix of n rows and d features."""
    return np.dtype(np.float32 if n * d * min(n, d) > _SINGLE else np.float64)


def block_rows(entries_per_row: float) -> int:
    """The number of rows in a block. All code that goes through rows in blocks asks this."""
    return int(np.clip(BLOCK_ENTRIES / max(entries_per_row, 1), 1, BLOCK_ROWS))


def row_blocks(X: Matrix, fewest: int = _ROWS_FOR_BLAS) -> Iterator[slice]:
    """Runs of rows that are small enough to make dense, yet by default large enough for BLAS."""
    size = max(block_rows(X.shape[1]), fewest)
    return (slice(start, start + size) for start in range(0, X.shape[0], size))


def small_blocks(X: Matrix) -> Iterator[slice]:
    """For work on single values, which needs no large block of a dense matrix."""
    return row_blocks(X) if sparse.issparse(X) else row_blocks(X, 1)


def rows_of(X: Matrix, rows: Array) -> Matrix:
    """X at these sorted positions, which is no copy if they are all of it."""
    return X if len(rows) == X.shape[0] else X[rows]


def values_of(X: Matrix) -> Array:
    return X.data if sparse.issparse(X) else X


def with_values(X: Matrix, values: Array) -> Matrix:
    """X with other stored values. A compressed matrix shares its indices with the result."""
    return type(X)((values, X.indices, X.indptr), X.shape) if sparse.issparse(X) else values


def squared_lengths(X: Matrix) -> Array:
    # Imported here, so that the solvers load without scikit-learn.
    from sklearn.utils.extmath import row_norms

    return row_norms(X, squared=True)


def nonzero_counts(X: Matrix) -> Array:
    """For each row."""
    return with_values(X, values_of(X) != 0) @ np.ones(X.shape[1])


def is_thin(X: Matrix) -> bool:
    return sparse.issparse(X) and X.nnz < _THIN * X.shape[0] * X.shape[1]


def evenly(n: int, most: int) -> Array:
    """At most `most` of n positions, evenly spread."""
    return np.arange(n) if n <= most else np.arange(most) * n // most


def scatter(X: Matrix, weights: Array | None = None) -> Array:
    """Σ weight·xxᵀ over the rows, without a dense copy of a sparse X."""
    if weights is not None and not weights.all():
        X = X[weights > 0]
        weights = weights[weights > 0]
    roots = None
    if weights is not None and np.any(weights != 1):
        roots = np.sqrt(weights, dtype=X.dtype)[:, None]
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
    """About the largest singular values and their right vectors, in single precision."""
    from sklearn.utils.extmath import randomized_svd

    _, s, V = randomized_svd(X.astype(np.float32, copy=False), count, n_iter=3, random_state=0)
    return s.astype(float), V.astype(float)


def column_range(X: Matrix) -> tuple[Array, Array]:
    return dense(X.min(axis=0)).ravel(), dense(X.max(axis=0)).ravel()


def without_offset(X: Matrix) -> tuple[Matrix, Array]:
    """X less any offset that dwarfs a column's variation, and that offset.

    Such a column has no zeros, so a sparse X stays as sparse. Most data is returned uncopied.
    """
    if sparse.issparse(X) and np.bincount(X.indices).max(initial=0) < X.shape[0]:
        return X, np.zeros(X.shape[1])
    sample = X if sparse.issparse(X) else X[:: max(1, len(X) // _GLANCE)]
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
    entries = X.data if sparse.issparse(X) else X[:: max(1, len(X) // _GLANCE)]
    size = np.abs(entries).max(initial=0)
    if _SMALLEST_USUAL < size < _LARGEST_USUAL:
        return 1.0
    size = max(X.max(), -X.min())
    if size == 0 or _SMALLEST_USUAL < size < _LARGEST_USUAL:
        return 1.0
    return 2.0 ** np.floor(np.log2(size))


def fingerprints(X: Matrix) -> Array:
    """One random projection, which is exactly equal for equal rows."""
    key = np.random.default_rng(1).standard_normal(X.shape[1])
    if sparse.issparse(X):
        return X @ key
    # Unlike a BLAS product, this sum is rounded alike in every row.
    return np.concatenate([(X[part] * key).sum(axis=1) for part in small_blocks(X)])
