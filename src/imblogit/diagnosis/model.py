"""A fitted model, and its use on new data."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError, listing
from imblogit.core.rows import Rows
from imblogit.diagnosis.experience import Experience
from imblogit.diagnosis.familiarity import Lookout
from imblogit.diagnosis.preprocessing import EarlyPreprocessing, Preprocessing
from imblogit.diagnosis.scorer import Scorer
from imblogit.diagnosis.shift import without_shift
from imblogit.diagnosis.words import Words, percent, some, span, visible
from imblogit.estimators.rebalanced import checked_objective
from imblogit.readers.labelled import read_unlabelled
from imblogit.readers.matching import matched
from imblogit.readers.sheet import WIDE, Layout, Sheet
from imblogit.solvers.matrices import row_blocks

# Below this share of the signal, the names more likely fail to match than the genes to exist.
_LEAST_SIGNAL = 0.03
# From fewer cells, a shift would be found no better than to a seventh of a deviation.
_FEWEST_TO_RECENTRE = 50


@dataclass(frozen=True)
class Prediction:
    """`cautions` are the reasons why the stated errors do not apply. X has the model's values."""

    table: pd.DataFrame
    X: Rows
    cautions: list[str]
    notes: list[str]

    def lines(self) -> list[str]:
        first = [f"The stated errors do not apply: {'; '.join(self.cautions)}."]
        return [visible(line) for line in first * bool(self.cautions) + self.notes]


