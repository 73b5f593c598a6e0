"""Claims about maximum likelihood."""

from collections.abc import Iterator

import pandas as pd

from imblogit.claims.judging import Claim, matches, near
from imblogit.selection import where


def likelihood(table: pd.DataFrame) -> Iterator[Claim]:
    for name, row in where(table, part="check").groupby("quantity", sort=False):
        known = "scikit-learn's" if name.startswith("logistic") else "the closed form"
        yield matches(f"The numerical optimum of the {name} is {known}", row, 1e-6)


def multiclass_boundaries(table: pd.DataFrame) -> Iterator[Claim]:
    rows = where(table, part="map")
    claim = "The reference-class likelihood gives scikit-learn's softmax probabilities"
    yield near(claim, rows.value, rows.library, allowance=1e-5)
