"""Where a model's training data kept things, and so where new data is expected to keep them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from imblogit.annotation.prediction import UNFAMILIAR
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.readers.labelled import read_unlabelled
from imblogit.readers.sheet import Layout, Sheet

_LABEL_TYPES: dict[str, Callable[[str], Any]] = {
    "str": str,
    "int": int,
    "float": float,
    "bool": lambda name: name.casefold() == "true",
}


@dataclass(frozen=True)
class Source:
    """`namings` are the features' names and any other ids that they had.

    If `any_counts`, the model can convert counts on any usual scale. `label_type` is the name of
    the labels' type: str, int, float or bool.
    """

    namings: list[list[str]]
    matrix: str
    id_column: str
    any_counts: bool
    label_type: str = "str"

    def names(self) -> Collection[str]:
        return dict.fromkeys(name for naming in self.namings for name in naming).keys()

    def layout(self, given: Layout) -> Layout:
        return replace(given, usual_matrix=self.matrix, any_counts=self.any_counts)

    def read(self, data: Any, given: Layout, sample: Any = None) -> Sheet:
        column = sample if isinstance(sample, str) else None
        return read_unlabelled(data, self.layout(given), self.id_column, self.names(), column)

    def with_label_type(self, table: pd.DataFrame) -> pd.DataFrame:
        """Its columns of classes' names are changed in place."""
        for column in table.columns.intersection(["label", "predicted", "class"]):
            if self.label_type != "str":
                table[column] = self.labels(table[column].to_numpy())
        return table

    def labels(self, names: Array) -> Array:
        """Classes' names as the training data's labels had them."""
        codes, distinct = pd.factorize(names)
        convert = _LABEL_TYPES[self.label_type]
        labels = [name if name == UNFAMILIAR else convert(name) for name in distinct]
        return pd.Series(labels).to_numpy()[codes]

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
