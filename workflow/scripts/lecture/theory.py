"""The lecture's curves and maps. Pictures are of the first run, and scores of all."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyval
from scipy.special import expit

from common.tables import check, crossed, curves, simulation, stacked, where
from imblogit.theory.gaussian import density
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def likelihood(
    fits: pd.DataFrame, *, pegs: int, heads: int, tosses: int, **_: object
) -> pd.DataFrame:
    optima = {name: pair[0] for name, pair in fits.attrs["optima"].items()}
    bins = fits.x[fits.panel == "board"].value_counts(normalize=True).sort_index()
    board = crossed(panel="board", x=np.linspace(0, pegs, 101))
    spread = optima["Galton deviation"]
    coin = crossed(panel="coin", x=np.linspace(0.2, 0.98, 157))
    demand = crossed(panel="demand", x=np.linspace(0, 10, 101))
    fitted = {
        "linear": fits.attrs["line"][0] + fits.attrs["line"][1] * demand.x,
        "logistic": expit(optima["logistic intercept"] + optima["logistic slope"] * demand.x),
    }
    log_likelihood = (heads * np.log(coin.x) + (tosses - heads) * np.log1p(-coin.x)) / tosses
    return stacked(
        curves(crossed(panel="board", x=bins.index), {"share of balls": bins.to_numpy()}, "data"),
        where(fits, panel="demand").assign(series="data", quantity="sale").drop(columns="run"),
        curves(board, {"Gaussian": density((board.x - optima["Galton mean"]) / spread) / spread}),
        curves(coin, {"log-likelihood": log_likelihood}),
        curves(demand, fitted),
        pd.DataFrame(check(name, a, 0, b) for name, (a, b) in fits.attrs["optima"].items()),
    )


def multiclass_boundaries(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    return stacked(fits.drop(columns="run"))


def polynomial_boundaries(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    first = fits[fits.run == 0].drop(columns="run")
    maps, scores = _maps(first, ["degree"]), _scores(fits, ["degree"])
    return stacked(first[first.series != "scores"], maps, scores)


def overconfidence(fits: pd.DataFrame, *, weight: list[float], **_: object) -> pd.DataFrame:
    grid = crossed(weight=weight, varied="evidence", x=np.linspace(-3, 3, 121))
    scores = _scores(fits, ["degree"]).rename(columns={"degree": "x"}).assign(varied="degree")
    return stacked(curves(grid, {"sigmoid": expit(grid.weight * grid.x)}), scores)


def regularization_path(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    keys, first = ["norm", "penalty"], fits[fits.run == 0].drop(columns="run")
    penalties = np.sort(fits.penalty.dropna().unique())
    shown = penalties[[0, (len(penalties) - 1) // 2, 3 * (len(penalties) - 1) // 4]]
    maps = _maps(first[first.penalty.isin(shown)], keys)
    return stacked(first[first.series != "scores"], maps, _scores(fits, keys))


def _scores(fits: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    rows = where(fits, series="scores")
    scores = rows.pivot(index=[*keys, "run"], columns="quantity", values="value")
    scores["overconfidence"] = scores.confidence - scores.accuracy
    return simulation(scores.index.to_frame(index=False)[keys], dict(scores.items()))


def _maps(first: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Each fit's logit over the plane."""
    axis, maps = np.linspace(-1, 1, 81), []
    plane = crossed(x2=axis, x1=axis)
    for setting, rows in first[first.series == "coefficients"].groupby(keys):
        b, *w = rows.value
        logits = polyval(plane.x1, [b, *w[::2]]) + polyval(plane.x2, [0, *w[1::2]])
        fit = plane.assign(**dict(zip(keys, setting, strict=True)))
        maps.append(curves(fit, {"logit": logits}, "map"))
    return pd.concat(maps)


TABLES: run.Functions = {
    "likelihood": likelihood,
    "polynomial_boundaries": polynomial_boundaries,
    "overconfidence": overconfidence,
    "regularization_path": regularization_path,
    "multiclass_boundaries": multiclass_boundaries,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
