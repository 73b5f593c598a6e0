"""From new data, as it was read, to the model's values of the features that it has."""

from dataclasses import dataclass, replace

import numpy as np

from imblogit.annotation.reference import Reference
from imblogit.annotation.source import Source
from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.matrices import values_of, with_values
from imblogit.core.rows import Rows
from imblogit.preprocessing.encoding import Encoding, filled
from imblogit.preprocessing.steps import Preprocessing
from imblogit.readers.matching import matched
from imblogit.readers.sheet import Sheet
from imblogit.rebalanced.linear_model import LinearModel

# A gene is due if it should have been seen in this many cells. A Poisson count with that mean is 0
# once in 22,000 times, which leaves room for a rough expectation.
_DUE_CELLS = 10
# Real zeros, as of another sex or species, are under the first share of the due genes. The second
# was chosen by hand.
_NATURALLY_SILENT = 0.02
_PLAINLY_PADDED = 0.2


@dataclass(frozen=True)
class Converted:
    """X has the model's values of the `present` features, and `sample` is some of its rows.

    `columns` has each training feature's column in the `sheet`, or −1. The `plainly_present`
    features also include zeros that only adapting takes for padding.
    """

    sheet: Sheet
    columns: Array
    present: Array
    plainly_present: Array
    X: Rows
    sample: Matrix


def completed(
    sheet: Sheet, source: Source, encoding: Encoding, steps: Preprocessing
) -> tuple[Sheet, Array]:
    """The checked sheet without gaps, and each training feature's column in it, or −1."""
    sheet, columns = matched(encoding.expanded(sheet), source.namings)
    if columns.max() < 0:
        raise source.lacking(sheet, steps.used, columns)
    fills = np.full(len(sheet.features), np.nan)
    # Counts may be on another scale than the training data's, so they get their own medians.
    if len(encoding.fills) and not steps.base:
        fills[columns[columns >= 0]] = encoding.fills[columns >= 0]
    sheet = filled(sheet, fills, encoding.gap_share).checked()
    if steps.base and not sheet.surveyed.high:
        raise InputError(f"{sheet.path} has no counts: every value is 0.")
    return sheet, columns


def converted(
    sheet: Sheet,
    columns: Array,
    source: Source,
    steps: Preprocessing,
    linear: LinearModel,
    reference: Reference,
    adapt: bool,
) -> Converted:
    """Unless it may `adapt` to the data, only padding that is plain to see counts as missing."""
    new = as_it_is(sheet, _without_filtered(sheet, columns), source, steps)
    if not steps.base:
        return new
    calls = linear.likeliest(new.sample @ linear.slopes[:, new.present].T + linear.intercepts)
    padded, share = _padding(new.sample, calls, reference.means[:, new.present])
    if share <= (_NATURALLY_SILENT if adapt else _PLAINLY_PADDED) or not padded.any():
        return new
    # Silent genes that the model does not use may be padding too, so they are no part of a total.
    is_missing = sheet.surveyed.sample.sum(axis=0)[columns] == 0
    is_missing[steps.used[new.present]] = padded
    sheet = sheet.noting(f"{padded.sum():,} genes are 0 throughout, and were taken as missing.")
    unpadded = as_it_is(sheet, np.where(is_missing, -1, new.columns), source, steps)
    return unpadded if share > _PLAINLY_PADDED else replace(unpadded, plainly_present=new.present)


def _without_filtered(sheet: Sheet, columns: Array) -> Array:
    """CELLxGENE's files mark the genes that were set to 0, and so are missing."""
    marked = None if sheet.var is None else sheet.var.get("feature_is_filtered")
    if marked is None or marked.dtype.kind != "b":
        return columns
    filtered = marked.fillna(False).to_numpy(bool) & (abs(sheet.surveyed.sample).sum(axis=0) == 0)
    return np.where(filtered[columns], -1, columns)


def as_it_is(sheet: Sheet, columns: Array, source: Source, steps: Preprocessing) -> Converted:
    """With no search for padding."""
    needed, may_lack = steps.needed(len(columns))
    if np.sum(columns[needed] < 0) > may_lack:
        raise source.lacking(sheet, needed, columns)
    conversion, notes = steps.conversion(sheet, columns)
    sample = conversion(sheet.surveyed.sample)
    X = Rows.of(sheet.X).then(conversion, sample.shape[1])
    present = columns[steps.used] >= 0
    return Converted(sheet.noting(*notes), columns, present, present, X, sample)


def _padding(X: Matrix, calls: Array, means: Array) -> tuple[Array, float]:
    """Which genes are zeros that stand for "not measured", and the share π.

    If a share π of the genes is padding, one that should have been seen λ times and never was is
    padding with the odds π / ((1 − π)·exp(−λ)). A gene may be silent in one type, so π is taken
    from those that are due in most types.
    """
    seen = np.ones(X.shape[0]) @ with_values(X, values_of(X) != 0)
    silent = seen == 0
    if silent.all():
        return ~silent, 0
    levels = np.bincount(calls, minlength=len(means)) @ means / len(calls)
    cells_per_level = seen.sum() / levels[~silent].sum()
    due = cells_per_level * np.minimum(levels, np.quantile(means, 0.25, axis=0)) > _DUE_CELLS
    # One silent gene is no sign, however few are due.
    share = max(np.sum(silent & due) - 1, 0) / max(due.sum(), 1)
    return silent & (share > (1 - share) * np.exp(-cells_per_level * levels)), share
