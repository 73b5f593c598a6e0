"""Whether more rows, or rows from more groups, would help."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.diagnosis.words import percent, span
from imblogit.estimators.forecasting.blends import BlendForecast
from imblogit.estimators.forecasting.intervals import interval

# The hardest few classes are told of, if their error is at least this.
_MOST_CLASSES, _HARD = 4, 0.02
_FACTORS = 2 ** np.arange(-1, 3.1, 0.5)
# A gain is named if it is this large, and this share of the error.
_NOTABLE, _NOTABLE_SHARE = 0.005, 0.05


@dataclass(frozen=True)
class Outlook:
    """A class's `curve`: by its rows `n`, the `error` from `low` to `high`, the others' rows fixed.

    `from_others` is its error with twice the rows in every other class instead.
    """

    name: str
    rows: int
    curve: pd.DataFrame
    from_others: float

    @classmethod
    def of(cls, forecast: BlendForecast, k: int, name: str) -> Self:
        rows, own = forecast.rows, np.arange(len(forecast.rows)) == k
        sizes = np.unique(np.maximum(np.round(rows[k] * _FACTORS), 3)).astype(int)
        errors = np.array([forecast.error(np.where(own, n, rows), k) for n in sizes])
        low, high = interval(forecast, errors, np.full(len(sizes), k))
        curve = pd.DataFrame({"error": errors, "low": low, "high": high}, pd.Index(sizes, name="n"))
        return cls(name, int(rows[k]), curve, float(forecast.error(rows * (2 - own), k)))

    def sentence(self, row: str) -> str:
        now, twice, four = (self.curve.loc[factor * self.rows] for factor in (1, 2, 4))
        if now.error - min(four.error, self.from_others) < max(
            _NOTABLE, _NOTABLE_SHARE * now.error
        ):
            advice = f"more {row}s are unlikely to help"
        elif abs(self.from_others - twice.error) < _NOTABLE:
            advice = "either helps about as much"
        elif twice.error < self.from_others:
            advice = f"its own {row}s help more"
        else:
            advice = f"the other {row}s help more"
        return (
            f"{self.name} has {self.rows:,} {row}s and an error of {percent(now.error)}. Expect "
            f"{percent(twice.error)} with twice as many, and {percent(four.error)} "
            f"({span(four.low, four.high)}) with four times. Twice all the other {row}s would give "
            f"{percent(self.from_others)}, so {advice}."
        )

    def plain(self, row: str) -> dict[str, Any]:
        others = {
            "rows": self.rows,
            "from_others": self.from_others,
            "sentence": self.sentence(row),
        }
        return self.curve.reset_index().to_dict("list") | others


def outlooks(forecast: BlendForecast, names: Array) -> list[Outlook]:
    hardest = np.argsort(-forecast.left_out, kind="stable")[:_MOST_CLASSES]
    hard = hardest[forecast.left_out[hardest] >= _HARD]
    return [Outlook.of(forecast, k, str(names[k])) for k in hard]


def about_groups(gain: dict[str, float] | None, group: str, row: str) -> str:
    if gain is None:
        return f"There are too few values of {group} to tell whether more would help."
    answer = "would help" if gain["low"] > 0 else "would not clearly help"
    change, low, high = (f"{-100 * gain[key]:+.1f}" for key in ("gain", "high", "low"))
    return (
        f"More values of {group} {answer}, beyond the {row}s that they bring. In refits to equally "
        f"many {row}s, going from half of them to all changes the balanced error by {change} "
        f"points ({low} to {high})."
    )
