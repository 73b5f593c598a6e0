"""How many rows a target balanced error takes, by the forecast from the user's own data."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.options import option
from imblogit.forecasting.intervals import table
from imblogit.forecasting.rebalanced import RebalancedForecast
from imblogit.metrics.errors import balanced_error

# The factors that are tried. Beyond the last, a forecast would no longer change.
_FACTORS = 2 ** np.arange(0, 6.01, 1 / 8)


def plan(forecast: RebalancedForecast, names: Array, target_error: float) -> dict[str, Any]:
    """Two ways to grow, each with its `counts` and their balanced `error`, `low` and `high`.

    A way that has not `reached` the target gives its furthest counts.
    """
    if not 0 < target_error < 1:
        name = option("target_error")
        raise InputError(f"{name} must be strictly between 0 and 1; got {target_error:g}.")
    rows = forecast.rows

    def search(grown: Callable[[float], Array]) -> dict[str, Any]:
        def reached(factor: float) -> bool:
            errors, _ = forecast.errors(np.round(grown(factor)))
            return bool(errors.mean() <= target_error)

        first_reached = bisect_left(_FACTORS, True, key=reached)
        factor = _FACTORS[min(first_reached, len(_FACTORS) - 1)]
        counts = np.round(grown(factor)).astype(int)
        return {
            "reached": reached(factor),
            "added": int(np.sum(counts - rows)),
            **balanced_error(table(forecast, counts)),
            "counts": dict(zip(map(str, names), counts.tolist(), strict=True)),
        }

    return {
        "target_error": target_error,
        "now": balanced_error(table(forecast, rows)),
        "rarest_first": search(lambda factor: np.maximum(rows, factor * rows.min())),
        "in_proportion": search(lambda factor: factor * rows),
    }
