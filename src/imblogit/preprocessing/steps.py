"""Normalisation and feature selection, and their repetition on new data. No label is used."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.options import option
from imblogit.core.rows import Rows
from imblogit.preprocessing.genes import Moments, select
from imblogit.preprocessing.scales import Conversion, Scale, integer_share
from imblogit.readers.sheet import WIDE, Sheet
from imblogit.readers.survey import STRAY_NEGATIVES, negative_share

# Each cell's total after normalisation, as in Seurat and CellTypist.
TOTAL = 10_000
_LEAST_TOTAL = 100

# The limits below tell kinds of file apart, and were chosen by hand to lie between the kinds.
# Normalised rows are left as they are if their usual total is within this factor of the model's.
_SAME_TOTAL = 1.5
# The present genes stand for all of them if they hold this share of the counts.
_NEARLY_ALL_COUNTS = 0.9
# Counts of genes are 0 in a fifth of their entries or more; intensities never are.
_DENSEST_COUNTS = 0.8
# Two files hold different kinds of value if their shares of integers differ by this much.
_OTHER_KIND = 0.7
# Of centred values, at least this share is negative.
_CENTRED_SHARE = 0.3
# By chance, a mean or a correlation of n rows is about 1 / √n deviations from 0. One within this
# share of that was made 0. From fewer rows than the second number it cannot be told.
_MADE_ZERO = 0.02
_FEWEST_TO_TELL = 20
# Principal components are all uncorrelated, so the first few columns show it.
_COLUMNS_COMPARED = 20
# Centring is done to every column, so a few hundred show that.
_COLUMNS_AVERAGED = 200
# In a part of their rows, the median mean and correlation are within this many standard errors of
# 0, and this share of their pairs still has the larger variance first.
_BY_CHANCE = 2
_DECLINING = 0.8


@dataclass(frozen=True)
class Preprocessing:
    """The model's values are the features at the positions `used`.

    If `base` is not 0 they are log(1 + x) in that base, for x in proportion to counts. `profile`
    then has each feature's mean x, and `one_total` says that every row's x had the same sum.
    The rest describe the training values as they came: the share that were `integers`, whether
    many were negative, whether they were of `genes`, and their mean absolute `size`.
    """

    used: Array
    base: float
    profile: Array
    one_total: bool
    integers: float
    signed: bool
    genes: bool
    size: float

    @classmethod
    def fit(
        cls, sheet: Sheet, normalise: bool | None, top_features: int | None
    ) -> tuple[Self, Rows, list[str]]:
        """Also the model's values of these rows, and notes on what was done."""
        width = len(sheet.features)
        scale = scale_of(sheet)
        is_signed = negative_share(sheet.surveyed.sample) > STRAY_NEGATIVES
        integers = integer_share(sheet.surveyed.sample)
        base, total, notes = _normalisation(sheet, scale, normalise)
        if integers > 0.99 and not base and width >= WIDE:
            remedy = option("normalise", True)
            notes.append(f"The values look like counts, and were kept; {remedy} scales them.")
        if is_signed and "raw" in sheet.matrices and sheet.holds_genes:
            notes.append(
                "The values are centred, so the model suits only cells that were scaled with "
                f"these. To annotate other data, use {option('matrix', 'raw')}."
            )

        old = base
        if total:
            old = scale.base if scale and scale.evidence == "integers" else 0
        conversion = Conversion(np.arange(width), old=old, new=base, total=total)
        moments = Moments.of(sheet, conversion)
        used, how = select(sheet, moments, bool(base), top_features)
        if len(used) < width:
            notes.append(
                f"Of {width:,} {sheet.feature_noun}s, {len(used):,} were used: {how}. "
                f"See {option('top_features')}."
            )
        steps = cls(
            used=used,
            base=base,
            profile=moments.linear_means / (moments.filled or 1) if base else np.empty(0),
            one_total=bool(total) or (scale is not None and scale.evidence == "totals"),
            integers=integers,
            signed=is_signed,
            genes=sheet.holds_genes,
            size=moments.sizes[used].mean(),
        )
        values = Rows.of(sheet.X).then(replace(conversion, wanted=used), len(used))
        return steps, values, notes

    def needed(self, width: int) -> tuple[Array, int]:
        """Which of the `width` features new data should have, and how many of them it may lack."""
        is_panel = self.genes or width >= WIDE
        return self.used, max(len(self.used) - 2, 0) if is_panel else 0

    def conversion(self, sheet: Sheet, columns: Array) -> tuple[Conversion, list[str]]:
        """To the model's values of the used features that are among the sheet's `columns`."""
        scale = Scale.of(sheet.surveyed, sheet.stated_base)
        present = columns >= 0
        wanted = columns[self.used][present[self.used]]
        if not self.base:
            self._check_alike(sheet, scale)
            return Conversion(wanted), []
        if scale is None:
            raise InputError(
                f"{sheet.path} has negative values, as after scaling or batch correction, which "
                "cannot be turned back into counts. Give counts or log-normalised values; "
                f"{option('matrix')} chooses among a file's matrices."
            )

        sample = sheet.surveyed.sample
        counted = np.isin(np.arange(sample.shape[1]), columns)
        target = self.profile[present].sum()
        is_guessed = scale.base and scale.evidence == "size"
        if is_guessed and self.integers < _OTHER_KIND and present.all():
            # Small fractional counts look like logarithms. The model's were fractional too.
            bases = scale.base, 0
            readings = [Conversion(wanted, base, self.base, target, counted) for base in bases]
            misfits = [abs(abs(reading(sample)).mean() - self.size) for reading in readings]
            scale = Scale(bases[int(np.argmin(misfits))], "size")
        totals = Conversion(np.flatnonzero(counted), scale.base).linear(sample).sum(axis=1)
        ratio = np.median(totals) / target
        # A total over only some genes varies with the cell's type, so it is a last resort.
        total_is_exact = self.one_total and target > _NEARLY_ALL_COUNTS * self.profile.sum()
        is_near = bool(scale.base) and 1 / _SAME_TOTAL < ratio < _SAME_TOTAL
        are_raw = scale.evidence == "integers"
        keeps_totals = is_near and not total_is_exact and not (are_raw and self.one_total)
        total = 0 if keeps_totals else target
        has_negatives = sheet.surveyed.low < 0
        notes = ["A few values are negative, and were taken as 0."] if has_negatives else []
        if scale.base != self.base or not (keeps_totals or abs(ratio - 1) < 0.01):
            notes.append(f"The values are {scale}, and were converted to the model's scale.")
        return Conversion(wanted, scale.base, self.base, total, counted, has_negatives), notes

    def _check_alike(self, sheet: Sheet, scale: Scale | None) -> None:
        """Values that the model took as they came cannot be converted."""
        if not (self.genes or sheet.holds_genes or len(self.used) >= WIDE):
            return
        integers = integer_share(sheet.surveyed.sample)
        model_has_more = self.integers > integers
        fractional_counts = model_has_more and scale == Scale(0, "size")
        if abs(integers - self.integers) > _OTHER_KIND and not fractional_counts:
            raise mismatch(sheet, "raw counts", in_model=model_has_more)
        # Either side may have stray negative values, so only a clear difference counts.
        negative = negative_share(sheet.surveyed.sample)
        if self.genes and (negative == 0 if self.signed else negative > _CENTRED_SHARE):
            raise mismatch(sheet, "centred values", in_model=self.signed)

    def own_scaling(self, sheet: Sheet, X: Matrix, fits_badly: bool) -> list[str]:
        """Columns whose means are far nearer to 0 than chance allows were centred on these rows.

        A part of those rows has means and correlations as chance would make them. So would rows
        that were rightly projected, but then the model would not fit them badly.
        """
        if sparse.issparse(X) or len(X) < _FEWEST_TO_TELL:
            return []
        is_training_data = np.isclose(np.abs(X).mean(), self.size, rtol=1e-5, atol=0)
        some = X[:, :_COLUMNS_AVERAGED]
        varying = some[:, np.ptp(some, axis=0) > 0]
        if is_training_data or varying.shape[1] < 2:
            return []
        first = varying[:, :_COLUMNS_COMPARED]
        errors = np.sqrt(len(X))
        mean = errors * np.median(np.abs(varying.mean(axis=0)) / varying.std(axis=0))
        pairs = np.triu_indices(first.shape[1], 1)
        correlations = errors * np.abs(np.corrcoef(first, rowvar=False)[pairs])
        decline = np.mean(first.var(axis=0)[pairs[0]] > first.var(axis=0)[pairs[1]])
        are_own = max(mean, correlations.max()) < _MADE_ZERO
        may_be_own = max(mean, np.median(correlations)) < _BY_CHANCE and decline > _DECLINING
        if are_own or (may_be_own and fits_badly):
            raise InputError(
                f"{sheet.path} holds principal components of its own, which do not mean what the "
                "model's do. Fit the model to the original features, or project both alike."
            )
        if mean < _MADE_ZERO:
            return [f"{sheet.path} was centred on its own mean, and not on the training data's"]
        return []


