"""How many rows a target balanced error takes, by the forecast from the user's own data.

A pilot's forecast is no surer than its own error, so the answer is a range: from the rows at which
the forecast's interval first reaches the target, to those at which all of it does.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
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
# A pilot is not asked to settle a gap of under two points between the target and the best error.
_FINEST_GAP = 0.02


def plan(forecast: RebalancedForecast, names: Array, target_error: float) -> dict[str, Any]:
    """The error `now`, and two ways to grow."""
    if not 0 < target_error < 1:
        name = option("target_error")
        raise InputError(f"{name} must be strictly between 0 and 1; got {target_error:g}.")
    rows = forecast.rows
    ways = {
        "rarest_first": lambda factor: np.maximum(rows, factor * rows.min()),
        "in_proportion": lambda factor: factor * rows,
    }
    plans = {way: _search(forecast, names, target_error, grown) for way, grown in ways.items()}
    return {"target_error": target_error, "now": balanced_error(table(forecast, rows)), **plans}


def _search(
    forecast: RebalancedForecast, names: Array, target: float, grown: Callable[[float], Array]
) -> dict[str, Any]:
    """The likeliest `counts`, or the furthest if none has `reached` the target, and their error.

    From `fewest` to `most` rows must be added. None stands for no number that is tried.
    """

    def counts(factor: float) -> Array:
        return np.round(grown(factor)).astype(int)

    def added(factor: float | None) -> int | None:
        return None if factor is None else int(np.sum(counts(factor) - forecast.rows))

    @cache
    def error(factor: float) -> dict[str, float]:
        return balanced_error(table(forecast, counts(factor)))

    def first(end: str) -> float | None:
        place = bisect_left(_FACTORS, True, key=lambda factor: error(factor)[end] <= target)
        return _FACTORS[place] if place < len(_FACTORS) else None

    likeliest = first("error")
    factor = _FACTORS[-1] if likeliest is None else likeliest
    fewest = first("low")
    most = first("high")
    can_tell = fewest is None or most is not None
    return {
        "reached": likeliest is not None,
        "added": added(factor),
        **error(factor),
        "counts": dict(zip(map(str, names), counts(factor).tolist(), strict=True)),
        "fewest": added(fewest),
        "most": added(most),
        "pilot": None if can_tell else _pilot(error(_FACTORS[-1]), target, forecast.rows.min()),
    }


def _pilot(best: dict[str, float], target: float, rare_rows: int) -> int:
    """The rare rows at which the best error's interval, which narrows as 1 / √n, would tell."""
    gap = max(abs(best["error"] - target), _FINEST_GAP)
    reach = best["high"] - best["error"] if best["error"] <= target else best["error"] - best["low"]
    return math.ceil(rare_rows * max((reach / gap) ** 2, 2))
