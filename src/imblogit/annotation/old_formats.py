"""Models of earlier formats."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from imblogit.annotation.model import Model
from imblogit.annotation.prediction import Prediction, Settings, decided, prediction_table
from imblogit.annotation.source import Source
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


def migrated(saved: dict[str, Array]) -> dict[str, Array]:
    """From format 3 or later to the present one."""
    if saved["format"] <= 3:
        saved = _from_format_3(saved)
    if saved["format"] <= 4:
        saved = _from_format_4(saved)
    if saved["format"] <= 5:
        saved = saved | {"views": np.empty(0, str)}
    return saved


def _from_format_4(saved: dict[str, Array]) -> dict[str, Array]:
    """It has no categories and no medians. Values that were taken as they came have their means."""
    fills = np.empty(0)
    if not saved["base"]:
        fills = np.full(len(saved["features"]), np.nan)
        means = np.average(saved["class_means"], axis=0, weights=saved["class_counts"])
        fills[saved["used"]] = means
    nothing = np.empty(0, str)
    encoding = {"encoded_columns": nothing, "encoded_levels": nothing, "gap_share": np.array(0.0)}
    return saved | encoding | {"fills": fills}


def _from_format_3(saved: dict[str, Array]) -> dict[str, Array]:
    """It has no thinned cells, and does not know its labels' type."""
    no_moments = np.empty((0, *saved["class_means"].shape))
    return saved | {
        "label_type": np.array("str"),
        "class_detected": np.zeros(saved["class_means"].shape),
        "thinned_means": no_moments,
        "thinned_variances": no_moments,
        "thinned_logits": np.empty((0, *saved["left_out_logits"].shape)),
    }


@dataclass(frozen=True, repr=False)
class EarlyModel(Model):
    """Of format 1 or 2, with one objective and no record of its training.

    It knows which features it `used`, and only whether the training values were `counts`.
    """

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

    def _apply(self, sheet: Sheet, objective: str, settings: Settings) -> Prediction:
        if objective not in self.linear.shifts:
            raise InputError("This model's format has one objective only. Run diagnose again.")
        if settings.sample is not None or settings.prevalence is not None:
            raise InputError("This model's format knows no samples or shares. Run diagnose again.")
        sheet, columns = matched(sheet, self.source.namings)
        # A row's total is over all the features.
        needed = np.arange(len(columns)) if self.normalise else self.used
        if np.any(columns[needed] < 0):
            raise self.source.lacking(sheet, needed, columns)
        sheet = sheet.checked()
        self._check_alike(sheet, columns[needed])

        X = Rows.of(sheet.X).then(self._conversion(sheet, columns), len(self.used))
        (logits,) = X.each_row("Predicting", self._logits)
        predicted = decided(logits, np.arange(len(logits)), self.linear, objective)
        table = prediction_table(sheet, self.classes, predicted, logits)
        table["probability"] = logits[np.arange(len(logits)), predicted]
        note = "This model's format cannot flag unfamiliar rows; a new diagnosis can."
        return Prediction(table, X, sheet.row_noun, [], [*sheet.notes, note], [], False)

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