def scale_of(sheet: Sheet) -> Scale | None:
    """None if there is any negative value at all."""
    return None if sheet.surveyed.low < 0 else Scale.of(sheet.surveyed, sheet.stated_base)


def _normalisation(
    sheet: Sheet, scale: Scale | None, normalise: bool | None
) -> tuple[float, float, list[str]]:
    """The base of the model's logarithm, any total to scale each row to first, and notes.

    A base or a total of 0 leaves that step out.
    """
    if normalise and scale is None:
        raise InputError(f"{sheet.path} has negative values, so it cannot be normalised.")
    if scale is None or normalise is False:
        return 0.0, 0, []
    X = sheet.surveyed.sample
    density = (X != 0).sum() / (X.shape[0] * X.shape[1])
    like_counts = scale.evidence != "size" or (sheet.holds_genes and density < _DENSEST_COUNTS)
    are_logged_counts = scale.evidence == "integers" and (normalise or sheet.holds_genes)
    if scale.base and like_counts and not are_logged_counts:
        notes = [f"The values are already {scale}, and were kept."] if normalise else []
        return scale.base, 0, notes
    if not (normalise or (sheet.holds_genes and like_counts)):
        return 0.0, 0, []
    kind = "treated as counts" if scale.base and not like_counts else scale
    # In a panel, 10,000 is so many times a cell's total that one count would outweigh all others.
    total = _usual_total(X) if normalise is None and has_doubtful_scale(sheet, scale) else TOTAL
    note = (
        f"The values are {kind}, so each row was "
        f"normalised to a total of {total:,} and log1p-transformed."
    )
    return math.e, total, [note]


def has_doubtful_scale(sheet: Sheet, scale: Scale | None) -> bool:
    """Whether it has a panel's counts, whose totals may show type rather than depth."""
    return sheet.is_panel and scale is not None and not scale.base and scale.evidence != "totals"


def _usual_total(X: Matrix) -> int:
    """The median, unless the values are in so small a unit that its logarithm would do nothing."""
    totals = X @ np.ones(X.shape[1])
    return int(np.clip(np.median(totals).round(), _LEAST_TOTAL, TOTAL))


def mismatch(sheet: Sheet, kind: str, *, in_model: bool) -> InputError:
    if in_model:
        difference = f"The model's data holds {kind} and {sheet.path} does not."
    else:
        difference = f"{sheet.path} holds {kind} and the model's data does not."
    return InputError(
        f"{difference} Choose the matching values with {option('matrix')}, or fit the model to "
        f"counts with {option('normalise', True)}, after which any usual scale is converted."
    )
