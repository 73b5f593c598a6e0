"""The effects of the numbers of rows and features."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from common.style import SYMBOLS, compare, heatmap, method_keys, plain_ticks, remark
from common.tables import where
from common.theme import GREY, INK, OTHERS, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def dimension_effects(table: pd.DataFrame) -> Figure:
    figure, [[left, right]] = panels(1, 2, 2.9, sharex=True)
    compare(left, where(table, quantity="rho"), "delta", INK)
    for colour, name in zip(OTHERS, ("test", "training"), strict=False):
        compare(right, where(table, quantity=name), "delta", colour)
    left.set(ylabel=r"cosine $\rho$ of slope and $\mu$", ylim=(0, 1.02))
    right.set(ylabel="balanced error")
    for ax in (left, right):
        ax.axvline(table.attrs["threshold"], color=GREY, linestyle=":")
        remark(ax, table.attrs["threshold"], 0.96, r" $\delta_c$", va="top")
        plain_ticks(ax, [0.25, 1, 4, 16, 64, 256])
        ax.set_xlabel(SYMBOLS["delta"])
    legend(figure, {"test": key(OTHERS[0], "o"), "training": key(OTHERS[1], "o")} | method_keys())
    return figure


def separability(table: pd.DataFrame) -> Figure:
    shares = table.groupby("pi", sort=False)
    shades = LinearSegmentedColormap.from_list("separable", ["white", "#4dbb9d"])
    figure, [axes] = panels(1, shares.ngroups, 3.1, sharey=True)
    for ax, (pi, rows) in zip(axes, shares, strict=True):
        image = heatmap(ax, where(rows, series="map"), "mu", "delta", cmap=shades)
        curve, simulated = where(rows, series="theory"), where(rows, series="simulation")
        ax.plot(curve.mu, curve.value, color=INK)
        ax.plot(simulated.mu, np.exp(simulated.value), "o", color=INK, markerfacecolor="white")
        plain_ticks(ax, [2, 3, 5, 10, 20], "y")
        ax.set(title=rf"$\pi$ = {pi:g}", xlabel=SYMBOLS["mu"])
    axes[0].set_ylabel(SYMBOLS["delta"])
    figure.colorbar(image, ax=axes, label="share of samples that are separable")
    keys = {"where a sample stops being separable, mean": key(INK, "o", "none")}
    legend(figure, {"threshold, theory": key()} | keys)
    return figure


def convergence(table: pd.DataFrame) -> Figure:
    figure, [[left, right]] = panels(1, 2, 2.8, sharex=True)
    simulated = where(table, series="simulation")
    compare(left, where(simulated, quantity="W2"), "n", INK)
    names = {"rho": "ρ", "beta0": "β₀", "kappa": "κ"}
    for colour, marker, name in zip(OTHERS, "os^", names, strict=False):
        compare(right, where(simulated, quantity=name), "n", colour, marker)
    left.set_ylabel("$W_2$ from training logits to their limit")
    right.set_ylabel("mean distance to the limit")
    sizes = simulated.n.unique()
    ticks = {"W2": [0.05, 0.1, 0.2, 0.4], "beta0": [0.01, 0.03, 0.1, 0.3]}
    for ax, top in zip((left, right), ticks, strict=True):
        start = 1.4 * where(simulated, quantity=top).value.iloc[0]
        ax.plot(sizes, start * np.sqrt(sizes[0] / sizes), color=GREY, linestyle="--")
        plain_ticks(ax, sizes)
        plain_ticks(ax, ticks[top], "y")
        ax.set_xlabel("rows $n$")
    keys = {symbol: key(c, m) for symbol, c, m in zip(names.values(), OTHERS, "os^", strict=False)}
    legend(figure, keys | {"slope of 1/√n": key(GREY, linestyle="--")})
    return figure


PLOTS = {
    "dimension_effects": dimension_effects,
    "separability": separability,
    "convergence": convergence,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
