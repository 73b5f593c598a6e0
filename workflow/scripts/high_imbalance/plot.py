"""Maps of the high-imbalance phases."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from common.style import COLOURS, heatmap
from common.tables import where
from common.theme import GREY, INK, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_SERIES = {"simulation": "simulation", "limit": "limit at this $d$"}
_MARGINS = {"plain": r"$\tau$ = 1", "rebalanced": "rebalanced"}
_OUTLINED: dict[str, Any] = {"path_effects": [withStroke(linewidth=2.4, foreground=INK)]}


def high_imbalance_tau(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 3, 4.7, sharex=True, sharey=True)
    for row, (series, source) in zip(axes, _SERIES.items(), strict=True):
        for ax, name in zip(row, COLOURS, strict=True):
            image = heatmap(ax, where(table, series=series, quantity=name), "scarcity", "r")
            for _, edge in where(table, series="boundary").groupby("quantity"):
                ax.plot(edge.scarcity, edge.value, color="white", **_OUTLINED)
            for multiple in (1, 2):
                ax.axvline(multiple * table.attrs["b"], linestyle=":", color="white")
            ax.set_title(f"{name}, {source}")
        row[0].set_ylabel(r"$r$, where $\tau = d^{\,r}$")
    for ax in axes[-1]:
        ax.set_xlabel("scarcity $a - c$")
    figure.colorbar(image, ax=axes, label="test error", aspect=35)
    keys = {"inside, both errors vanish as d grows": key("white", **_OUTLINED)}
    legend(figure, keys | {"a − c = b and 2b": key(GREY, linestyle=":")})
    return figure


def high_imbalance_phases(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 2, 5, 6, sharex=True, sharey=True)
    lines = {"a − c = b": "-", "a − c = 2b": "--"}
    for row, (series, source) in zip(axes, _SERIES.items(), strict=True):
        for ax, (margin, title) in zip(row, _MARGINS.items(), strict=True):
            cells = where(table, series=series, quantity="minority", margin=margin)
            image = heatmap(ax, cells, "b", "scarcity")
            for slope, linestyle in enumerate(lines.values(), 1):
                ax.axline((0, 0), slope=slope, linestyle=linestyle, color="white", **_OUTLINED)
            ax.set_title(f"{title}, {source}")
        row[0].set_ylabel("scarcity $a - c$")
    for ax in axes[-1]:
        ax.set_xlabel("signal exponent $b$")
    figure.colorbar(image, ax=axes, label="minority's test error", aspect=35)
    legend(figure, {name: key("white", "", style, **_OUTLINED) for name, style in lines.items()})
    return figure


PLOTS = {
    "high_imbalance_tau": high_imbalance_tau,
    "high_imbalance_phases": high_imbalance_phases,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
