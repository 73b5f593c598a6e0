"""Normalisation and feature selection, and their repetition on new data. No label is used."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.rows import Rows
from imblogit.diagnosis.genes import Moments, select
from imblogit.diagnosis.scales import Conversion, Scale, share_of_whole
from imblogit.diagnosis.words import Words
from imblogit.readers.sheet import WIDE, Sheet
from imblogit.solvers.matrices import values_of

TOTAL = 10_000
# Normalised rows are left as they are if their usual total is within this factor of the model's.
_SAME_TOTAL = 1.5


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
    ) -> tuple[Self, Rows, list[str]]:
        """Also the model's values of these rows, and notes on what was done."""
        survey, d = sheet.surveyed, len(sheet.features)
        scale, whole = Scale.of(survey), share_of_whole(survey.sample)
        base, total, notes = _normalisation(sheet, scale, normalise)
        conversion = Conversion(np.arange(d), 0 if total else base, base, total)
        one_total = bool(total) or (scale is not None and scale.evidence == "totals")
        if whole > 0.99 and not base and d >= WIDE:
            notes.append("The values look like counts, and were kept; --normalise scales them.")
        if scale is None and "raw" in sheet.matrices and sheet.holds_genes:
            notes.append(
                "The values are centred, so the model suits only cells that were scaled with "
                "these. To annotate other data, use --matrix raw."
            )
        moments = Moments.of(sheet, conversion)
        profile = moments.means[1] / (moments.filled or 1) if base else np.empty(0)
        used, how = select(sheet, moments, bool(base), top_features)
        if len(used) < d:
            noun = Words.of(sheet).feature
            notes.append(f"Of {d:,} {noun}s, {len(used):,} were used: {how}. See --top-features.")
        came = whole, scale is None, sheet.holds_genes, moments.sizes[used].mean()
        rows = Rows.of(sheet.X).then(replace(conversion, wanted=used), len(used))
        return cls(used, base, profile, one_total, *came), rows, notes

    def conversion(self, sheet: Sheet, columns: Array) -> tuple[Conversion, list[str]]:
        """To the model's values of the used features that are among the sheet's `columns`."""
        scale, present, X = Scale.of(sheet.surveyed), columns >= 0, sheet.surveyed.sample
        wanted = columns[self.used][present[self.used]]
        if not self.base:
            self._check_alike(sheet, scale)
            return Conversion(wanted), []
        if scale is None:
            raise InputError(
                f"{sheet.path} has negative values, as after scaling or batch correction, which "
                "cannot be turned back into counts. Give counts or log-normalised values; --matrix "
                "chooses among a file's matrices."
            )
        target, counted = self.profile[present].sum(), np.isin(np.arange(X.shape[1]), columns)
        ratio = (
            np.median(Conversion(np.flatnonzero(counted), scale.base).linear(X).sum(axis=1))
            / target
        )
        # A total over only some genes varies with the cell's type, so it is a last resort.
        exact = self.one_total and target > 0.9 * self.profile.sum()
        kept = bool(scale.base) and not exact and 1 / _SAME_TOTAL < ratio < _SAME_TOTAL
        unchanged = scale.base == self.base and (kept or abs(ratio - 1) < 0.01)
        notes = [f"The values are {scale}, and were converted to the model's scale."]
        found = Conversion(wanted, scale.base, self.base, target * (not kept), counted)
        return found, notes * (not unchanged)

    def _check_alike(self, sheet: Sheet, scale: Scale | None) -> None:
        """Values that the model took as they came cannot be converted."""
        if not (self.genes or sheet.holds_genes or len(self.used) >= WIDE):
            return
        whole, fractional = share_of_whole(sheet.surveyed.sample), scale == Scale(0, "size")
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

    def conversion(self, sheet: Sheet, columns: Array) -> tuple[Conversion, list[str]]:
        values = values_of(sheet.surveyed.sample[:, columns if self.base else columns[self.used]])
        counts = bool(np.all((values >= 0) & (values % 1 == 0)))
        if (self.base or sheet.holds_genes) and counts != self.counts:
            raise mismatch(sheet, "raw counts", in_model=self.counts)
        if self.base and sheet.surveyed.low < 0:
            raise InputError(f"{sheet.path} has negative values, so it cannot be normalised.")
        counted = np.isin(np.arange(sheet.X.shape[1]), columns)
        return Conversion(columns[self.used], 0, self.base, TOTAL * bool(self.base), counted), []


def _normalisation(
    sheet: Sheet, scale: Scale | None, normalise: bool | None
) -> tuple[float, float, list[str]]:
    """The base of the model's logarithm, and any total to scale each row to first; or else 0."""
    if normalise and scale is None:
        raise InputError(f"{sheet.path} has negative values, so it cannot be normalised.")
    if scale is None or normalise is False:
        return 0.0, 0, []
    X = sheet.surveyed.sample
    sparse_genes = sheet.holds_genes and (X != 0).sum() < 0.8 * X.shape[0] * X.shape[1]
    like_counts = scale.evidence != "size" or sparse_genes
    if scale.base and like_counts:
        return scale.base, 0, [f"The values are already {scale}, and were kept."] * bool(normalise)
    if not (normalise or (sheet.holds_genes and like_counts)):
        return 0.0, 0, []
    note = (
        f"The values are {'treated as counts' if scale.base else scale}, so each row was "
        f"normalised to a total of {TOTAL:,} and log1p-transformed."
    )
    return np.e, TOTAL, [note]


def mismatch(sheet: Sheet, kind: str, *, in_model: bool) -> InputError:
    first, second = (
        ("The model's data", sheet.path) if in_model else (sheet.path, "the model's data")
    )
    return InputError(
        f"{first} holds {kind} and {second} does not. Choose the matching values with --matrix, or "
        "fit the model to counts with --normalise, after which any usual scale is converted."
    )
