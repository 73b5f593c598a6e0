"""Recognise what was done to a matrix of counts, so that it can be undone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.solvers.matrices import evenly

_BASES = {np.e: "log1p", 2.0: "log2(1 + x)", 10.0: "log10(1 + x)"}
_SAMPLE_ROWS = 200
# The logarithm of a total of a million, in the smallest usual base.
_LARGEST_LOGARITHM = 20
# Values written with two decimals still agree with an exact pattern to this.
_ROUNDING = 0.03


@dataclass(frozen=True)
class Scale:
    """Values are log(1 + x) in this `base`, or x itself if it is 0, for x in proportion to counts.

    `evidence` is "whole" numbers, "totals" that all rows share, "multiples" of each row's least x,
    or only the "size" of the values.
    """

    base: float
    evidence: str

    @classmethod
    def of(cls, X: Matrix) -> Self | None:
        """None if there are negative values, which no scale of counts has."""
        if X.min() < 0:
            return None
        sample = sparse.csr_array(X[evenly(X.shape[0], _SAMPLE_ROWS)])
        rows = [row[row > 0] for row in np.split(sample.data, sample.indptr[1:-1]) if row.any()]
        if not rows or share_of_whole(X) > 0.5:
            return cls(0, "whole")
        logged = X.max() <= _LARGEST_LOGARITHM
        for evidence, misfit in (("totals", _spread_of_totals), ("multiples", _off_multiples)):
            bases = [0, *_BASES] if logged else [0]
            misfits = [misfit([_undone(row, base) for row in rows]) for base in bases]
            # A pattern that holds in every base, as for values that hardly vary, shows none.
            if min(misfits) < _ROUNDING and (not logged or max(misfits) > 3 * min(misfits)):
                return cls(bases[np.argmin(misfits)], evidence)
        # Deeper cells have more genes, with larger counts but with smaller normalised values.
        genes, levels = np.array([(len(row), row.mean()) for row in rows]).T
        trend = np.cov(genes, levels)[0, 1] if len(rows) >= 20 else 0
        rising = trend > 0.3 * genes.std() * levels.std()
        return cls(np.e if logged and not rising else 0, "size")

    def __str__(self) -> str:
        if self.base:
            return f"normalised, with {_BASES[self.base]}"
        kinds = {"whole": "raw counts", "size": "counts with fractions"}
        return kinds.get(self.evidence, "normalised, with no logarithm")


def share_of_whole(X: Matrix) -> float:
    """Of the values other than 0, the share that are positive whole numbers."""
    values = sparse.csr_array(X[evenly(X.shape[0], _SAMPLE_ROWS)]).data
    return float(np.mean((values % 1 == 0) & (values >= 0))) if values.size else 1.0


def linear(X: Matrix, base: float) -> Matrix:
    """A copy of X with the logarithm undone."""
    X = X.copy()
    values = X.data if sparse.issparse(X) else X
    values[...] = _undone(values, base)
    return X


def logged(X: Matrix, factors: Array, base: float) -> Matrix:
    """log(1 + factor·x) for each row, written over X."""
    if sparse.issparse(X):
        values, factors = X.data, np.repeat(factors, np.diff(X.indptr))
    else:
        values, factors = X, factors[:, None]
    np.log1p(np.multiply(values, factors, out=values), out=values)
    values /= np.log(base)
    return X


def _undone(values: Array, base: float) -> Array:
    return np.expm1(values * np.log(base)) if base else values


def _spread_of_totals(rows: list[Array]) -> float:
    totals = np.array([row.sum() for row in rows])
    return np.quantile(np.abs(totals / np.median(totals) - 1), 0.9) if len(rows) > 2 else np.inf


def _off_multiples(rows: list[Array]) -> float:
    """This still holds once genes have been removed. Other values are a quarter off on average."""
    ratios = [np.unique(row)[1:4] / row.min() for row in rows]
    misses = [np.abs(r - np.maximum(np.round(r), 2)).mean() for r in ratios if len(r)]
    return float(np.median(misses)) if misses else np.inf
