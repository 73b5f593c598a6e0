"""The lecture's polynomial fits: pictures from the first run, and scores over all of them."""

import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyval
from scipy.special import expit

from imblogit.grids import crossed
from imblogit.tables.layout import curves, simulation, stacked


def polynomial_boundaries(fits: pd.DataFrame) -> pd.DataFrame:
    first = fits[fits.run == 0].drop(columns="run")
    return stacked(
        first[first.part != "scores"], _maps(first, ["degree"]), _scores(fits, ["degree"])
    )


def overconfidence(fits: pd.DataFrame, *, weight: list[float]) -> pd.DataFrame:
    grid = crossed(weight=weight, x=np.linspace(-3, 3, 121))
    return stacked(
        curves(grid, {"sigmoid": expit(grid.weight * grid.x)}), _scores(fits, ["degree"])
    )


def regularization_path(fits: pd.DataFrame) -> pd.DataFrame:
    keys, first = ["norm", "penalty"], fits[fits.run == 0].drop(columns="run")
    penalties = np.sort(fits.penalty.dropna().unique())
    shown = penalties[[0, (len(penalties) - 1) // 2, 3 * (len(penalties) - 1) // 4]]
    maps = _maps(first[first.penalty.isin(shown)], keys)
    return stacked(first[first.part != "scores"], maps, _scores(fits, keys))


def _scores(fits: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    scores = fits[fits.part == "scores"].pivot(
        index=[*keys, "run"], columns="quantity", values="value"
    )
    scores["overconfidence"] = scores.confidence - scores.accuracy
    return simulation(scores.index.to_frame(index=False)[keys], dict(scores.items()))


def _maps(first: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Each fit's logit over the plane."""
    axis, maps = np.linspace(-1, 1, 81), []
    plane = crossed(part="map", x2=axis, x1=axis)
    for setting, rows in first[first.part == "coefficients"].groupby(keys):
        weights = rows.value.to_numpy()
        logits = polyval(plane.x1, [weights[0], *weights[1::2]]) + polyval(
            plane.x2, [0, *weights[2::2]]
        )
        maps.append(plane.assign(value=logits, **dict(zip(keys, setting, strict=True))))
    return pd.concat(maps)
