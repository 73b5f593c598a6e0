"""Compare two kinds of row over repeated splits of one data set.

Splits overlap, so they are not independent runs. The variance of a difference of means is taken
as its variance between the data's rows, each counted once however often it appears, plus its
variance between splits (two-way clustering, without the term that would be subtracted).
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from common.tables import check

_DECILES = np.linspace(0.1, 0.9, 9)


def shares(
    quantity: str,
    first: pd.DataFrame,
    second: pd.DataFrame,
    event: Callable[[pd.DataFrame], pd.Series],
) -> dict[str, Any]:
    """How often `event` befalls the first rows (`value`) and the second (`limit`)."""
    hits = event(first), event(second)
    influence = np.append(
        *(s * (h - h.mean()) / len(h) for s, h in zip((1, -1), hits, strict=True))
    )
    variances, freedoms = [], []
    for cluster in ("row", "split"):
        members, names = pd.factorize(np.append(first[cluster], second[cluster]))
        if len(names) > 1:
            variances.append(np.sum(np.bincount(members, influence) ** 2) / (1 - 1 / len(names)))
            freedoms.append(len(names) - 1)
    # One imagined row that differs keeps the error above 0 where all the rows agree.
    variance = sum(variances) + min(first.row.nunique(), second.row.nunique()) ** -2
    # Satterthwaite's degrees of freedom.
    freedom = variance**2 / max(np.sum(np.square(variances) / freedoms), 1e-300)
    return check(quantity, hits[0].mean(), np.sqrt(variance), hits[1].mean(), freedom + 1)


def distribution_gaps(
    quantity: str, first: pd.DataFrame, second: pd.DataFrame, *more_levels: float
) -> pd.DataFrame:
    """The two distribution functions of `margin`, at the second's deciles."""
    # Rounding must not split a pile of equal values.
    levels = np.unique([*second.margin.quantile(_DECILES) + 1e-6, *more_levels])
    return pd.DataFrame(shares(quantity, first, second, below(level)) for level in levels)


def below(level: float) -> Callable[[pd.DataFrame], pd.Series]:
    return lambda rows: rows.margin < level
