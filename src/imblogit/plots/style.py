"""One look for every figure, and the marks that they share."""

from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from imblogit.selection import where

# Okabe and Ito's colours, which colour-blind readers can tell apart.
MINORITY, MAJORITY, INK, GREY = "#D55E00", "#0072B2", "#222222", "#888888"
OTHERS = ["#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK, GREY]
COLOURS = {"minority": MINORITY, "majority": MAJORITY, "balanced": INK}
MARKERS = {"minority": "^", "majority": "s", "balanced": "o"}
DIVERGING = LinearSegmentedColormap.from_list("classes", ["#7fb8d8", "white", "#eeae80"])
SYMBOLS = {
    "pi": r"minority share $\pi$",
    "mu": r"signal $\|\mu\|$",
    "delta": r"rows per feature $\delta$",
}
PAGE_WIDTH = 7.0

_STYLE: Any = {
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "figure.titlesize": 8.5,
    "figure.labelsize": 8.5,
    "legend.fontsize": 8,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.3,
    "legend.handletextpad": 0.5,
    "pdf.fonttype": 42,
    "svg.hashsalt": "imblogit",
    "savefig.dpi": 200,
}


def styled() -> AbstractContextManager[None]:
    """Matplotlib's defaults with ours on top, whatever the user's own settings are."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return mpl.rc_context(defaults | _STYLE)


def panels(
    rows: int, columns: int, height: float, width: float = PAGE_WIDTH, **shared: Any
) -> tuple[Figure, Any]:
    """A figure and its two-dimensional array of axes. Sizes are in inches."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def compare(
    ax: Axes, rows: pd.DataFrame, x: str, colour: str, marker: str = "o", linestyle: str = "-"
) -> None:
    """A line for the theory, and markers with 95% intervals for the simulation."""
    theory, simulated = where(rows, part="theory"), where(rows, part="simulation")
    ax.plot(theory[x], theory.value, color=colour, linestyle=linestyle)
    ax.errorbar(
        simulated[x],
        simulated.value,
        1.96 * simulated.se.fillna(0),
        color=colour,
        marker=marker,
        linestyle="none" if len(theory) else linestyle,
        markerfacecolor="white",
        markeredgewidth=0.9,
        elinewidth=0.8,
    )


def three_errors(ax: Axes, rows: pd.DataFrame, x: str) -> None:
    for name, colour in COLOURS.items():
        compare(ax, where(rows, quantity=name), x, colour, MARKERS[name])


def key(colour: str = INK, marker: str = "", linestyle: Any = "-", **more: Any) -> Line2D:
    more.setdefault("markerfacecolor", "white")
    return Line2D([], [], color=colour, marker=marker, linestyle=linestyle, **more)


def error_keys() -> dict[str, Any]:
    return {name: key(colour, MARKERS[name]) for name, colour in COLOURS.items()}


def method_keys() -> dict[str, Any]:
    return {"theory": key(GREY), "simulation": key(GREY, "o", "none")}


def legend(figure: Figure, keys: dict[str, Any], columns: int | None = None) -> None:
    """Below the panels, where it cannot hide any data."""
    drawn = figure.legend(
        keys.values(), keys, loc="outside lower center", ncols=columns or len(keys)
    )
    for text in drawn.get_texts():
        text.set_parse_math(False)


def heatmap(ax: Axes, rows: pd.DataFrame, x: str, y: str, value: str = "value", **look: Any) -> Any:
    cells = rows.pivot(index=y, columns=x, values=value)
    defaults: dict[str, Any] = {"cmap": "viridis", "vmin": 0, "vmax": 1, "rasterized": True}
    image = ax.pcolormesh(cells.columns, cells.index, cells, **defaults | look)
    # Lines drawn over the map must not stretch the axes beyond it.
    ax.set(xlim=ax.dataLim.intervalx, ylim=ax.dataLim.intervaly)
    return image


def source_line(figure: Figure, facts: dict[str, Any]) -> None:
    """What the data really is, on the figure itself, so that it cannot be parted from it."""
    counts = ", ".join(
        f"{count:,} {name}" for count, name in zip(facts["counts"], facts["classes"], strict=True)
    )
    share = f", π = {facts['pi']:.3g}" if len(facts["counts"]) == 2 else ""
    text = f"{facts['source']}\nn = {facts['n']:,} ({counts}), d = {facts['d']:,}{share}"
    figure.suptitle(text, parse_math=False, wrap=True)


def plain_ticks(ax: Axes, values: Any, axis: str = "x") -> None:
    """Ordinary numbers on a logarithmic axis."""
    getattr(ax, f"set_{axis}scale")("log")
    getattr(ax, f"set_{axis}ticks")(values, [f"{value:g}" for value in np.asarray(values)])
    getattr(ax, f"set_{axis}ticks")([], minor=True)
