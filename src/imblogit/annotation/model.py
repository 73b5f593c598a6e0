"""A fitted model, as its user sees it."""

import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.matrices import row_blocks
from imblogit.core.rows import Rows
from imblogit.core.words import some, visible
from imblogit.readers.labelled import read_unlabelled
from imblogit.readers.sheet import Layout, Sheet
from imblogit.rebalanced.decisions import checked_objective
from imblogit.rebalanced.linear_model import LinearModel


@dataclass(frozen=True)
class Prediction:
    """X has the model's values. `cautions` are the reasons why the stated errors do not apply.

    `notes` say what was done to the data, and `expectation` what error to expect, if that is known.
    """

    table: pd.DataFrame
    X: Rows
    cautions: list[str]
    notes: list[str]
    expectation: str | None
    lacks_features: bool

    def lines(self) -> list[str]:
        lines = []
        if self.cautions:
            lines.append(f"The stated errors do not apply: {'; '.join(self.cautions)}.")
        lines += self.notes
        if self.expectation:
            lines.append(self.expectation)
        return [visible(line) for line in lines]


@dataclass(frozen=True)
class Source:
    """How the training data was kept, which is where new data is expected to keep things too.

    `namings` are the features' names and any other ids that they had. If `any_counts`, the model
    can convert counts on any usual scale.
    """

    namings: list[list[str]]
    matrix: str
    id_column: str
    any_counts: bool

    def names(self) -> set[str]:
        return {name for naming in self.namings for name in naming}

    def layout(self, given: Layout) -> Layout:
        return replace(given, usual_matrix=self.matrix, any_counts=self.any_counts)

    def read(self, data: Any, given: Layout) -> Sheet:
        return read_unlabelled(data, self.layout(given), self.id_column, self.names())

    def lacking(self, sheet: Sheet, needed: Array, columns: Array) -> InputError:
        """`columns` has each feature's column in the sheet, or −1."""
        absent = [self.namings[0][feature] for feature in needed[columns[needed] < 0]]
        theirs = listing((sheet.features or list(sheet.annotations))[:3])
        message = (
            f"{sheet.path} lacks {len(absent):,} of the model's {len(needed):,} features: "
            f"{listing(absent)}. Its own begin {theirs}."
        )
        if sheet.holds_genes:
            message += " If it names them otherwise, put symbols or ids in a column of var."
        return InputError(message)


@dataclass(frozen=True, repr=False)
class Model(ABC):
    """A classifier with its preprocessing, ready for new data.

    Get one from `imblogit.diagnose(...).model` or from `imblogit.load`.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
        The classes' names, in the order of the probabilities.
    """

    classes: Array
    source: Source
    linear: LinearModel

    def predict(
        self, data: Any, *, objective: str | None = None, recentre: bool = True, **layout: Any
    ) -> pd.DataFrame:
        """Give each row's class and probabilities, and say whether it is unlike every class.

        Parameters
        ----------
        data : AnnData, DataFrame, matrix or path
            The new rows. Features are matched by name, and counts are brought to the model's scale.
        objective : {"balanced", "f1", "accuracy"}, optional
            What the decisions serve, if not the model's own objective.
        recentre : bool, default True
            If most cells are unfamiliar, as those of another study are, take out the shift that
            they share. A cell's prediction then depends on the others.
        **layout
            `matrix`, `id_column`, `header` and `transpose`, as for `imblogit.diagnose`.

        Returns
        -------
        DataFrame
            By row: the `predicted` class, a column `p_CLASS` for each class, and `unfamiliar`. Its
            `attrs["notes"]` say what was converted or missing, and what error to expect.
        """
        prediction = self.apply(self.source.read(data, Layout(**layout)), objective, recentre)
        if prediction.cautions or prediction.lacks_features:
            logging.getLogger("imblogit").warning("\n".join(prediction.lines()))
        table = prediction.table
        table.attrs["notes"] = prediction.lines()
        if isinstance(data, pd.DataFrame) and not layout and len(data) == len(table):
            table.index = data.index
        return table

    def annotate(self, adata: Any, *, prefix: str = "", **options: Any) -> Any:
        """Write the predictions into an AnnData.

        Parameters
        ----------
        adata : AnnData
            The cells. Its obs gets `predicted`, that class's `probability`, and `unfamiliar`. Its
            obsm gets `probabilities`, with a column for each category of `predicted`.
        prefix : str, default ""
            What each of those names begins with.
        **options
            The keywords of `predict`.

        Returns
        -------
        AnnData
            The same object.
        """
        if not hasattr(adata, "obs_names"):
            raise InputError("annotate writes into an AnnData. For other data, use predict.")
        write_annotations(adata, self.predict(adata, **options), self.classes, prefix)
        return adata

    def apply(
        self, sheet: Sheet, objective: str | None = None, recentre: bool = True
    ) -> Prediction:
        """Predict rows that have been read already.

        Parameters
        ----------
        sheet : Sheet
            The rows, from one of `imblogit.readers`.
        objective : {"balanced", "f1", "accuracy"}, optional
            As for `predict`.
        recentre : bool, default True
            As for `predict`.

        Returns
        -------
        Prediction
            The table of `predict`, with its notes kept apart by kind.
        """
        return self._apply(sheet, checked_objective(objective or self.linear.objective), recentre)

    @abstractmethod
    def _apply(self, sheet: Sheet, objective: str, recentre: bool) -> Prediction: ...

    def __repr__(self) -> str:
        features = self.linear.slopes.shape[1]
        return f"<imblogit model of {visible(some(self.classes))}, on {features:,} features>"


def prediction_table(
    sheet: Sheet, classes: Array, linear: LinearModel, logits: Array, objective: str
) -> pd.DataFrame:
    """The probabilities are written over the logits, which may be the largest array in memory."""
    predicted = linear.decide(logits, objective)
    for part in row_blocks(logits):
        logits[part] = linear.probabilities(logits[part])
    ids = pd.Index(sheet.row_names(), name="id")
    table = pd.DataFrame(logits, ids, [f"p_{name}" for name in classes], copy=False)
    table.insert(0, "predicted", classes[predicted])
    return table


def write_annotations(adata: Any, table: pd.DataFrame, classes: Array, prefix: str = "") -> None:
    predicted = pd.Categorical(table.predicted, classes)
    probabilities = table[[f"p_{name}" for name in classes]].to_numpy()
    adata.obs[f"{prefix}predicted"] = predicted
    adata.obs[f"{prefix}probability"] = probabilities[np.arange(len(table)), predicted.codes]
    if "unfamiliar" in table:
        adata.obs[f"{prefix}unfamiliar"] = table.unfamiliar.to_numpy()
    adata.obsm[f"{prefix}probabilities"] = probabilities
