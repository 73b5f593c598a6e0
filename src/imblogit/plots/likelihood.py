"""The lecture's likelihoods."""

import pandas as pd
from matplotlib.figure import Figure

from imblogit.plots.style import (
    GREY,
    INK,
    OTHERS,
    panels,
)
from imblogit.selection import where


def likelihood(table: pd.DataFrame) -> Figure:
    figure, [[board, coin, demand]] = panels(1, 3, 2.7)
    data, curves = where(table, part="data"), where(table, part="theory").groupby("quantity")
    bins, sales = where(data, panel="board"), where(data, panel="demand")
    board.bar(bins.x, bins.value, color="#BBBBBB")
    board.plot("x", "value", data=curves.get_group("Gaussian"), color=INK)
    board.set(title="Galton board, fitted Gaussian", xlabel="bin", ylabel="share of balls")

    bias = where(table, quantity="coin bias").value.iloc[0]
    coin.plot("x", "value", data=curves.get_group("log-likelihood"), color=INK)
    coin.axvline(bias, color=GREY, linestyle=":")
    coin.text(bias, 0.05, f"best: {bias:.2f} ", ha="right", transform=coin.get_xaxis_transform())
    coin.set(title="coin", xlabel="probability of heads", ylabel="log-likelihood per toss")

    demand.plot(sales.x, sales.value, "|", color=GREY, alpha=0.6, markersize=6)
    for colour, name in zip(OTHERS, ("logistic", "linear"), strict=False):
        demand.plot("x", "value", data=curves.get_group(name), color=colour, label=name)
    demand.set(title="demand", xlabel="price", ylabel="probability of a sale")
    demand.legend(loc=(0.53, 0.7), handlelength=1)
    return figure


def multiclass_boundaries(table: pd.DataFrame) -> Figure:
    figure, [[left, right]] = panels(1, 2, 3.2)
    maps = where(table, part="map")
    wide = maps.pivot(index=["x2", "x1"], columns="code", values="value")
    count, winner = wide.shape[1], wide.idxmax(axis=1).unstack()
    for code, points in where(table, part="rows").groupby("code"):
        lead = (wide[code] - wide.drop(columns=code).max(axis=1)).unstack()
        left.contourf(winner.columns, winner.index, lead, [0, 1], colors=OTHERS[code], alpha=0.18)
        left.plot(points.x1, points.x2, "os^Dv<"[code], color=OTHERS[code], markersize=2.5)
    left.set(
        title=f"{count} classes and their regions", xlabel="$x_1$", ylabel="$x_2$", aspect="equal"
    )
    sample = maps.iloc[::37]
    right.plot(sample.library, sample.value, ".", color=INK, markersize=2)
    right.set(
        title="two forms, the same probabilities",
        xlabel="scikit-learn's softmax",
        ylabel="reference-class likelihood",
        aspect="equal",
    )
    return figure
