"""The further views of a model, whose scores are added to those of its leading view."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from imblogit.annotation.conversion import Converted, as_it_is, completed
from imblogit.annotation.mixture.sample import SampleModel
from imblogit.annotation.source import Source
from imblogit.annotation.training_record import LeftOutRecord
from imblogit.core.arrays import Array, Matrix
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
    """

    linear: LinearModel
    left_out: LeftOutRecord
    views: list[GivenView]
    transforms: list[Transform]

    def widths(self, lead: int) -> list[int]:
        given = [len(view.preprocessing.used) for view in self.views]
        return [lead, *given, *(transform.width(lead) for transform in self.transforms)]

    def scored(self, new: Converted, used: Array) -> Blended:
        """`new` is the leading view, of whose features the model has `used` these."""
        if not new.present.all():
            return _lacking(new)
        ends = np.cumsum(self.widths(len(used)))[:-1]
        slopes: Iterator[Array] = iter(np.split(self.linear.slopes, ends, axis=1))
        logits = _products(new.X, next(slopes)) + self.linear.intercepts
        notes = []
        cautions: list[str] = []
        for view in self.views:
            other = view.converted(new.sheet)
            if not other.present.all():
                return _lacking(other)
            logits += _products(other.X, next(slopes))
            notes += [note for note in other.sheet.notes if note not in new.sheet.notes]
            cautions += other.sheet.doubts
            cautions += view.preprocessing.own_scaling(other.sheet, other.sample, fits_badly=False)
        given = Rows.of(new.sheet.X)[:, new.columns[used]]
        for transform in self.transforms:
            logits += np.vstack(
                list(given.map("Predicting", partial(transform.scores, next(slopes))))
            )
        return Blended(logits, list(dict.fromkeys(notes)), list(dict.fromkeys(cautions)))

    def suits(self, logits: Array, calls: Array, linear: LinearModel, own: LeftOutRecord) -> bool:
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
        return replace(model, laws=laws, level=0.0, shift=shift, handicaps=handicaps)


def _products(X: Rows, slopes: Array) -> Array:
    return X.each_row("Predicting", partial(_times, slopes))[0]


def _times(slopes: Array, X: Matrix) -> list[Array]:
    return [X @ slopes.T]


def _lacking(view: Converted) -> Blended:
    note = f"Since {view.sheet.path} lacks some features, the model's other views were not used."
    return Blended(None, [note], [])
