"""What the tables of real fits share. Each is gathered as a list of rows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from common.tables import where

Row = dict[str, Any]


def as_frame(rows: list[Row]) -> pd.DataFrame:
    """With the `half_width` of each 95% interval, which is Student's since groups may be few."""
    table = pd.DataFrame({"limit": np.nan} | row for row in rows)
    return table.assign(half_width=(stdtrit(table.runs - 1, 0.975) * table.se).fillna(0))


def actual_share(size: list[float]) -> float:
    """The minority's actual share, which whole rows make differ from the one asked for."""
    _, majority, minority = size
    return minority / (majority + minority)


def against_forecast(rows: list[Row], *place: str) -> list[Row]:
    """A check for each measured value that has a forecast in the same place.

    A forecast rests on about as many rows as the fits are tested on, so it is as much in doubt.
    """
    table = pd.DataFrame(rows).round({"tau": 9})
    keys = [*place, "quantity"]
    said = where(table, series="forecast").set_index(keys).value.rename("limit")
    measured = where(table, series=["fit", "bins"]).drop(columns="limit", errors="ignore")
    both = measured.join(said, on=keys, how="inner")
    return both.assign(series="check", se=np.sqrt(2) * both.se).to_dict("records")
