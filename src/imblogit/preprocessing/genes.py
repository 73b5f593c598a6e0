"""Each feature's mean and variance, in one pass, and the choice of features. No label is used."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, values_of, with_values
from imblogit.core.rows import Rows
from imblogit.preprocessing.scales import Conversion
from imblogit.readers.sheet import Sheet

# The number of variable genes and of bins of their means, as in Seurat (Stuart et al. 2019).
GENES = 2000
_MEAN_BINS = 20


@dataclass(frozen=True)
class Moments:
    """Of the model's values, and of the `linear` ones before any logarithm.

    `sizes` are the former's mean absolute values, and `filled` is the share of rows with any.
    """

    variances: Array
    linear_means: Array
    linear_variances: Array
    sizes: Array
    filled: float

    @classmethod
    def of(cls, sheet: Sheet, conversion: Conversion) -> Self:
        # About one row's values, a large offset costs no digits. Sparse data has none.
        first_row = sheet.surveyed.sample[:1]
        origins = np.vstack([dense(values) for values in _both_scales(conversion, first_row)])
        if sparse.issparse(first_row):
            origins[:] = 0
        blocks = Rows.of(sheet.X).map("Measuring", partial(_sums, conversion, origins))
        averages = reduce(np.add, blocks) / len(sheet.annotations)
        mean, linear_mean, square, linear_square, sizes, filled = averages
        return cls(
            variances=np.maximum(square - mean**2, 0),
            linear_means=origins[1] + linear_mean,
            linear_variances=np.maximum(linear_square - linear_mean**2, 0),
            sizes=sizes,
            filled=filled[0],
        )


def select(sheet: Sheet, moments: Moments, counts: bool, top: int | None) -> tuple[Array, str]:
    """The positions of the features to use, and words for how they were chosen.

    Variance finds the markers of common types and, among `counts`, dispersion those of rare ones.
    """
    marked = None if sheet.var is None else sheet.var.get("highly_variable")
    if top is None and marked is not None and marked.dtype.kind == "b" and marked.sum() > 1:
        return np.flatnonzero(marked.fillna(False)), "those marked in var.highly_variable"
    if top is None:
        top = GENES if sheet.holds_genes else 0
    if not 0 < top < len(sheet.features):
        return np.arange(len(sheet.features)), "all"
    measures = [moments.variances]
    how = "the most variable"
    if counts:
        measures.append(dispersions(moments.linear_means, moments.linear_variances))
        how = "half for their variance, and half for their dispersion"
    ranks = np.argsort(np.argsort(-np.array(measures), kind="stable"))
    best_first = np.argsort(ranks.min(axis=0), kind="stable")
    return np.sort(best_first[:top]), how


def dispersions(means: Array, variances: Array) -> Array:
    """log(variance / mean), standardised among genes of like mean: scanpy's "seurat" flavour."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = pd.Series(np.log(variances / means)).replace(-np.inf, np.nan)
    peers = logs.groupby(pd.cut(np.log1p(means), _MEAN_BINS, labels=False))
    standardised = (logs - peers.transform("mean")) / peers.transform("std")
    alone = peers.transform("count") == 1
    return standardised.mask(alone, 1).fillna(-np.inf).to_numpy()


def _both_scales(conversion: Conversion, X: Matrix) -> tuple[Matrix, Matrix]:
    """The model's values, and the linear ones."""
    linear = conversion.linear(X)
    return conversion.logged(linear) if conversion.total else X, linear


def _sums(conversion: Conversion, origins: Array, X: Matrix) -> Array:
    """A block's column sums, in the order in which `Moments.of` unpacks them."""
    values, linear = _both_scales(conversion, X)
    total, squares = _powers(values, origins[0])
    is_same = linear is values
    linear_total, linear_squares = (total, squares) if is_same else _powers(linear, origins[1])
    sizes = with_values(X, np.abs(values_of(values)))
    filled = np.full(X.shape[1], np.count_nonzero(sizes @ np.ones(X.shape[1])))
    return np.array(
        [total, linear_total, squares, linear_squares, np.ones(X.shape[0]) @ sizes, filled]
    )


def _powers(X: Matrix, origin: Array) -> tuple[Array, Array]:
    """Each column's sum about its origin, and its sum of squares."""
    shifted = values_of(X) - origin if origin.any() else values_of(X)
    ones = np.ones(X.shape[0])
    with np.errstate(over="ignore"):
        return ones @ with_values(X, shifted), ones @ with_values(X, shifted**2)
