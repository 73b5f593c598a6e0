"""Maps of the high-imbalance phases."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from common import drawing
from common.style import COLOURS, heatmap
from common.tables import where
from imblogit.diagnosis.style import GREY, INK, key, legend, panels

_SOURCES = {"simulation": "value", "limit at this $d$": "limit"}
_BOUNDARY: dict[str, Any] = {
    "color": "white",
    "path_effects": [withStroke(linewidth=2.4, foreground=INK)],
}


def high_imbalance_tau(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 3, 4.7, sharex=True, sharey=True)
    edges, b = where(table, part="boundary"), table.attrs["b"]
    for row, (source, column) in zip(axes, _SOURCES.items(), strict=True):
        for ax, name in zip(row, COLOURS, strict=True):
            image = heatmap(
                ax, where(table, part="simulation", quantity=name), "scarcity", "r", column
            )
            for _, edge in edges.groupby("quantity"):
                ax.plot(edge.scarcity, edge.value, **_BOUNDARY)
            for step in (b, 2 * b):
                ax.axvline(step, linestyle=":", color="white")
            ax.set_title(f"{name}, {source}")
        row[0].set_ylabel(r"$r$, where $\tau = d^{\,r}$")
    for ax in axes[-1]:
        ax.set_xlabel("scarcity $a - c$")
    figure.colorbar(image, ax=axes, label="test error", aspect=35)
    keys = {
        "inside, both errors vanish as d grows": key(
            "white", **{"path_effects": _BOUNDARY["path_effects"]}
        )
    }
    legend(figure, keys | {"a − c = b and 2b": key(GREY, linestyle=":")})
    return figure


def high_imbalance_phases(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 2, 5, 6, sharex=True, sharey=True)
    for row, (source, column) in zip(axes, _SOURCES.items(), strict=True):
        for ax, (margin, title) in zip(
            row, {"plain": r"$\tau$ = 1", "rebalanced": "rebalanced"}.items(), strict=True
        ):
            image = heatmap(
                ax, where(table, quantity="minority", margin=margin), "b", "scarcity", column
            )
            for slope, linestyle in ((1, "-"), (2, "--")):
                ax.axline((0, 0), slope=slope, linestyle=linestyle, **_BOUNDARY)
            ax.set_title(f"{title}, {source}")
        row[0].set_ylabel("scarcity $a - c$")
    for ax in axes[-1]:
        ax.set_xlabel("signal exponent $b$")
    figure.colorbar(image, ax=axes, label="minority's test error", aspect=35)
    outline = {"path_effects": _BOUNDARY["path_effects"]}
    legend(
        figure,
        {
            "a − c = b": key("white", **outline),
            "a − c = 2b": key("white", linestyle="--", **outline),
        },
    )
    return figure


if __name__ == "__main__":
    drawing.plot(globals())
