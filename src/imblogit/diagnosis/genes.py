"""Each feature's mean and variance, in one pass, and the choice of features. No label is used."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.rows import Rows
from imblogit.diagnosis.scales import Conversion
from imblogit.readers.sheet import Sheet
from imblogit.solvers.matrices import dense, values_of, with_values

GENES = 2000
_MEAN_BINS = 20


@dataclass(frozen=True)
class Moments:
    """The `means` and `variances` of the model's values and then of those before any logarithm.

    `sizes` are the former's mean absolute values, and `filled` is the share of rows with any.
    """

    means: Array
    variances: Array
    sizes: Array
    filled: float

    @classmethod
    def of(cls, sheet: Sheet, conversion: Conversion) -> Self:
        # About one row's values, a large offset costs no digits. Sparse data has none.
        first, n = sheet.surveyed.sample[:1], len(sheet.annotations)
        origins = np.vstack([dense(a) for a in _both(conversion, first)]) * (
            not sparse.issparse(first)
        )
        sums = (
            reduce(np.add, Rows.of(sheet.X).map("Measuring", partial(_sums, conversion, origins)))
            / n
        )
        return cls(
            origins + sums[:2], np.maximum(sums[2:4] - sums[:2] ** 2, 0), sums[4], sums[5, 0]
        )


def select(sheet: Sheet, moments: Moments, counts: bool, top: int | None) -> tuple[Array, str]:
    """Variance finds the markers of common types and, among `counts`, dispersion those of rare."""
    marked, d = None if sheet.var is None else sheet.var.get("highly_variable"), len(sheet.features)
    if top is None and marked is not None and marked.dtype.kind == "b" and marked.sum() > 1:
        return np.flatnonzero(marked.fillna(False)), "those marked in var.highly_variable"
    top = GENES * sheet.holds_genes if top is None else top
    if not 0 < top < d:
        return np.arange(d), "all"
    measures, how = [moments.variances[0]], "the most variable"
    if counts:
        measures.append(dispersions(moments.means[1], moments.variances[1]))
        how = "half for their variance, and half for their dispersion"
    ranks = np.argsort(np.argsort(-np.array(measures), kind="stable"))
    return np.sort(np.argsort(ranks.min(axis=0), kind="stable")[:top]), how


def dispersions(means: Array, variances: Array) -> Array:
    """log(variance / mean), standardised among genes of like mean: scanpy's "seurat" flavour."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = pd.Series(np.log(variances / means)).replace(-np.inf, np.nan)
    peers = logs.groupby(pd.cut(np.log1p(means), _MEAN_BINS, labels=False))
    standardised = (logs - peers.transform("mean")) / peers.transform("std")
    return standardised.where(peers.transform("count") != 1, 1).fillna(-np.inf).to_numpy()


def _both(conversion: Conversion, X: Matrix) -> tuple[Matrix, Matrix]:
    x = conversion.linear(X)
    return conversion.logged(x) if conversion.total else X, x


def _sums(conversion: Conversion, origins: Array, X: Matrix) -> Array:
    both, ones = _both(conversion, X), np.ones(X.shape[0])
    shifted = [
        values_of(a) - o if o.any() else values_of(a) for a, o in zip(both, origins, strict=True)
    ]
    with np.errstate(over="ignore"):
        terms = [*shifted, *(a**2 for a in shifted), np.abs(values_of(both[0]))]
        sums = [ones @ with_values(X, values) for values in terms]
    filled = np.count_nonzero(with_values(X, terms[-1]) @ np.ones(X.shape[1]))
    return np.array([*sums, np.full(X.shape[1], filled)])
