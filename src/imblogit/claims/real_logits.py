"""Claims about truncation on real data."""

from collections.abc import Iterator

import pandas as pd

from imblogit.claims.judging import Claim, exceeds, matches
from imblogit.selection import where

# Real features are neither Gaussian nor independent, and the theory says nothing exact of them.
_REAL_DATA_ALLOWANCE = 0.05


def real_logits(table: pd.DataFrame) -> Iterator[Claim]:
    yield exceeds(
        "The minority's test error exceeds the majority's", where(table, quantity="test error")
    )
    if not table.attrs["separable"]:
        yield Claim("Training logits are truncated at the margin: these rows are not separable")
        return
    for name, rows in where(table, part="check").groupby("class"):
        claim = f"Some of the {name}'s test rows lie inside the margin, where no training row does"
        yield exceeds(claim, where(rows, quantity="inside the margin"))
        claim = f"The {name}'s training logits are its test logits truncated (Kolmogorov distance)"
        yield matches(claim, where(rows, quantity="truncation"), _REAL_DATA_ALLOWANCE, 0.5)
    claim = (
        "Weakly penalised logistic regression is close to max-margin (correlation of test logits)"
    )
    yield matches(claim, where(table, quantity="agreement"), 0.01)