@dataclass(frozen=True, repr=False)
class Model:
    """Get one from `imblogit.diagnose(...).model` or `imblogit.load`.

    `namings` are the features' names and any other ids that they had. `matrix` and `id_column` say
    where the training data kept things. A model of format 1 or 2 has no `experience`.
    """

    classes: Array
    namings: list[list[str]]
    preprocessing: Preprocessing | EarlyPreprocessing
    scorer: Scorer
    objective: str
    experience: Experience | None
    matrix: str
    id_column: str

    def predict(
        self, data: Any, *, objective: str | None = None, recentre: bool = True, **layout: Any
    ) -> pd.DataFrame:
        """`predicted`, `p_CLASS` and `unfamiliar`, for an AnnData, DataFrame, matrix or file.

        If most cells are unfamiliar, as those of another study are, `recentre` takes out the shift
        that they share; a cell's prediction then depends on the others.

        Other keywords are `matrix`, `id_column`, `header` and `transpose`. What was converted or
        missing, and what error to expect, is logged and kept in the table's `attrs["notes"]`.
        """
        found = self.apply(self.read(data, Layout(**layout)), objective, recentre)
        if found.cautions or found.X.shape[1] < len(self.preprocessing.used):
            logging.getLogger("imblogit").warning("\n".join(found.lines()))
        found.table.attrs["notes"] = found.lines()
        if isinstance(data, pd.DataFrame) and not layout and len(data) == len(found.table):
            found.table.index = data.index
        return found.table

    def annotate(self, adata: Any, *, prefix: str = "", **options: Any) -> Any:
        """Write `predict`'s columns into the AnnData, and return it.

        obs gets `predicted`, its `probability` and `unfamiliar`. obsm gets `probabilities`, with a
        column for each category of `predicted`. Each name begins with `prefix`.
        """
        if not hasattr(adata, "obs_names"):
            raise InputError("annotate writes into an AnnData. For other data, use predict.")
        return self.written_into(adata, self.predict(adata, **options), prefix)

    def written_into(self, adata: Any, table: pd.DataFrame, prefix: str = "") -> Any:
        predicted = pd.Categorical(table.predicted, self.classes)
        probabilities = table[[f"p_{name}" for name in self.classes]].to_numpy()
        adata.obs[f"{prefix}predicted"] = predicted
        adata.obs[f"{prefix}probability"] = probabilities[np.arange(len(table)), predicted.codes]
        if "unfamiliar" in table:
            adata.obs[f"{prefix}unfamiliar"] = table.unfamiliar.to_numpy()
        adata.obsm[f"{prefix}probabilities"] = probabilities
        return adata

    def read(self, data: Any, layout: Layout) -> Sheet:
        return read_unlabelled(data, self.layout(layout), self.id_column, self.all_names())

    def layout(self, given: Layout) -> Layout:
        return replace(given, usual_matrix=self.matrix, any_counts=bool(self.preprocessing.base))

    def all_names(self) -> set[str]:
        return {name for naming in self.namings for name in naming}

    def apply(
        self, sheet: Sheet, objective: str | None = None, recentre: bool = True
    ) -> Prediction:
        objective, words = checked_objective(objective or self.objective), Words.of(sheet)
        if objective not in self.scorer.shifts:
            raise InputError("This model's format has one objective only. Run diagnose again.")
        sheet, columns = matched(sheet, self.namings)
        self._check_enough(sheet, columns)
        steps, known, scorer = self.preprocessing, self.experience, self.scorer
        conversion, converted = steps.conversion(sheet, columns)
        notes, rows, sample = [*sheet.notes, *converted], Rows.of(sheet.X), sheet.surveyed.sample
        if known is None or isinstance(steps, EarlyPreprocessing):
            notes.append("This model's format cannot flag unfamiliar rows; a new diagnosis can.")
            rows = rows.then(conversion, len(conversion.wanted))
            logits, _ = rows.each_row("Predicting", partial(_scored, scorer, None))
            return Prediction(self.table(sheet, scorer, logits, objective), rows, [], notes)

        X = conversion(sample)
        if steps.base and (padded := known.padding(X, columns[steps.used] >= 0)).any():
            notes.append(f"{padded.sum():,} genes are 0 throughout, and were taken as missing.")
            # Those that the model does not use are padding too, and no part of any total.
            columns = np.where(sample.sum(axis=0)[columns] == 0, -1, columns)
            self._check_enough(sheet, columns)
            X = (conversion := steps.conversion(sheet, columns)[0])(sample)
        if not (present := columns[steps.used] >= 0).all():
            known, scorer, signal = known.with_only(present, scorer, bool(steps.base))
            if signal < _LEAST_SIGNAL:
                raise self._lacking(sheet, steps.used, columns)
            notes.append(
                f"The data has {present.sum():,} of the model's {len(present):,} {words.feature}s, "
                f"which carry {signal:.0%} of its signal. The others were allowed for."
            )
        likeliest = scorer.likeliest(scorer.logits(X))
        lookout = known.familiarity.lookout(X, likeliest, known.reference, present)
        rows = rows.then(conversion, X.shape[1])
        logits, unfamiliar = rows.each_row("Predicting", partial(_scored, scorer, lookout))
        cautions, remarks = known.judge(logits, unfamiliar, scorer, words)
        shifted = len(logits) >= _FEWEST_TO_RECENTRE and unfamiliar.mean() > 0.5
        if recentre and steps.base and shifted:
            logits = without_shift(known.logits, known.codes, scorer.prevalence, logits)
            remarks.append("The shift that the cells share was taken out; --no-recentre keeps it.")
        error = known.expected(objective)
        notes += remarks
        notes.append(
            f"On {words.row}s like the training data's, expect a balanced error of "
            f"{percent(error['error'])} ({span(error['low'], error['high'])})."
        )
        table = self.table(sheet, scorer, logits, objective)
        table["unfamiliar"] = unfamiliar
        return Prediction(table, rows, steps.own_scaling(sheet, X) + cautions, notes)

    def table(self, sheet: Sheet, scorer: Scorer, logits: Array, objective: str) -> pd.DataFrame:
        """The probabilities are written over the logits."""
        predicted, ids = scorer.decide(logits, objective), pd.Index(sheet.row_names(), name="id")
        for part in row_blocks(logits):
            logits[part] = scorer.probabilities(logits[part])
        table = pd.DataFrame(logits, ids, [f"p_{name}" for name in self.classes], copy=False)
        table.insert(0, "predicted", self.classes[predicted])
        return table

    def __repr__(self) -> str:
        features = len(self.preprocessing.used)
        return f"<imblogit model of {visible(some(self.classes))}, on {features:,} features>"

    def _check_enough(self, sheet: Sheet, columns: Array) -> None:
        steps, needed, allowed = self.preprocessing, self.preprocessing.used, 0
        if isinstance(steps, EarlyPreprocessing):
            needed = np.arange(len(columns)) if steps.base else needed
        elif steps.genes or len(columns) >= WIDE:
            allowed = max(len(needed) - 2, 0)
        if np.sum(columns[needed] < 0) > allowed:
            raise self._lacking(sheet, needed, columns)

    def _lacking(self, sheet: Sheet, needed: Array, columns: Array) -> InputError:
        absent = [self.namings[0][feature] for feature in needed[columns[needed] < 0]]
        theirs = listing((sheet.features or list(sheet.annotations))[:3])
        remedy = " If it names them otherwise, put symbols or ids in a column of var."
        return InputError(
            f"{sheet.path} lacks {len(absent):,} of the model's {len(needed):,} features: "
            f"{listing(absent)}. Its own begin {theirs}.{remedy * sheet.holds_genes}"
        )


def _scored(scorer: Scorer, lookout: Lookout | None, X: Matrix) -> tuple[Array, Array]:
    logits = scorer.logits(X)
    return logits, lookout(X, scorer.likeliest(logits)) if lookout else np.zeros(len(logits), bool)
