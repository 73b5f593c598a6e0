"""The lecture's likelihoods and polynomial fits."""

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit

from common.style import (
    COLOURS,
    DIVERGING,
    MARKERS,
    compare,
    heatmap,
    plain_ticks,
    remark,
)
from common.tables import where
from common.theme import GREY, INK, OTHERS, key, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def likelihood(table: pd.DataFrame) -> Figure:
    figure, [[board, coin, demand]] = panels(1, 3, 2.7)
    data, curves = where(table, series="data"), where(table, series="theory").groupby("quantity")
    bins, sales = where(data, panel="board"), where(data, panel="demand")
    board.bar(bins.x, bins.value, color="#BBBBBB")
    board.plot("x", "value", data=curves.get_group("Gaussian"), color=INK)
    board.set(title="Galton board, fitted Gaussian", xlabel="bin", ylabel="share of balls")

    bias = table.attrs["optima"]["coin bias"][0]
    coin.plot("x", "value", data=curves.get_group("log-likelihood"), color=INK)
    coin.axvline(bias, color=GREY, linestyle=":")
    remark(coin, bias, 0.05, f"best: {bias:.2f} ", ha="right")
    coin.set(title="coin", xlabel="probability of heads", ylabel="log-likelihood per toss")

    demand.plot(sales.x, sales.value, "|", color=GREY, alpha=0.6, markersize=6)
    for colour, name in zip(OTHERS, ("logistic", "linear"), strict=False):
        demand.plot("x", "value", data=curves.get_group(name), color=colour, label=name)
    demand.set(title="demand", xlabel="price", ylabel="probability of a sale")
    demand.legend(loc=(0.53, 0.7), handlelength=1)
    return figure


def multiclass_boundaries(table: pd.DataFrame) -> Figure:
    figure, [[left, right]] = panels(1, 2, 3.2)
    maps = where(table, series="map")
    wide = maps.pivot(index=["x2", "x1"], columns="code", values="value")
    count, winner = wide.shape[1], wide.idxmax(axis=1).unstack()
    for code, points in where(table, series="rows").groupby("code"):
        lead = (wide[code] - wide.drop(columns=code).max(axis=1)).unstack()
        left.contourf(winner.columns, winner.index, lead, [0, 1], colors=OTHERS[code], alpha=0.18)
        left.plot(points.x1, points.x2, "os^Dv<"[code], color=OTHERS[code], markersize=2.5)
    left.set(title=f"{count} classes and their regions", aspect="equal")
    left.set(xlabel="$x_1$", ylabel="$x_2$")
    sample = maps.iloc[::37]
    right.plot(sample.library, sample.value, ".", color=INK, markersize=2)
    right.set(title="two forms, the same probabilities", aspect="equal")
    right.set(xlabel="scikit-learn's softmax", ylabel="reference-class likelihood")
    return figure


def polynomial_boundaries(table: pd.DataFrame) -> Figure:
    degrees = where(table, series="map").groupby("degree")
    figure = Figure(figsize=(7, 4.7), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[1, 1.2]).flat
    maps = top.subplots(1, degrees.ngroups, sharey=True)
    for ax, (degree, plane) in zip(maps, degrees, strict=True):
        image = _probability_map(ax, plane, table)
        ax.set(title=f"degree {degree:g}", xlabel="$x_1$")
    maps[0].set_ylabel("$x_2$")
    top.colorbar(image, ax=maps, label="P(orange)", shrink=0.7)

    sizes, errors = bottom.subplots(1, 2)
    weights = where(table, series="coefficients").query("quantity != 'intercept'")
    for place, (_, rows) in enumerate(weights.groupby("degree")):
        beside = np.linspace(-0.25, 0.25, len(rows) + 2)[1:-1]
        sizes.semilogy(place + beside, rows.value.abs(), ".", color=INK)
    sizes.set_xticks(range(degrees.ngroups), [f"{degree:g}" for degree in degrees.groups])
    sizes.set(xlabel="degree", ylabel="size of each coefficient", title="the fits above")
    _against_degree(errors, table, ["test error", "training error"])
    errors.set(ylabel="error", title="mean over data sets", ylim=(-0.01, None))
    return figure


