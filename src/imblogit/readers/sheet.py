"""What every reader returns."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError, unknown
from imblogit.core.options import option
from imblogit.core.rows import Rows
from imblogit.core.tensors import from_tensor
from imblogit.readers.survey import Survey

# "Na" is sodium.
MISSING = {"", "NA", "NaN", "nan", "NAN", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "Null"}
# With this many features a table is taken for a measured panel, in which a name may repeat or be
# absent. In a narrower one, either is more likely a slip.
WIDE = 200
# Targeted panels have up to about a thousand genes, and some controls.
_LARGEST_PANEL = 1200


@dataclass(frozen=True)
class Layout:
    """What the user says about a file. None leaves it to the reader, which refuses if in doubt."""

    matrix: str | None = None
    id_column: str | None = None
    header: bool | None = None
    transpose: bool = False
    # For new data without a `matrix`: the training data's. Failing that, `any_counts` will do,
    # which are in X or, if that is scaled, in raw.
    usual_matrix: str = ""
    any_counts: bool = False
    # Several views, which `readers.views` turns into a `matrix` for each.
    matrices: tuple[str, ...] = ()

    @classmethod
    def of(cls, matrix: str | Iterable[str] | None = None, **others: Any) -> Self:
        """From the user's keywords, where `matrix` is one name or several."""
        names = (matrix,) if isinstance(matrix, str) else tuple(matrix or ())
        if len(names) > 1:
            return cls(matrices=names, **others)
        return cls(names[0] if names else None, **others)


@dataclass(frozen=True)
class View:
    """Where one view of the rows is: in `data` or in one `layer` of it. Messages use any `name`."""

    data: Any
    layout: Layout
    layer: int | None = None
    name: str = ""


@dataclass(frozen=True)
class OtherViews:
    """They have not been read. Each must have so many `rows`."""

    views: Mapping[str, View]
    rows: int


@dataclass(frozen=True)
class Sheet:
    """Rows of features, with whatever else the file says about each row and each feature.

    A table's columns all start among the `annotations`, with X None; `readers.tables` sorts them.
    The index of `annotations` numbers the rows from 1. `ids` is None if the file has none.
    `var` is AnnData's, for a matrix of genes; `matrices` are those that the source holds.
    `stated_base` is that of a logarithm that the file says was taken, or 0. A sheet `from_text`
    has no types of its own. `doubts` are reasons why a model's stated errors may not hold for it.
    New data for a model of several views has the `others` of those.
    """

    path: Path | str
    annotations: pd.DataFrame
    ids: Array | None = None
    X: Matrix = None
    features: list[str] = field(default_factory=list)
    var: pd.DataFrame | None = None
    matrices: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    survey: Survey | None = None
    stated_base: float = 0
    from_text: bool = False
    doubts: tuple[str, ...] = ()
    others: OtherViews | None = None

    @property
    def holds_genes(self) -> bool:
        return self.var is not None

    @property
    def is_panel(self) -> bool:
        """Its genes are too few for their total to measure only a cell's depth."""
        return self.holds_genes and len(self.features) <= _LARGEST_PANEL

    @property
    def row_noun(self) -> str:
        return "cell" if self.matrices else "row"

    @property
    def feature_noun(self) -> str:
        return "gene" if self.holds_genes else "feature"

    @property
    def surveyed(self) -> Survey:
        assert self.survey, "the sheet has not been checked"
        return self.survey

    def row_names(self) -> Array:
        return as_ids(self.annotations.index) if self.ids is None else self.ids

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def only(self, columns: Array) -> Self:
        """With the features at these positions."""
        var = None if self.var is None else self.var.iloc[columns]
        X = Rows.of(self.X)[:, columns]
        features = [self.features[c] for c in columns]
        return replace(self, X=X, features=features, var=var, survey=None)

    def take(self, rows: Array) -> Self:
        if rows.all():
            return self
        return replace(
            self,
            annotations=self.annotations[rows],
            ids=None if self.ids is None else self.ids[rows],
            X=None if self.X is None else _taken(self.X, rows),
            survey=None,
        )

    def column_name(self, name: str) -> str:
        """The annotation called `name`, in any letter case if that is unambiguous."""
        columns = list(self.annotations)
        matches = [c for c in columns if c == name] or [
            c for c in columns if loose(c) == loose(name)
        ]
        if len(matches) > 1:
            raise InputError(f"{self.path} has {len(matches)} columns called {name!r}.")
        if not matches:
            raise InputError(f"{self.path}: {unknown('column', name, columns)}")
        return matches[0]

    def text(self, name: str) -> Array:
        return as_text(self.annotations[self.column_name(name)])

    def by_row(self, given: Any, keyword: str) -> pd.Series:
        """The column that the option `keyword` names, or the values that it lists."""
        if isinstance(given, str):
            return self.annotations[self.column_name(given)]
        values = np.asarray(from_tensor(given), object)
        if values.shape != (len(self.annotations),):
            raise InputError(
                f"{option(keyword)} must name a column, or have an entry for each of the "
                f"{len(self.annotations):,} rows; it has the shape {values.shape}."
            )
        return pd.Series(values, name=keyword)

    def type_of(self, name: str) -> str:
        """Of the column's values: "str", "int", "float" or "bool"."""
        names = pd.Series(pd.unique(self.text(name)))
        names = names[names != ""]
        values = self.annotations[self.column_name(name)].dropna().unique()
        if not self.from_text and any(isinstance(value, str | bytes) for value in values):
            return "str"
        if names.str.casefold().isin(["true", "false"]).all() and len(names) <= 2:
            return "bool" if names.str.casefold().is_unique else "str"
        # A number that is written in another way, such as 007, is a name.
        for kind in (int, float):
            with suppress(ValueError):
                if all(str(kind(name)) == name for name in names):
                    return kind.__name__
        return "str"

    def place(self, row: int, column: str) -> str:
        name = "" if self.ids is None else f" ({str(self.ids[row])!r})"
        return f"{self.path}, data row {self.annotations.index[row]}{name}, column {column!r}"

    def checked(self) -> Self:
        """With its `survey`, once X is known to be finite. Unless X is small it is `Rows`."""
        if not self.features or not len(self.annotations):
            raise InputError(
                f"{self.path} has no {'rows' if self.features else 'numeric features'}."
            )
        if self.X.dtype.kind not in "biuf":
            raise InputError(f"{self.path} holds values of type {self.X.dtype}, not real numbers.")
        if self.survey:
            return self
        rows = Rows.of(self.X)
        survey = Survey.of(rows)
        if survey.first:
            row, column, value = survey.first
            raise InputError(
                f"{self.place(row, self.features[column])} is "
                f"{'empty or NaN' if np.isnan(value) else 'infinite'}. Cells that are not finite "
                f"numbers: {survey.faults:,}."
            )
        return replace(
            self, X=survey.sample if survey.sample.shape == rows.shape else rows, survey=survey
        )


