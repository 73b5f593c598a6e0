"""Normalisation and feature selection, and their repetition on new data. No label is used."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.diagnosis.scales import Scale, linear, logged, share_of_whole
from imblogit.diagnosis.words import Words
from imblogit.readers.sheet import WIDE, Sheet

TOTAL, GENES = 10_000, 2000
# Normalised rows are left as they are if their usual total is within this factor of the model's.
_SAME_TOTAL = 1.5
_MEAN_BINS = 20


@dataclass(frozen=True)
class Preprocessing:
    """The model's values are the features at the positions `used`.

    If `base` is not 0 they are log(1 + x) in that base, for x in proportion to counts. `profile`
    then has each feature's mean x, and `one_total` says that every row's x had the same sum.
    The rest describe the training values as they came: the share that were `whole` numbers, whether
    any was negative, whether they were of `genes`, and their mean absolute `size`.
    """

    used: Array
    base: float
    profile: Array
    one_total: bool
    whole: float
    signed: bool
    genes: bool
    size: float

    @classmethod
    def fit(
        cls, sheet: Sheet, normalise: bool | None, top_features: int | None
    ) -> tuple[Self, Matrix, list[str]]:
        """Also the model's values of these rows, and notes on what was done."""
        scale, whole, d = Scale.of(sheet.X), share_of_whole(sheet.X), len(sheet.features)
        X, base, notes = _normalised(sheet, scale, normalise)
        one_total = X is not sheet.X or (scale is not None and scale.evidence == "totals")
        if whole > 0.99 and not base and d >= WIDE:
            notes.append("The values look like counts, and were kept; --normalise scales them.")
        if scale is None and "raw" in sheet.matrices and sheet.holds_genes:
            notes.append(
                "The values are centred, so the model suits only cells that were scaled with "
                "these. To annotate other data, use --matrix raw."
            )
        x = linear(X, base) if base else None
        profile = np.empty(0) if x is None else x.sum(axis=0) / np.count_nonzero(x.sum(axis=1))
        used, how = _select(sheet, X, x, top_features)
        if len(used) < d:
            X, noun = X[:, used], Words.of(sheet).feature
            notes.append(f"Of {d:,} {noun}s, {len(used):,} were used: {how}. See --top-features.")
        came = whole, scale is None, sheet.holds_genes, abs(X).sum() / X.shape[0] / len(used)
        return cls(used, base, profile, one_total, *came), X, notes

    def apply(self, sheet: Sheet, columns: Array) -> tuple[Matrix, list[str]]:
        """The model's values of the used features that are among the sheet's `columns`."""
        scale, present = Scale.of(sheet.X), columns >= 0
        wanted = columns[self.used][present[self.used]]
        if not self.base:
            self._check_alike(sheet, scale)
            return sheet.X[:, wanted], []
        if scale is None:
            raise InputError(
                f"{sheet.path} has negative values, as after scaling or batch correction, which "
                "cannot be turned back into counts. Give counts or log-normalised values; --matrix "
                "chooses among a file's matrices."
            )
        x = linear(sheet.X, scale.base)
        totals, target = (
            x @ np.bincount(columns[present], minlength=x.shape[1]),
            self.profile[present].sum(),
        )
        ratio = np.median(totals) / target
        # A total over only some genes varies with the cell's type, so it is a last resort.
        exact = self.one_total and target > 0.9 * self.profile.sum()
        if scale.base and not exact and 1 / _SAME_TOTAL < ratio < _SAME_TOTAL:
            factors = np.ones(len(totals))
        else:
            factors = _factors(totals, target)
        unchanged = scale.base == self.base and abs(np.median(factors) - 1) < 0.01
        notes = [f"The values are {scale}, and were converted to the model's scale."]
        return logged(x[:, wanted], factors, self.base), notes * (not unchanged)

    def _check_alike(self, sheet: Sheet, scale: Scale | None) -> None:
        """Values that the model took as they came cannot be converted."""
        if not (self.genes or sheet.holds_genes or len(self.used) >= WIDE):
            return
        whole, fractional = share_of_whole(sheet.X), scale == Scale(0, "size")
        if abs(whole - self.whole) > 0.7 and not (fractional and self.whole > whole):
            raise mismatch(sheet, "raw counts", in_model=self.whole > whole)
        if self.genes and self.signed != (scale is None):
            raise mismatch(sheet, "centred values", in_model=self.signed)

    def own_scaling(self, sheet: Sheet, X: Matrix) -> list[str]:
        """Columns whose means are far nearer to 0 than chance allows were centred on these rows."""
        n = X.shape[0]
        if sparse.issparse(X) or n < 20 or np.isclose(np.abs(X).mean(), self.size, 1e-5, 0):
            return []
        varying = X[:, np.ptp(X, axis=0) > 0]
        if varying.shape[1] < 2 or np.median(abs(varying.mean(0)) / varying.std(0)) > 0.02 / n**0.5:
            return []
        correlations = np.corrcoef(varying[:, :20], rowvar=False)
        if np.abs(np.triu(correlations, 1)).max() < 0.02 / n**0.5:
            raise InputError(
                f"{sheet.path} holds principal components of its own, which do not mean what the "
                "model's do. Fit the model to the original features, or project both alike."
            )
        return [f"{sheet.path} was centred on its own mean, and not on the training data's"]