def overconfidence(table: pd.DataFrame) -> Figure:
    figure, [[sigmoids, confidence, calibration]] = panels(1, 3, 2.7)
    for linestyle, (weight, rows) in zip(cycle([":", "--", "-", "-."]), table.groupby("weight")):
        sigmoids.plot(rows.x, rows.value, color=INK, linestyle=linestyle, label=f"$w$ = {weight:g}")
    sigmoids.set(xlabel="evidence $x$", ylabel="probability $S(wx)$")
    sigmoids.legend(loc="upper left", handlelength=1.5)
    table = table.rename(columns={"x": "degree"})
    _against_degree(confidence, table, ["confidence", "accuracy"])
    confidence.set_ylabel("on new rows")
    _against_degree(calibration, table, ["squared error of the probability"])
    calibration.set(ylabel="squared error of the probability", ylim=(0, None))
    return figure


def regularization_path(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(7, 6.2), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[1.75, 1]).flat
    planes = where(table, series="map").groupby(["norm", "penalty"])
    maps = top.subplots(2, planes.ngroups // 2, sharex=True, sharey=True)
    for ax, ((norm, penalty), plane) in zip(maps.flat, planes, strict=True):
        image = _probability_map(ax, plane, table)
        ax.set(title=rf"{norm}, $\lambda$ = {penalty:.2g}", aspect="auto")
    top.supxlabel("$x_1$")
    top.supylabel("$x_2$")
    top.colorbar(image, ax=maps, label="P(orange)", aspect=30)

    *paths, loss = bottom.subplots(1, 3, sharex=True)
    for ax, colour, (norm, rows) in zip(paths, OTHERS, table.groupby("norm"), strict=False):
        weights = where(rows, series="coefficients").query("quantity != 'intercept'")
        ax.plot(weights.pivot_table("value", "penalty", "quantity"), color=colour, linewidth=0.7)
        ax.set(title=f"{norm} path", ylabel="coefficient")
        ax.set(xscale="log", xlabel=r"penalty $\lambda$")
        ax.set_yscale("symlog", linthresh=1)
        ax.yaxis.set_major_formatter("{x:g}")
        compare(loss, where(rows, quantity="validation loss"), "penalty", colour)
    loss.set(title="mean over data sets", xlabel=r"penalty $\lambda$", ylabel="validation loss")
    loss.legend([key(colour, "o") for colour in OTHERS[:2]], ["L1", "L2"])
    return figure


def _probability_map(ax: Axes, plane: pd.DataFrame, table: pd.DataFrame) -> Any:
    probability = plane.assign(value=expit(plane.value))
    image = heatmap(ax, probability, "x1", "x2", cmap=DIVERGING, shading="gouraud")
    logits = plane.pivot(index="x2", columns="x1", values="value")
    if plane.value.min() < 0 < plane.value.max():
        ax.contour(logits.columns, logits.index, logits, [0], colors=INK, linewidths=0.9)
    for y, points in where(table, series="rows").groupby("value"):
        name = "minority" if y > 0 else "majority"
        ax.plot(points.x1, points.x2, MARKERS[name], color=COLOURS[name], markersize=2.5)
    ax.set(aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    return image


def _against_degree(ax: Axes, table: pd.DataFrame, quantities: list[str]) -> None:
    for colour, name in zip(OTHERS, quantities, strict=False):
        compare(ax, where(table, quantity=name), "degree", colour)
    plain_ticks(ax, where(table, series="simulation").degree.unique())
    ax.set_xlabel("degree")
    if len(quantities) > 1:
        ax.legend([key(colour, "o") for colour in OTHERS[: len(quantities)]], quantities)


PLOTS = {
    "likelihood": likelihood,
    "polynomial_boundaries": polynomial_boundaries,
    "overconfidence": overconfidence,
    "regularization_path": regularization_path,
    "multiclass_boundaries": multiclass_boundaries,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