def _taken(X: Matrix, rows: Array) -> Matrix:
    """Numbers are not copied; anything else is about to be refused."""
    return (Rows.of(X) if X.dtype.kind in "biuf" and X.shape[1] else X)[rows]


def numbered(annotations: pd.DataFrame) -> pd.DataFrame:
    names = [str(name).strip() for name in annotations.columns]
    return annotations.set_axis(pd.RangeIndex(1, len(annotations) + 1)).set_axis(names, axis=1)


def positional(count: int) -> list[str]:
    """Names for features that have none."""
    return [str(position) for position in range(count)]


def distinct(names: Iterable[str]) -> list[str]:
    """A repeated name gets -1, -2 and so on, as from AnnData's `var_names_make_unique`."""
    column = pd.Series(list(names), dtype=object)
    repeats = column.groupby(column).cumcount()
    return column.where(repeats == 0, column + "-" + repeats.astype(str)).tolist()


def as_ids(values: Any) -> Array:
    """As Python's strings: NumPy's own would all be as wide as the longest."""
    values = np.asarray(values, object)
    ids = np.array([str(value).strip() for value in values], object)
    ids[pd.isna(values)] = ""
    return ids


def tidy(name: str) -> str:
    """Names that look the same are the same, whatever their spaces and accents are made of."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def loose(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def as_in_r(name: str) -> str:
    """`loose`, and blind to what R's make.names does: dots for signs, and an X before a digit."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]", ".", loose(name)))


def as_text(values: Any) -> Array:
    """Labels as strings, with "" where one is missing. 1.0 and 1 are the same label."""
    codes, levels = pd.factorize(pd.Series(values))
    names = [v.decode() if isinstance(v, bytes) else str(v) for v in levels]
    names = ["" if tidy(name) in MISSING else tidy(name) for name in names]
    if all(name.removesuffix(".0").lstrip("-").isdigit() for name in names if name):
        names = [name.removesuffix(".0") for name in names]
    return np.array([*names, ""], object)[codes]


def with_text_keys(mapping: Any) -> Any:
    """Its keys as `as_text` spells labels. What is no mapping is left for its user to refuse."""
    if not hasattr(mapping, "keys"):
        return mapping
    return {as_text([key])[0]: value for key, value in dict(mapping).items()}
