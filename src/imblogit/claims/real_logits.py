"""Claims about truncation on real data."""

from collections.abc import Iterator

import pandas as pd

from imblogit.claims.judging import REAL_DATA_ALLOWANCE, Claim, exceeds, matches
from imblogit.selection import where

# The two classes have similar numbers of support vectors, which are more of the minority.
_LEAST_INSIDE = {"minority": 0.15, "majority": 0.02}


def real_logits(table: pd.DataFrame) -> Iterator[Claim]:
    claim = "The minority's test error exceeds the majority's"
    yield exceeds(claim, where(table, quantity="test error"), least=0.1)
    if not table.attrs["separable"]:
        yield Claim("Training logits are truncated at the margin: these rows are not separable")
        return
    for name, rows in where(table, part="check").groupby("class"):
        claim = f"More of the {name}'s test rows than training rows lie inside the margin (share)"
        yield exceeds(claim, where(rows, quantity="inside the margin"), least=_LEAST_INSIDE[name])
        claim = (
            f"The {name}'s training logits are its test logits truncated (distribution functions)"
        )
        yield matches(claim, where(rows, quantity="truncation"), REAL_DATA_ALLOWANCE, 0.25)
    claim = "Weakly penalised logistic regression is close to max-margin (correlation of logits)"
    yield matches(claim, where(table, quantity="agreement"), 0.01)
