"""The further views of a model, whose scores are added to those of its leading view."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from imblogit.annotation.conversion import Converted, as_it_is, completed
from imblogit.annotation.mixture.sample import SampleModel
from imblogit.annotation.source import Source
from imblogit.annotation.training_record import LeftOutRecord
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import row_blocks
from imblogit.core.rows import Rows
from imblogit.preprocessing.encoding import Encoding
from imblogit.preprocessing.steps import Preprocessing
from imblogit.preprocessing.transforms import Transform
from imblogit.readers.sheet import Sheet
from imblogit.rebalanced.linear_model import LinearModel


@dataclass(frozen=True)
class GivenView:
    """How one of the user's views is found in new data, and brought to the model's values."""

    name: str
    source: Source
    encoding: Encoding
    preprocessing: Preprocessing

    def converted(self, lead: Sheet) -> Converted:
        sheet = self.source.read_beside(lead, self.name)
        sheet, columns = completed(sheet, self.source, self.encoding, self.preprocessing)
        return as_it_is(sheet, columns, self.source, self.preprocessing)


@dataclass(frozen=True)
class Blended:
    """New rows' `logits`, which are None if a view lacks features, and what to say of them."""

    logits: Array | None
    notes: list[str]
    cautions: list[str]


@dataclass(frozen=True)
class Blend:
    """It has either the user's other `views`, or `transforms` of the leading one.

    The slopes of `linear` are for the leading view's features, and then for each of those in turn.
    If it blends unscaled counts, `log_totals` has each class's median of `log_totals_of`.
    """

    linear: LinearModel
    left_out: LeftOutRecord
    views: list[GivenView]
    transforms: list[Transform]
    log_totals: Array

    def widths(self, lead: int) -> list[int]:
        given = [len(view.preprocessing.used) for view in self.views]
        return [lead, *given, *(transform.width(lead) for transform in self.transforms)]

    def scored(self, new: Converted, used: Array, calls: Array, samples: Array) -> Blended:
        """`new` is the leading view, of whose features the model has `used` these.

        That view alone `calls` the rows these classes, and `samples` numbers their samples.
        """
        if not new.present.all():
            return _lacking(new)
        ends = np.cumsum(self.widths(len(used)))[:-1]
        slopes: Iterator[Array] = iter(np.split(self.linear.slopes, ends, axis=1))
        logits = new.X.products("Predicting", next(slopes)) + self.linear.intercepts
        notes = []
        cautions: list[str] = []
        for view in self.views:
            other = view.converted(new.sheet)
            if not other.present.all():
                return _lacking(other)
            logits += other.X.products("Predicting", next(slopes))
            notes += [note for note in other.sheet.notes if note not in new.sheet.notes]
            cautions += other.sheet.doubts
            cautions += view.preprocessing.own_scaling(other.sheet, other.sample, fits_badly=False)

        given = given_values(new.sheet, new.columns[used])
        factors = self._size_factors(given, calls, samples)
        for transform in self.transforms:
            scoring = partial(_scores, transform, next(slopes))
            logits += given.each_row("Predicting", scoring, factors)[0]
        return Blended(logits, [*dict.fromkeys(notes)], [*dict.fromkeys(cautions)])

    def _size_factors(self, given: Rows, calls: Array, samples: Array) -> Array:
        """By row, what gives its sample's cells the totals of the classes that they are called.

        One factor for a whole sample keeps what its totals say about types, at any depth.
        """
        if not len(self.log_totals):
            return np.ones(len(calls))
        shortfalls = pd.Series(self.log_totals[calls] - log_totals_of(given))
        return np.exp(shortfalls.groupby(samples).transform("median").to_numpy())

    def agrees(self, logits: Array, calls: Array, linear: LinearModel, own: LeftOutRecord) -> bool:
        """Whether a sample's blended `logits` are to be trusted over the scaled counts' `calls`.

        Only the scaled counts, whose model is `linear`, are safe at any depth. In training the
        blend disagreed with them on some rows, and had a lower error than their `own`. Each further
        disagreement may be a mistake, so those must be fewer than the mistakes that it saved.
        """
        disagreements = np.sum(self.linear.decide(logits, "balanced") != calls)
        blended_calls = self.linear.decide(self.left_out.logits, "balanced")
        differed = blended_calls != linear.decide(own.logits, "balanced")
        usual = np.bincount(own.codes, differed) / np.bincount(own.codes)
        saved = np.mean(own.errors[0] - self.left_out.errors[0])
        # An imagined disagreement keeps a few rows, which show nothing, on the safe side.
        return bool((disagreements + 1) / (len(calls) + 1) <= usual[calls].mean() + saved)

    def in_place_of(self, model: SampleModel) -> SampleModel:
        """The leading view still says which rows are unfamiliar."""
        laws = replace(model.laws, linear=self.linear, left_out=self.left_out)
        shift = replace(model.shift, corrections=None)
        handicaps = np.zeros(len(model.handicaps))
        return replace(model, laws=laws, shift=shift, handicaps=handicaps)


def given_values(sheet: Sheet, columns: Array) -> Rows:
    """What transforms are made of: the model's features, with no scaling."""
    return Rows.of(sheet.X)[:, columns]


def log_totals_of(given: Rows) -> Array:
    totals = given.products("Summing", np.ones((1, given.width)))[:, 0]
    return np.log(np.maximum(totals, 1e-30))


def _scores(transform: Transform, slopes: Array, X: Matrix, factors: Array) -> list[Array]:
    """A few rows at a time, since a sparse block may be far larger once it is dense."""
    X = sparse.diags_array(factors) @ X if np.any(factors != 1) else X
    return [np.vstack([transform(X[part]) @ slopes.T for part in row_blocks(X, 1)])]


def _lacking(view: Converted) -> Blended:
    note = f"Since {view.sheet.path} lacks some features, the model's other views were not used."
    return Blended(None, [note], [])
