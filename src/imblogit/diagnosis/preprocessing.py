"""Normalisation and feature selection. Neither looks at the labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.sparsefuncs import mean_variance_axis

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.readers.sheet import Sheet

_TOTAL = 10_000
_GENES = 2000


@dataclass(frozen=True)
class Preprocessing:
    """`counts` says whether the training values were counts; `used` indexes the features kept."""

    counts: bool
    normalise: bool
    used: Array

    @classmethod
    def choose(cls, sheet: Sheet, normalise: bool | None, top_features: int | None) -> Self:
        """By default, a gene matrix is normalised if it is raw, and cut to its variable genes."""
        counts, d = are_counts(sheet.X), len(sheet.features)
        everything = cls(
            counts, counts and sheet.holds_genes if normalise is None else normalise, np.arange(d)
        )
        top = _GENES * sheet.holds_genes if top_features is None else top_features
        if not 0 < top < d:
            return everything
        ranking = np.argsort(-variances(everything.apply(sheet)), kind="stable")
        return cls(counts, everything.normalise, np.sort(ranking[:top]))

    def apply(self, sheet: Sheet) -> Matrix:
        X = sheet.X
        if (self.normalise or sheet.holds_genes) and are_counts(X) != self.counts:
            raw, other = (
                ("The model's data", sheet.path)
                if self.counts
                else (sheet.path, "the model's data")
            )
            raise InputError(
                f"{raw} holds raw counts and {other} does not. Choose the matching values "
                "with --matrix."
            )
        if self.normalise:
            if X.min() < 0:
                raise InputError(
                    f"{sheet.path} has negative values, so it cannot be normalised as counts."
                )
            X = normalize(X, norm="l1")
            values = X.data if sparse.issparse(X) else X
            np.log1p(np.multiply(values, _TOTAL, out=values), out=values)
        return X if len(self.used) == X.shape[1] else X[:, self.used]

    def notes(self, features: int) -> list[str]:
        notes = []
        if self.normalise:
            what = "raw counts, so each row" if self.counts else "treated as counts: each row"
            notes.append(
                f"The values are {what} was normalised to a total of {_TOTAL:,} and "
                "log1p-transformed."
            )
        elif self.counts and features >= 200:
            notes.append(
                "The values look like counts and were used as they are; --normalise scales them."
            )
        if len(self.used) < features:
            notes.append(
                f"The {len(self.used):,} most variable of {features:,} features were used; "
                "--top-features 0 uses all."
            )
        return notes


def are_counts(X: Matrix) -> bool:
    values = X.data if sparse.issparse(X) else X
    return bool(values.min(initial=0) >= 0 and np.array_equal(values, np.round(values)))


def variances(X: Matrix) -> Array:
    return mean_variance_axis(X, 0)[1] if sparse.issparse(X) else X.var(axis=0)
