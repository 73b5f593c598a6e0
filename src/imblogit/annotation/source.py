"""Where a model's training data kept things, and so where new data is expected to keep them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from imblogit.annotation.prediction import UNFAMILIAR
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.readers.labelled import read_unlabelled
from imblogit.readers.sheet import Layout, OtherViews, Sheet, View
from imblogit.readers.views import Alignment, views_of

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
    the labels' type: str, int, float or bool. If the user gave several `views`, their names are
    here, with this one's first.
    """

    namings: list[list[str]]
    matrix: str
    id_column: str
    any_counts: bool
    label_type: str = "str"
    views: tuple[str, ...] = ()

    def names(self) -> Collection[str]:
        return dict.fromkeys(name for naming in self.namings for name in naming).keys()

    def layout(self, given: Layout) -> Layout:
        return replace(given, usual_matrix=self.matrix, any_counts=self.any_counts)

    def read(self, data: Any, given: Layout, sample: Any = None) -> Sheet:
        column = sample if isinstance(sample, str) else None
        own, others = self.find_views(data, given, [column] if column else [])
        sheet = self._read(own, column)
        return replace(sheet, others=OtherViews(others, len(sheet.annotations)))

    def find_views(
        self, data: Any, given: Layout, columns: Sequence[str]
    ) -> tuple[View, dict[str, View]]:
        """This view of new data and the model's others, unless this one is given alone by name."""
        found = views_of(data, self.layout(given), columns, usual=self.views)
        names = [given.matrix if name is None else str(name) for name in found]
        views = dict(zip(names, found.values(), strict=True))
        if len(views) == 1 and (not self.views or names[0] == self.views[0]):
            return views[names[0]], {}
        if not self.views:
            raise InputError(f"The model takes one matrix, and the data has {len(views)} views.")
        if views.keys() != set(self.views):
            theirs = f"has {listing(names)}" if any(names) else "is one matrix"
            raise InputError(
                f"The model takes the {len(self.views)} views {listing(self.views)}, "
                f"and the data {theirs}. Give them all as in training, or else give the best one, "
                f"{self.views[0]!r}, under its name."
            )
        return views[self.views[0]], {name: views[name] for name in self.views[1:]}

    def read_beside(self, lead: Sheet, name: str) -> Sheet:
        """This view, of the rows that the leading one has kept."""
        assert lead.others
        sheet = self._read(lead.others.views[name], None)
        if len(sheet.annotations) != lead.others.rows:
            raise InputError(
                f"The views must have the same rows, but {sheet.path} has "
                f"{len(sheet.annotations):,} and {lead.path} has {lead.others.rows:,}."
            )
        sheet = sheet.take(sheet.annotations.index.isin(lead.annotations.index))
        Alignment.of(lead).check(sheet)
        return sheet

    def _read(self, view: View, sample: str | None) -> Sheet:
        return read_unlabelled(view, self.layout(view.layout), self.id_column, self.names(), sample)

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
