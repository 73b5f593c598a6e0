"""Claims about truncation among three classes."""

from collections.abc import Iterator

import pandas as pd

from imblogit.claims.judging import Claim, exceeds, matches
from imblogit.selection import where


def joint_logits(table: pd.DataFrame) -> Iterator[Claim]:
    claim = "Each class has test rows beyond the corner that holds all its training rows (share)"
    yield exceeds(claim, where(table, quantity="inside the corner"))
    claim = "Clear of that corner, training rows are as common as test rows (share)"
    yield matches(claim, where(table, quantity="clear of the corner"), 0.03, 0.25)
