"""Cholesky factors, by LAPACK without the copies and checks of SciPy's wrappers."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs
from threadpoolctl import ThreadpoolController

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import PrecisionError
from imblogit.core.matrices import scatter

# A factorisation of this size has 9e9 operations, which take about a tenth of a second.
_SMALL = 3000
# As a share of the diagonal: far above rounding, and far below any distance between two rows.
_JITTER = 1e-9

_thread_pools = cache(ThreadpoolController)


def lapack_threads(size: int) -> AbstractContextManager[object]:
    """One thread for a SciPy factorisation that takes under a tenth of a second or so.

    NumPy and SciPy each bring a BLAS whose idle threads spin for that long and starve the other's.
    """
    return _thread_pools().limit(limits=1, user_api="blas") if size < _SMALL else nullcontext()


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


def in_own_span(X: Matrix, centre: Array) -> Array:
    """The n rows less `centre`, as an n × n triangle with the same inner products."""
    along = X @ centre - centre @ centre / 2
    gram = scatter(X.T) - along - along[:, None]
    # The jitter lets dependent rows through.
    diagonal = gram.diagonal()
    gram.flat[:: len(gram) + 1] += _JITTER * (diagonal + np.median(diagonal)) + 1e-300
    factor = cholesky(gram)
    if factor is None:
        raise PrecisionError("These features differ too much in size. Put them on similar scales.")
    return np.tril(factor)