@dataclass(frozen=True)
class EarlyPreprocessing:
    """That of the model formats 1 and 2, which knew only whether the values were `counts`."""

    used: Array
    base: float
    counts: bool

    def apply(self, sheet: Sheet, columns: Array) -> tuple[Matrix, list[str]]:
        X = sheet.X[:, columns if self.base else columns[self.used]]
        values = X.data if sparse.issparse(X) else X
        counts = bool(np.all((values >= 0) & (values % 1 == 0)))
        if (self.base or sheet.holds_genes) and counts != self.counts:
            raise mismatch(sheet, "raw counts", in_model=self.counts)
        if self.base and X.min() < 0:
            raise InputError(f"{sheet.path} has negative values, so it cannot be normalised.")
        return logged(X, _factors(X.sum(axis=1), TOTAL), self.base)[
            :, self.used
        ] if self.base else X, []


def _normalised(
    sheet: Sheet, scale: Scale | None, normalise: bool | None
) -> tuple[Matrix, float, list[str]]:
    """The values and the base of their logarithm, which is 0 unless they are normalised counts."""
    if normalise and scale is None:
        raise InputError(f"{sheet.path} has negative values, so it cannot be normalised.")
    if scale is None or normalise is False:
        return sheet.X, 0.0, []
    like_counts = scale.evidence != "size" or (sheet.holds_genes and _share_of_zeros(sheet.X) > 0.2)
    if scale.base and like_counts:
        notes = [f"The values are already {scale}, and were kept."]
        return sheet.X, scale.base, notes * bool(normalise)
    if not (normalise or (sheet.holds_genes and like_counts)):
        return sheet.X, 0.0, []
    note = (
        f"The values are {'treated as counts' if scale.base else scale}, so each row was "
        f"normalised to a total of {TOTAL:,} and log1p-transformed."
    )
    return logged(sheet.X.copy(), _factors(sheet.X.sum(axis=1), TOTAL), np.e), np.e, [note]


def mismatch(sheet: Sheet, kind: str, *, in_model: bool) -> InputError:
    first, second = (
        ("The model's data", sheet.path) if in_model else (sheet.path, "the model's data")
    )
    return InputError(
        f"{first} holds {kind} and {second} does not. Choose the matching values with --matrix, or "
        "fit the model to counts with --normalise, after which any usual scale is converted."
    )


def variances(X: Matrix) -> Array:
    return mean_variance_axis(X, 0)[1] if sparse.issparse(X) else X.var(axis=0)


def dispersions(x: Matrix) -> Array:
    """log(variance / mean), standardised among genes of like mean: scanpy's "seurat" flavour."""
    means = x.mean(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = pd.Series(np.log(variances(x) / means)).replace(-np.inf, np.nan)
    peers = logs.groupby(pd.cut(np.log1p(means), _MEAN_BINS, labels=False))
    standardised = (logs - peers.transform("mean")) / peers.transform("std")
    return standardised.where(peers.transform("count") != 1, 1).fillna(-np.inf).to_numpy()


def _select(sheet: Sheet, X: Matrix, x: Matrix | None, top: int | None) -> tuple[Array, str]:
    """Variance finds the markers of common types, and dispersion those of rare ones."""
    marked = None if sheet.var is None else sheet.var.get("highly_variable")
    if top is None and marked is not None and marked.dtype.kind == "b" and marked.sum() > 1:
        return np.flatnonzero(marked.fillna(False)), "those marked in var.highly_variable"
    top = GENES * sheet.holds_genes if top is None else top
    if not 0 < top < X.shape[1]:
        return np.arange(X.shape[1]), "all"
    measures, how = [variances(X)], "the most variable"
    if x is not None:
        measures.append(dispersions(x))
        how = "half for their variance, and half for their dispersion"
    ranks = np.argsort(np.argsort(-np.array(measures), kind="stable"))
    return np.sort(np.argsort(ranks.min(axis=0), kind="stable")[:top]), how


def _factors(totals: Array, target: float) -> Array:
    return target / np.where(totals > 0, totals, np.inf)


def _share_of_zeros(X: Matrix) -> float:
    return 1 - (X != 0).sum() / X.shape[0] / X.shape[1]
