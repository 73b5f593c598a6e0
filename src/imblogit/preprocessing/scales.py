"""Recognise what was done to a matrix of counts, so that it can be undone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import evenly, values_of, with_values
from imblogit.readers.survey import STRAY_NEGATIVES, Survey, negative_share

_BASES = {np.e: "log1p", 2.0: "log2(1 + x)", 10.0: "log10(1 + x)"}
# A scale is a property of every row, so a few show it.
_SAMPLE_ROWS = 200
# The logarithm of a total of a million, in the smallest usual base.
_LARGEST_LOGARITHM = 20
# Values written with two decimals still agree with an exact pattern to this.
_ROUNDING = 0.03
# A pattern shows a base only if another base misses it by this many times more. Values that hardly
# vary fit it in every base. Chosen by hand.
_DECISIVE = 3
# From this many rows on, a correlation above this between the rows' depth and their level is taken
# for real. Chosen by hand.
_FEWEST_FOR_TREND = 20
_RISING = 0.3


@dataclass(frozen=True)
class Scale:
    """Values are log(1 + x) in this `base`, or x itself if it is 0, for x in proportion to counts.

    `evidence` is that x are "integers", "totals" that all rows share, "multiples" of each row's
    least x, that the file has "stated" the base, or only the "size" of the values.
    """

    base: float
    evidence: str

    @classmethod
    def of(cls, survey: Survey, stated_base: float = 0) -> Self | None:
        """None if more than a few values are negative, which no scale of counts has."""
        X = survey.sample
        if survey.low < 0 and negative_share(X) > STRAY_NEGATIVES:
            return None
        sample = sparse.csr_array(X[evenly(X.shape[0], _SAMPLE_ROWS)])
        rows = [row[row > 0] for row in np.split(sample.data, sample.indptr[1:-1]) if row.any()]
        integers = integer_share(X)
        if not rows or integers == 1:
            return cls(0, "integers")
        may_be_logged = survey.high <= _LARGEST_LOGARITHM
        bases = [0, *_BASES] if may_be_logged else [0]
        # The note may have outlived the logarithm, so it holds only for values that could be one.
        is_stated = may_be_logged and stated_base > 1
        if is_stated:
            bases = [stated_base]
        least = np.unique(np.concatenate(rows))[:4]
        for base in bases:
            if base and len(least) > 1 and _begin_counts(_undone(least, base)):
                return cls(base, "integers")
        if integers > 0.5:
            return cls(0, "integers")
        for evidence, misfit in (("totals", _spread_of_totals), ("multiples", _off_multiples)):
            misfits = [misfit([_undone(row, base) for row in rows]) for base in bases]
            decisive = len(bases) == 1 or max(misfits) > _DECISIVE * min(misfits)
            if min(misfits) < _ROUNDING and decisive:
                return cls(bases[np.argmin(misfits)], evidence)
        if is_stated:
            return cls(stated_base, "stated")
        return cls(np.e if may_be_logged and not _rises_with_depth(rows) else 0, "size")

    def __str__(self) -> str:
        if self.base:
            logarithm = _BASES.get(self.base, f"a logarithm to the base {self.base:g}")
            return f"{'counts' if self.evidence == 'integers' else 'normalised'}, with {logarithm}"
        kinds = {"integers": "raw counts", "size": "counts with fractions"}
        return kinds.get(self.evidence, "normalised, with no logarithm")


def integer_share(X: Matrix) -> float:
    """Of the values other than 0, the share that are positive whole numbers."""
    values = values_of(X[evenly(X.shape[0], _SAMPLE_ROWS)])
    integers = np.count_nonzero((values > 0) & (np.floor(values) == values))
    filled = np.count_nonzero(values)
    return integers / filled if filled else 1.0


@dataclass(frozen=True)
class Conversion:
    """From a block of a file's rows to a model's values: the columns `wanted`, on its scale.

    The logarithm in the base `old` is undone, each row is scaled so that its `counted` columns sum
    to `total`, and the logarithm in the base `new` is taken. A 0 leaves out its step. With
    `clip`, negative values first become 0.
    """

    wanted: Array
    old: float = 0
    new: float = 0
    total: float = 0
    counted: Array | None = None
    clip: bool = False

    def __call__(self, X: Matrix) -> Matrix:
        if self.clip:
            X = with_values(X, np.maximum(values_of(X), 0))
        if not self.total and self.old == self.new:
            return self._selected(X)
        return self.logged(self.linear(X))

    def linear(self, X: Matrix) -> Matrix:
        """The values before the new logarithm."""
        x = with_values(X, _undone(values_of(X), self.old)) if self.old else X
        if not self.total:
            return self._selected(x)
        totals = self.totals(x)
        x = self._selected(x)
        factors = self.total / np.where(totals > 0, totals, np.inf)
        factors = np.repeat(factors, np.diff(x.indptr)) if sparse.issparse(x) else factors[:, None]
        return with_values(x, values_of(x) * factors)

    def logged(self, x: Matrix) -> Matrix:
        return with_values(x, np.log1p(values_of(x)) / np.log(self.new)) if self.new else x

    def totals(self, x: Matrix) -> Array:
        return x @ (np.ones(x.shape[1]) if self.counted is None else self.counted)

    def _selected(self, X: Matrix) -> Matrix:
        return X if np.array_equal(self.wanted, np.arange(X.shape[1])) else X[:, self.wanted]


def _undone(values: Array, base: float) -> Array:
    return np.expm1(values * np.log(base)) if base else values


def _begin_counts(x: Array) -> bool:
    """Whether these least values are 1 and further integers."""
    return bool(
        np.round(x[0]) == 1
        and np.all(np.abs(x - np.round(x)) < _ROUNDING)
        and np.all(np.diff(x) > 0.5)
    )


def _rises_with_depth(rows: list[Array]) -> bool:
    """Deeper cells have more genes, with larger counts but with smaller normalised values."""
    if len(rows) < _FEWEST_FOR_TREND:
        return False
    genes = np.array([len(row) for row in rows])
    levels = np.array([row.mean() for row in rows])
    return np.cov(genes, levels)[0, 1] > _RISING * genes.std() * levels.std()


def _spread_of_totals(rows: list[Array]) -> float:
    totals = np.array([row.sum() for row in rows])
    return np.quantile(np.abs(totals / np.median(totals) - 1), 0.9) if len(rows) > 2 else np.inf


def _off_multiples(rows: list[Array]) -> float:
    """This still holds once genes have been removed. Other values are a quarter off on average."""
    ratios = [np.unique(row)[1:4] / row.min() for row in rows]
    misses = [np.abs(r - np.maximum(np.round(r), 2)).mean() for r in ratios if len(r)]
    return float(np.median(misses)) if misses else np.inf
