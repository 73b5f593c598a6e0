"""The lecture's likelihoods, as curves."""

import numpy as np
import pandas as pd
from scipy.special import expit

from imblogit.grids import crossed
from imblogit.tables.distributions import check
from imblogit.tables.layout import curves, stacked
from imblogit.theory.gaussian import density


def likelihood(fits: pd.DataFrame, *, pegs: int, heads: int, tosses: int) -> pd.DataFrame:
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
    return stacked(
        pd.DataFrame({"part": "data", "panel": "board", "x": bins.index, "value": bins.to_numpy()}),
        fits[fits.panel == "demand"].assign(part="data").drop(columns="run"),
        curves(board, {"Gaussian": density((board.x - optima["Galton mean"]) / spread) / spread}),
        curves(
            coin,
            {
                "log-likelihood": (heads * np.log(coin.x) + (tosses - heads) * np.log1p(-coin.x))
                / tosses
            },
        ),
        curves(demand, fitted),
        pd.DataFrame(
            check(name, found, 0, known) for name, (found, known) in fits.attrs["optima"].items()
        ),
    )


def multiclass_boundaries(fits: pd.DataFrame) -> pd.DataFrame:
    return stacked(fits.drop(columns="run"))
