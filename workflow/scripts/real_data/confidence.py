"""Reliability diagrams of real fits, pooled over the splits, beside their forecasts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit

from common.splits import class_average
from common.tables import stacked, where
from real_data.rows import Row, actual_share, against_forecast, as_frame

_BINS = 10


def real_reliability(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    """Test rows are weighted so that the minority has the share that it had in training."""
    rows: list[Row] = []
    for size in fits.attrs["sizes"]:
        share = actual_share(size)
        test = _binned(where(fits, pi=size[0], rows="test"), share)
        bins = list(_frequencies(test, share))
        drawn = [row for row in bins if row["drawn"]]
        own = [*drawn, _calibration_error(test, bins, share)]
        if len(forecast := where(fits, pi=size[0], rows="forecast")):
            own += _forecast_frequencies(_binned(forecast, share), [row["bin"] for row in drawn])
            own += against_forecast(own, "bin")
        rows += [row | {"pi": share, "stage": "rebalanced"} for row in own]
    return stacked(as_frame(rows).drop(columns=["bin", "drawn", "noise"]))


def _forecast_frequencies(forecast: pd.DataFrame, bins: list[int]) -> Iterator[Row]:
    for number, own in where(forecast, bin=bins).groupby("bin"):
        first = own.iloc[0]
        place = {"bin": number, "confidence": first.confidence, "series": "forecast"}
        yield place | {"quantity": "frequency", "value": first.frequency, "se": 0.0}


def _binned(logits: pd.DataFrame, share: float) -> pd.DataFrame:
    """Each row's probability `p` and `weight`; its bin's `mass`, `confidence` and `frequency`."""
    rows = logits.assign(p=expit(logits.logit), rare=logits.y > 0)
    rows["bin"] = np.minimum((rows.p * _BINS).astype(int), _BINS - 1)
    # Test rows count alike, and the points of a forecast law by their density.
    density = rows.get("density", pd.Series(1.0, rows.index)).fillna(1)
    within_class = density / density.groupby(rows.rare).transform("sum")
    rows["weight"] = within_class * np.where(rows.rare, share, 1 - share)
    rows["mass"] = rows.weight.groupby(rows.bin).transform("sum")
    rows["confidence"] = (rows.weight * rows.p).groupby(rows.bin).transform("sum") / rows.mass
    rows["frequency"] = (rows.weight * rows.rare).groupby(rows.bin).transform("sum") / rows.mass
    return rows


def _frequencies(test: pd.DataFrame, share: float) -> Iterator[Row]:
    """The minority's share of each bin, with the standard error of a ratio by the delta method."""
    for number, own in test.groupby("bin"):
        first = own.iloc[0]
        residuals = (test.bin == number) * (test.rare - first.frequency) / first.mass
        numbers = class_average(test, residuals, share, step=0.5 / first.mass)
        numbers["value"] = first.frequency
        noise = first.mass * class_average(test, residuals, share, step=0)["se"] ** 2
        place = {"bin": number, "confidence": first.confidence, "noise": noise}
        # A bin that is empty in the average split says next to nothing.
        drawn = len(own) >= test.split.nunique()
        yield place | {"drawn": drawn, "series": "bins", "quantity": "frequency"} | numbers


def _calibration_error(test: pd.DataFrame, bins: list[Row], share: float) -> Row:
    """Σ mass·(confidence − frequency)², less what the frequencies' sampling errors add to it."""
    gap = test.confidence - test.frequency
    # The mean of these is the sum of squares, and their spread is its standard error.
    linearised = gap**2 + 2 * gap * (test.p - test.rare - gap)
    numbers = class_average(test, linearised, share, step=0)
    numbers["value"] -= sum(row["noise"] for row in bins)
    return {"series": "fit", "quantity": "calibration_error"} | numbers
