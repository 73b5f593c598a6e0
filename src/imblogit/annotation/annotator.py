"""The steps by which a model treats new rows: match, convert, impute, score, flag and recentre."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from imblogit.annotation import missing, shift
from imblogit.annotation.model import Model, Prediction, prediction_table
from imblogit.annotation.novelty import NoveltyDetector
from imblogit.annotation.training_record import LeftOutRecord, TrainingRecord
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import evenly
from imblogit.core.options import option
from imblogit.core.rows import Rows
from imblogit.core.words import percent, span
from imblogit.preprocessing.scales import Conversion
from imblogit.preprocessing.steps import Preprocessing
from imblogit.readers.matching import matched
from imblogit.readers.sheet import Sheet
from imblogit.rebalanced.linear_model import LinearModel

# Below this share of the signal, the names more likely fail to match than the genes to exist.
_LEAST_SIGNAL = 0.03
# From fewer cells, a shift would be found no better than to a seventh of a deviation.
_FEWEST_TO_RECENTRE = 50
# The stated errors do not apply if this share of the rows is unfamiliar, five times that of chance.
_MANY_UNFAMILIAR = 0.15
# Nor if the scores have drifted by this many deviations, which turns an error of 5% into 13%.
_MOST_DRIFT = 0.5


@dataclass(frozen=True)
class _Converted:
    """New data's way to the model's values, and a `sample` of its rows on that scale.

    `columns` has each training feature's column in the new data, or −1.
    """

    columns: Array
    conversion: Conversion
    sample: Matrix
    notes: list[str]


@dataclass(frozen=True, repr=False)
class Annotator(Model):
    preprocessing: Preprocessing
    record: TrainingRecord

    def _apply(self, sheet: Sheet, objective: str, recentre: bool) -> Prediction:
        sheet, columns = matched(sheet, self.source.namings)
        new = self._converted(sheet, columns)
        present = new.columns[self.preprocessing.used] >= 0
        linear, left_out, imputation_notes = self._on_present_features(sheet, new, present)

        likeliest = linear.likeliest(linear.logits(new.sample))
        detector = self.record.novelty.detector(
            new.sample, likeliest, self.record.reference, present
        )
        X = Rows.of(sheet.X).then(new.conversion, new.sample.shape[1])
        logits, unfamiliar = X.each_row("Predicting", partial(_scored, linear, detector))

        cautions, novelty_notes = _judged(logits, unfamiliar, linear, left_out, sheet.row_noun)
        notes = [*sheet.notes, *new.notes, *imputation_notes, *novelty_notes]
        is_other_study = len(logits) >= _FEWEST_TO_RECENTRE and unfamiliar.mean() > 0.5
        if recentre and self.preprocessing.base and is_other_study:
            logits = shift.without_shift(left_out.logits, left_out.codes, linear.prevalence, logits)
            refusal = option("recentre", False)
            notes.append(f"The shift that the cells share was taken out; {refusal} keeps it.")

        table = prediction_table(sheet, self.classes, linear, logits, objective)
        table["unfamiliar"] = unfamiliar
        error = left_out.balanced_error(objective)
        return Prediction(
            table=table,
            X=X,
            cautions=self.preprocessing.own_scaling(sheet, new.sample) + cautions,
            notes=notes,
            expectation=(
                f"On {sheet.row_noun}s like the training data's, expect a balanced error of "
                f"{percent(error['error'])} ({span(error['low'], error['high'])})."
            ),
            lacks_features=not present.all(),
        )

    def _converted(self, sheet: Sheet, columns: Array) -> _Converted:
        steps = self.preprocessing
        self._check_enough(sheet, columns)
        conversion, notes = steps.conversion(sheet, columns)
        sample = sheet.surveyed.sample
        X = conversion(sample)
        if not steps.base:
            return _Converted(columns, conversion, X, notes)

        padded = missing.padding(X, self.record.reference.only(columns[steps.used] >= 0))
        if padded.any():
            notes.append(f"{padded.sum():,} genes are 0 throughout, and were taken as missing.")
            # Those that the model does not use are padding too, and no part of any total.
            columns = np.where(sample.sum(axis=0)[columns] == 0, -1, columns)
            self._check_enough(sheet, columns)
            conversion, _ = steps.conversion(sheet, columns)
            X = conversion(sample)
        return _Converted(columns, conversion, X, notes)

    def _check_enough(self, sheet: Sheet, columns: Array) -> None:
        needed, may_lack = self.preprocessing.needed(len(columns))
        if np.sum(columns[needed] < 0) > may_lack:
            raise self.source.lacking(sheet, needed, columns)

    def _on_present_features(
        self, sheet: Sheet, new: _Converted, present: Array
    ) -> tuple[LinearModel, LeftOutRecord, list[str]]:
        if present.all():
            return self.linear, self.record.left_out, []
        reduced = missing.reduced(self.linear, self.record, present, bool(self.preprocessing.base))
        if reduced.signal < _LEAST_SIGNAL:
            raise self.source.lacking(sheet, self.preprocessing.used, new.columns)
        note = (
            f"The data has {present.sum():,} of the model's {len(present):,} "
            f"{sheet.feature_noun}s, which carry {reduced.signal:.0%} of its signal. The others "
            "were allowed for."
        )
        return reduced.linear, reduced.left_out, [note]


def _scored(linear: LinearModel, detector: NoveltyDetector, X: Matrix) -> tuple[Array, Array]:
    logits = linear.logits(X)
    return logits, detector(X, linear.likeliest(logits))


def _judged(
    logits: Array, unfamiliar: Array, linear: LinearModel, left_out: LeftOutRecord, row_noun: str
) -> tuple[list[str], list[str]]:
    """Any reasons why the stated errors do not apply to these rows, and other notes."""
    cautions = []
    notes = []
    flagged = f"{unfamiliar.sum():,} of {len(unfamiliar):,} {row_noun}s"
    count = f"{flagged} are unlike any class of the training data"
    if unfamiliar.mean() > _MANY_UNFAMILIAR:
        cautions.append(count)
    elif unfamiliar.any():
        notes.append(f"{count}. They are marked unfamiliar, as up to 3% are by chance.")

    if unfamiliar.mean() < 0.5:
        familiar = np.flatnonzero(~unfamiliar)
        familiar = familiar[evenly(len(familiar), shift.MOST_ROWS)]
        prior = np.log(linear.prevalence)
        weights = (linear.prevalence / np.bincount(left_out.codes))[left_out.codes]
        if shift.drift(left_out.logits + prior, weights, logits[familiar] + prior) > _MOST_DRIFT:
            cautions.append("the scores have shifted from those of the training data")
    return cautions, notes
