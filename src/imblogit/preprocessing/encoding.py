"""A table's categories and gaps, as numbers. No label is used."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import listing
from imblogit.core.matrices import evenly
from imblogit.core.rows import Rows
from imblogit.core.words import percent
from imblogit.readers.names import positions
from imblogit.readers.sheet import Sheet, as_text, loose
from imblogit.readers.tables import with_features

# A gap gets a feature of its own if this many rows have it, and this many lack it.
_FEWEST_GAPS = 5
# Gaps that fall at random add only noise, so only this many columns get one: the emptiest.
_MOST_FLAGGED = 20
# A complete column's median serves only new data, and this many rows give it well enough.
_MEDIAN_ROWS = 101
# With a larger share of new levels or of new gaps, the stated errors are in doubt. Chosen by hand.
_MANY_UNKNOWN = 0.1


@dataclass(frozen=True)
class Encoding:
    """The features that were added to a table's numbers, and what fills a gap in any feature.

    An added feature is 1 where its entry of `columns` has its entry of `levels`. The level "" is a
    gap. `fills` has a value for each feature, with the added ones last; it is empty if a query's
    own medians should serve. `gap_share` of the training values were missing.
    """

    columns: Array
    levels: Array
    fills: Array
    gap_share: float

    @classmethod
    def fit(cls, sheet: Sheet, categories: list[str]) -> tuple[Self, Sheet]:
        """Also the sheet with all its features, filled and checked."""
        gaps = _gaps(sheet.X)
        flagged = np.empty(0, int) if gaps is None or sheet.holds_genes else _worth_flagging(gaps)
        pairs = [(sheet.features[column], "") for column in flagged]
        for name in categories:
            pairs += [(name, level) for level in _levels(sheet.text(name))]
        columns, levels = np.array(pairs, str).reshape(-1, 2).T
        notes = [f"Used as categories: {listing(categories)}."] if categories else []
        if len(flagged):
            names = listing(columns[: len(flagged)])
            notes.append(f"Whether a value is missing was used as a feature, for {names}.")

        encoding = cls(columns, levels, np.empty(0), 0.0 if gaps is None else float(gaps.mean()))
        added = [] if gaps is None else [gaps[:, flagged]]
        added += [encoding._one_hot(name, sheet.text(name)) for name in categories]
        if pairs:
            X = np.hstack([_loaded(sheet.X), *added], dtype=float)
            sheet = replace(sheet, X=X, features=sheet.features + encoding.names)
        sheet = sheet.noting(*notes)
        if sheet.holds_genes or not _is_dense(sheet.X):
            return encoding, filled(sheet, None).checked()
        fills = _medians(_loaded(sheet.X))
        fills[len(fills) - len(pairs) :] = [column.mean() for each in added for column in each.T]
        return replace(encoding, fills=fills), filled(sheet, fills).checked()

    @property
    def names(self) -> list[str]:
        """Of the added features."""
        pairs = zip(self.columns, self.levels, strict=True)
        return [f"{column} is {level or 'missing'}" for column, level in pairs]

    @property
    def category_features(self) -> int:
        """How many of the last features are of categories, and not of gaps in numbers."""
        return int(np.isin(self.columns, self.columns[self.levels != ""]).sum())

    def expanded(self, sheet: Sheet) -> Sheet:
        """New data, with the added features among its columns."""
        if not len(self.columns):
            return sheet
        doubts = []
        own_names = list(sheet.annotations) if sheet.X is None else sheet.features
        names = pd.unique(self.columns).tolist()
        shares = self.fills[-len(self.columns) :]
        added = np.tile(shares, (len(sheet.annotations), 1))
        notes = []
        for name, place in zip(names, positions(names, own_names), strict=True):
            own = self.columns == name
            if place < 0:
                notes.append(f"The column {name!r} is absent, and was taken as its average.")
                doubts.append(f"it lacks {name!r}")
                continue
            values = _column(sheet, place, is_number=not any(self.levels[own]))
            encoded = self._one_hot(name, values)
            is_known = encoded.any(axis=1) | (not any(self.levels[own]))
            added[np.ix_(is_known, own)] = encoded[is_known]
            if not is_known.all():
                new = listing(pd.unique(values[~is_known]))
                notes.append(f"{name!r} has new values, which were taken as its average: {new}.")
            if np.mean(~is_known) > _MANY_UNKNOWN:
                doubts.append(f"many values of {name!r} are new")
        sheet = replace(sheet.noting(*notes), doubts=(*sheet.doubts, *doubts))
        if sheet.X is None:
            table = pd.DataFrame(added, sheet.annotations.index, self.names)
            return replace(sheet, annotations=pd.concat([sheet.annotations, table], axis=1))
        X = np.hstack([_loaded(sheet.X), added])
        return replace(sheet, X=X, features=sheet.features + self.names, var=None)

    def _one_hot(self, name: str, values: Array) -> Array:
        """A level may be in any letter case, unless two differ only in that."""
        levels = self.levels[self.columns == name].astype(object)
        if len(set(map(loose, levels))) == len(levels):
            spelling = {loose(level): level for level in levels}
            values = pd.Series(values).map(lambda value: spelling.get(loose(value), value))
        encoder = OneHotEncoder(categories=[levels], handle_unknown="ignore", sparse_output=False)
        return encoder.fit_transform(np.asarray(values, object)[:, None])


def filled(sheet: Sheet, fills: Array | None, usual_gaps: float = 1) -> Sheet:
    """With the gaps of X filled by these values for its features. NaN or None asks for medians.

    `usual_gaps` is the share of values that were missing in training.
    """
    gaps = _gaps(sheet.X)
    if gaps is None:
        return sheet
    X = np.array(_loaded(sheet.X), float)
    columns = np.flatnonzero(gaps.any(axis=0))
    values = np.full(len(columns), np.nan) if fills is None else fills[columns]
    unknown = np.isnan(values)
    if unknown.any():
        values[unknown] = _medians(X[:, columns[unknown]])
    X[:, columns] = np.where(gaps[:, columns], values, X[:, columns])

    counts = gaps.sum(axis=0)
    emptiest = [sheet.features[c] for c in columns[np.argsort(-counts[columns], kind="stable")]]
    note = (
        f"Missing values, {counts.sum():,} or {percent(gaps.mean())} of all, were filled with "
        f"their columns' medians, most of them in {listing(emptiest)}."
    )
    doubts = sheet.doubts
    if gaps.mean() > usual_gaps + _MANY_UNKNOWN:
        doubts = (*doubts, "far more values are missing than in training")
    return replace(sheet, X=X, survey=None, doubts=doubts).noting(note)


def _medians(X: Array) -> Array:
    """By column. An infinite value is left for the check to name."""
    medians = np.median(X[evenly(len(X), _MEDIAN_ROWS)], axis=0).astype(float)
    gappy = np.flatnonzero(np.isnan(X.min(axis=0)))
    if len(gappy):
        finite = np.where(np.isinf(X[:, gappy]), np.nan, X[:, gappy])
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        medians[gappy] = imputer.fit(finite).statistics_
    return medians


def _source(X: Matrix) -> Matrix:
    return X.source if isinstance(X, Rows) else X


def _is_dense(X: Matrix) -> bool:
    """Whether it is a dense matrix of numbers in memory."""
    return isinstance(_source(X), np.ndarray) and X.dtype.kind in "biuf" and min(X.shape) > 0


def _gaps(X: Matrix) -> Array | None:
    """Where a dense matrix in memory has NaN, if it has any."""
    if not _is_dense(X) or not np.isnan(_source(X).min()):
        return None
    gaps = np.isnan(_loaded(X))
    return gaps if gaps.any() else None


def _worth_flagging(gaps: Array) -> Array:
    """Columns that are empty in the same rows need only one flag."""
    counts = gaps.sum(axis=0)
    columns = np.flatnonzero(np.minimum(counts, len(gaps) - counts) >= _FEWEST_GAPS)
    _, first = np.unique(np.packbits(gaps[:, columns], axis=0), axis=1, return_index=True)
    columns = columns[np.sort(first)]
    return np.sort(columns[np.argsort(-counts[columns], kind="stable")[:_MOST_FLAGGED]])


def _levels(values: Array) -> list[str]:
    """Spellings that differ only in letter case are one level."""
    return sorted(pd.Series(pd.unique(values)).groupby(list(map(loose, pd.unique(values)))).first())


def _column(sheet: Sheet, place: int, is_number: bool) -> Array:
    """As text, in which a gap is empty."""
    if sheet.X is not None:
        return as_text(Rows.of(sheet.X)[:, np.array([place])].load().ravel())
    if is_number:
        return as_text(with_features(sheet, [sheet.annotations.columns[place]]).X.ravel())
    return as_text(sheet.annotations.iloc[:, place])


def _loaded(X: Matrix) -> Array:
    return X.load() if isinstance(X, Rows) else X
