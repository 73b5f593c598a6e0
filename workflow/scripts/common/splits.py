"""Compare two kinds of row over repeated splits of one data set.

Splits overlap, so they are not independent runs. The variance of a difference of means is taken
as its variance between the data's rows, each counted once however often it appears, plus its
variance between splits (two-way clustering, without the term that would be subtracted). Where rows
belong to groups, those take the rows' place.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from common.tables import check
from imblogit.core.arrays import Array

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
    # One imagined row that differs keeps the error above 0 where all the rows agree.
    floor = min(first.row.nunique(), second.row.nunique()) ** -2
    se, runs = _standard_error(pd.concat([first, second]), influence, floor)
    return check(quantity, hits[0].mean(), se, hits[1].mean(), runs)


def class_average(
    rows: pd.DataFrame, values: ArrayLike, minority_weight: float, step: float = 1
) -> dict[str, Any]:
    """A weighted average of the two classes' mean values, as `value`, `se` and `runs`.

    As in `shares`, one imagined row of each class differs from the rest, here by `step`.
    """
    values = np.asarray(values, float)
    average = floor = 0.0
    influence = np.zeros(len(rows))
    for y, weight in ((1, minority_weight), (-1, 1 - minority_weight)):
        own = rows.y.to_numpy() == y
        average += weight * values[own].mean()
        influence[own] = weight * (values[own] - values[own].mean()) / own.sum()
        floor += (weight * step / rows.row[own].nunique()) ** 2
    se, runs = _standard_error(rows, influence, floor)
    return {"value": average, "se": se, "runs": runs}


def _standard_error(rows: pd.DataFrame, influence: Array, floor: float) -> tuple[float, float]:
    """That of a sum of the rows' influences, and 1 + Satterthwaite's degrees of freedom."""
    variances, freedoms = [], []
    for cluster in ("group" if "group" in rows else "row", "split"):
        members, names = pd.factorize(rows[cluster])
        if len(names) > 1:
            variances.append(np.sum(np.bincount(members, influence) ** 2) / (1 - 1 / len(names)))
            freedoms.append(len(names) - 1)
    variance = sum(variances) + floor
    freedom = variance**2 / max(np.sum(np.square(variances) / freedoms), 1e-300)
    return np.sqrt(variance), freedom + 1


def distribution_gaps(
    quantity: str, first: pd.DataFrame, second: pd.DataFrame, *more_levels: float
) -> pd.DataFrame:
    """The two distribution functions of `margin`, at the second's deciles."""
    # Rounding must not split a pile of equal values.
    levels = np.unique([*second.margin.quantile(_DECILES) + 1e-6, *more_levels])
    return pd.DataFrame(shares(quantity, first, second, below(level)) for level in levels)


def below(level: float) -> Callable[[pd.DataFrame], pd.Series]:
    return lambda rows: rows.margin < level
