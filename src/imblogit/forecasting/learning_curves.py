"""The hardest classes' errors, were there fewer or more rows of each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.forecasting.intervals import interval
from imblogit.forecasting.rebalanced import RebalancedForecast
from imblogit.rebalanced.training_set import MINIMUM_ROWS

# One line of plots in the report has room for this many classes.
_MOST_CLASSES = 4
# Few would collect more rows of a class whose error is under this.
HARD_ERROR = 0.02
# From half the rows to eight times as many.
_FACTORS = 2 ** np.arange(-1, 3.1, 0.5)


@dataclass(frozen=True)
class LearningCurve:
    """By a class's rows `n`, its `error` from `low` to `high`, with the others' rows fixed.

    It has `rows` now. `from_others` is its error with twice the rows in every other class instead.
    """

    name: str
    rows: int
    errors: pd.DataFrame
    from_others: float


def learning_curves(forecast: RebalancedForecast, names: Array) -> list[LearningCurve]:
    hardest = np.argsort(-forecast.left_out, kind="stable")[:_MOST_CLASSES]
    hard = hardest[forecast.left_out[hardest] >= HARD_ERROR]
    return [_learning_curve(forecast, k, str(names[k])) for k in hard]


def _learning_curve(forecast: RebalancedForecast, k: int, name: str) -> LearningCurve:
    rows = forecast.rows
    now = forecast.left_out[k]
    own = np.arange(len(rows)) == k
    sizes = np.unique(np.maximum(np.round(rows[k] * _FACTORS), MINIMUM_ROWS)).astype(int)
    errors = np.array([forecast.error(np.where(own, n, rows), k) for n in sizes])
    errors = np.minimum.accumulate(np.where(sizes < rows[k], np.maximum(errors, now), errors))
    low, high = interval(forecast, errors, np.full(len(sizes), k))
    table = pd.DataFrame({"error": errors, "low": low, "high": high}, pd.Index(sizes, name="n"))
    from_others = forecast.error(np.where(own, rows, 2 * rows), k)
    return LearningCurve(name, int(rows[k]), table, float(from_others))
