"""Claims about truncation among three classes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imblogit.claims.judging import Claim, exceeds, matches
from imblogit.selection import where


def joint_logits(table: pd.DataFrame) -> Iterator[Claim]:
    claim = "In each class, more test rows than training rows lie outside the corner (share)"
    counts = np.array(table.attrs["counts"])
    # As with two classes, the rarest is cut most.
    least = np.where(counts == counts.min(), 0.2, 0.02)
    yield exceeds(claim, where(table, quantity="outside the corner"), least=least)
    claim = "Deep in that corner, training rows are as common as test rows (share)"
    yield matches(claim, where(table, quantity="deep in the corner"), 0.03, 0.25)
