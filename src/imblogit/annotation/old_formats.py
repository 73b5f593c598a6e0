"""Models of the formats 1 and 2. They have one objective, and no record of their training."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from imblogit.annotation.model import Model, Prediction, Source, prediction_table
from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.matrices import values_of
from imblogit.core.rows import Rows
from imblogit.estimators.linear import rows_by_class
from imblogit.preprocessing.scales import Conversion
from imblogit.preprocessing.steps import TOTAL, mismatch
from imblogit.readers.matching import matched
from imblogit.readers.sheet import Sheet
from imblogit.rebalanced.linear_model import LinearModel


@dataclass(frozen=True, repr=False)
class EarlyModel(Model):
    """It knows which features it `used`, and only whether the training values were `counts`."""

    used: Array
    normalise: bool
    counts: bool

    @classmethod
    def of(cls, saved: dict[str, Array]) -> Self:
        count = len(saved["classes"])
        if saved["format"] == 1:
            # Its probabilities are a plain softmax, whose offsets hold the prevalence.
            floors = np.zeros(count)
            prevalence = np.full(count, 1 / count)
        else:
            floors = saved["probability_floor"]
            prevalence = saved["prevalence"]
        offset = saved["probability_offset"]
        linear = LinearModel(
            slopes=rows_by_class(saved["coef"]),
            intercepts=rows_by_class(saved["intercept"]) + offset,
            floors=floors,
            prevalence=prevalence,
            shifts={"balanced": -offset},
            objective="balanced",
        )
        normalise = bool(saved["normalise"])
        namings = [saved["features"].tolist()]
        return cls(
            classes=saved["classes"].astype(object),
            source=Source(namings, str(saved["matrix"]), str(saved["id_column"]), normalise),
            linear=linear,
            used=saved["used"],
            normalise=normalise,
            counts=bool(saved["counts"]),
        )

    def _apply(self, sheet: Sheet, objective: str, recentre: bool) -> Prediction:
        if objective not in self.linear.shifts:
            raise InputError("This model's format has one objective only. Run diagnose again.")
        sheet, columns = matched(sheet, self.source.namings)
        # A row's total is over all the features.
        needed = np.arange(len(columns)) if self.normalise else self.used
        if np.any(columns[needed] < 0):
            raise self.source.lacking(sheet, needed, columns)
        self._check_alike(sheet, columns[needed])

        X = Rows.of(sheet.X).then(self._conversion(sheet, columns), len(self.used))
        (logits,) = X.each_row("Predicting", self._logits)
        table = prediction_table(sheet, self.classes, self.linear, logits, objective)
        note = "This model's format cannot flag unfamiliar rows; a new diagnosis can."
        return Prediction(table, X, [], [*sheet.notes, note], None, lacks_features=False)

    def _check_alike(self, sheet: Sheet, columns: Array) -> None:
        values = values_of(sheet.surveyed.sample[:, columns])
        counts = bool(np.all((values >= 0) & (values % 1 == 0)))
        if (self.normalise or sheet.holds_genes) and counts != self.counts:
            raise mismatch(sheet, "raw counts", in_model=self.counts)
        if self.normalise and sheet.surveyed.low < 0:
            raise InputError(f"{sheet.path} has negative values, so it cannot be normalised.")

    def _conversion(self, sheet: Sheet, columns: Array) -> Conversion:
        if not self.normalise:
            return Conversion(columns[self.used])
        counted = np.isin(np.arange(sheet.X.shape[1]), columns)
        return Conversion(columns[self.used], new=math.e, total=TOTAL, counted=counted)

    def _logits(self, X: Matrix) -> list[Array]:
        return [self.linear.logits(X)]
