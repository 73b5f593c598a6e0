"""What every reader returns."""

import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError, listing, unknown

MISSING = {"", "na", "nan", "n/a", "#n/a", "<na>", "null"}


@dataclass(frozen=True)
class Sheet:
    """Rows of features, with whatever else the file says about each row.

    A table's columns all start among the `annotations`, with X None; `readers.tables` sorts them.
    The index of `annotations` numbers the rows from 1. `ids` is None if the file has none.
    """

    path: Path
    annotations: pd.DataFrame
    ids: Array | None = None
    X: Matrix = None
    features: list[str] = field(default_factory=list)
    holds_genes: bool = False

    def row_names(self) -> Array:
        return self.annotations.index.to_numpy(str) if self.ids is None else self.ids

    def take(self, rows: Array) -> Self:
        if rows.all():
            return self
        return replace(
            self,
            annotations=self.annotations[rows],
            ids=None if self.ids is None else self.ids[rows],
            X=None if self.X is None else self.X[rows],
        )

    def column_name(self, name: str) -> str:
        """The annotation called `name`, in any letter case if that is unambiguous."""
        columns = list(self.annotations)
        found = [c for c in columns if c == name] or [c for c in columns if loose(c) == loose(name)]
        if len(found) > 1:
            raise InputError(f"{self.path} has {len(found)} columns called {name!r}.")
        if not found:
            raise InputError(f"{self.path}: {unknown('column', name, columns)}")
        return found[0]

    def text(self, name: str) -> Array:
        return as_text(self.annotations[self.column_name(name)])

    def place(self, row: int, column: str) -> str:
        name = "" if self.ids is None else f" ({str(self.ids[row])!r})"
        return f"{self.path}, data row {self.annotations.index[row]}{name}, column {column!r}"

    def checked(self) -> Self:
        """With X in double precision, once it is known to be finite and its features distinct."""
        if not self.features or not len(self.annotations):
            raise InputError(
                f"{self.path} has no {'rows' if self.features else 'numeric features'}."
            )
        refuse_duplicates(self.path, self.features)
        if self.X.dtype.kind not in "biuf":
            raise InputError(f"{self.path} holds values of type {self.X.dtype}, not real numbers.")
        X = self.X.astype(np.float64, copy=False)
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            X.sum_duplicates()
        if bad := np.sum(~np.isfinite(X.data if sparse.issparse(X) else X)):
            entries = sparse.coo_array(X)
            first = np.argmin(np.isfinite(entries.data))
            where = self.place(entries.row[first], self.features[entries.col[first]])
            value = "empty or NaN" if np.isnan(entries.data[first]) else "infinite"
            raise InputError(f"{where} is {value}. Cells that are not finite numbers: {bad:,}.")
        return replace(self, X=X)


def numbered(annotations: pd.DataFrame) -> pd.DataFrame:
    names = [str(name).strip() for name in annotations.columns]
    return annotations.set_axis(pd.RangeIndex(1, len(annotations) + 1)).set_axis(names, axis=1)


def positional(count: int) -> list[str]:
    """Names for features that have none."""
    return [str(position) for position in range(count)]


def refuse_duplicates(path: Path, names: list[str]) -> None:
    index = pd.Index(names)
    if len(repeated := index[index.duplicated()].unique()):
        raise InputError(
            f"{path}: {len(repeated):,} feature names are duplicated: {listing(repeated)}."
        )


def tidy(name: str) -> str:
    """Names that look the same are the same, whatever their spaces and accents are made of."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def loose(name: str) -> str:
    return tidy(name).casefold()


def as_text(values: Any) -> Array:
    """Labels as strings, with "" where one is missing. 1.0 and 1 are the same label."""
    codes, distinct = pd.factorize(pd.Series(values))
    names = [v.decode() if isinstance(v, bytes) else str(v) for v in distinct]
    names = ["" if loose(name) in MISSING else tidy(name) for name in names]
    if all(name.removesuffix(".0").lstrip("-").isdigit() for name in names if name):
        names = [name.removesuffix(".0") for name in names]
    return np.array([*names, ""])[codes]
