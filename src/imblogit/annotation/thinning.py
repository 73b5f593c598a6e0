"""What the training cells would look like if they had been sequenced less deeply.

Keeping each molecule with one probability, which is binomial thinning, gives exactly the counts of
a shallower experiment. A row x has the optimism o, its training logits less its left-out ones. That
comes from the slopes' having followed its residual, so its thinned copy x̃ keeps the share

    ⟨x̃ − M̃_k, x − M_k⟩ / ‖x − M_k‖²

of it, where M_k and M̃_k are its class's means and each feature is in pooled deviations.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import brentq

from imblogit.annotation.reference import Reference
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, with_values
from imblogit.rebalanced.candidates.class_means import Classes
from imblogit.rebalanced.linear_model import LinearModel

# Each level detects this share of the genes of the one before. The last has an eighth of them,
# which is about as few as a barcode has that holds no cell.
DETECTED = 0.6
LEVELS = 4
# Fractional counts have no smallest unit, and beyond this many a count is as good as exact.
_MOST_COUNTS = 1e9


@dataclass(frozen=True)
class Thinned:
    """By level of depth: the classes' `means` and `variances`, and some rows' left-out `logits`.

    `detected` is the share of a class's training rows that have each gene. Values that are not
    counts have no levels.
    """

    detected: Array  # classes × features
    means: Array  # levels × classes × features
    variances: Array  # levels × classes × features
    logits: Array  # levels × rows × classes

    @classmethod
    def without_levels(cls, reference: Reference, logits: Array) -> Self:
        no_moments = np.empty((0, *reference.means.shape))
        no_logits = np.empty((0, *logits.shape))
        return cls(np.zeros(reference.means.shape), no_moments, no_moments, no_logits)

    @classmethod
    def of(
        cls, X: Matrix, codes: Array, base: float, linear: LinearModel, kept: Array, logits: Array
    ) -> Self:
        """X is log(1 + x) in this `base`. Its rows at `kept` have these left-out `logits`."""
        X = sparse.csr_array(X, copy=True)
        X.eliminate_zeros()
        weights = np.ones(len(codes))
        full = Reference.diagonal(X, codes, weights, genes=True)
        optimism = linear.logits(X[kept]) - logits
        levels = []
        for thin in _thinned(X, base):
            reference = Reference.diagonal(thin, codes, weights, genes=True)
            share = _overlap(thin[kept], reference, X[kept], full, codes[kept])
            left_out = linear.logits(thin[kept]) - share[:, None] * optimism
            levels.append((reference.means, reference.variances, left_out))
        detected = Classes(with_values(X, np.ones(X.nnz)), codes, weights).means
        return cls(detected, *(np.array(part, np.float32) for part in zip(*levels, strict=True)))


def _thinned(X: Matrix, base: float) -> Iterator[Matrix]:
    """X at each level. A row's least value is taken for one count, and its total is kept."""
    values = np.expm1(X.data * np.log(base))
    row_of = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    units = np.full(X.shape[0], np.inf)
    np.minimum.at(units, row_of, values)
    totals = np.bincount(row_of, values, X.shape[0])
    counts = np.minimum(np.round(values / units[row_of]), _MOST_COUNTS).astype(np.int64)
    rng = np.random.default_rng(0)
    for _ in range(LEVELS):
        detected = np.flatnonzero(counts)
        counts[detected] = rng.binomial(counts[detected], _rate(counts[detected]))
        sums = np.bincount(row_of, counts, X.shape[0])
        per_count = totals / np.maximum(sums, 1)
        yield with_values(X, np.log1p(counts * per_count[row_of]) / np.log(base))


def _rate(counts: Array) -> float:
    """The chance p of keeping a molecule at which the mean of 1 − (1 − p)^count is DETECTED."""
    if not len(counts):
        return 1.0
    sizes, frequencies = np.unique(counts, return_counts=True)

    def surplus(log_rate: float) -> float:
        missed = (1 - np.exp(log_rate)) ** sizes
        return 1 - np.average(missed, weights=frequencies) - DETECTED

    return np.exp(brentq(surplus, -np.log(10 * _MOST_COUNTS), 0))


def _overlap(thin: Matrix, at_depth: Reference, X: Matrix, full: Reference, codes: Array) -> Array:
    """The share at the top of this module, for each row."""
    shares = np.empty(len(codes))
    pooled = full.pooled()
    for k in np.unique(codes):
        own = codes == k
        residuals = dense(X[own]) - full.means[k]
        thin_residuals = dense(thin[own]) - at_depth.means[k]
        lengths = residuals**2 @ (1 / pooled)
        shares[own] = (thin_residuals * residuals) @ (1 / pooled) / np.maximum(lengths, 1e-300)
    return shares
