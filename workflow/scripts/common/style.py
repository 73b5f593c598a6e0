"""The marks that the figures share, in the colours and type of `common.theme`."""

from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure, FigureBase

from common.tables import where
from common.theme import GREY, INK, MAJORITY, MINORITY, PAGE_WIDTH, key

COLOURS = {"minority": MINORITY, "majority": MAJORITY, "balanced": INK}
MARKERS = {"minority": "^", "majority": "s", "balanced": "o"}
DIVERGING = LinearSegmentedColormap.from_list("classes", ["#7fb8d8", "white", "#eeae80"])
SYMBOLS = {
    "pi": r"minority share $\pi$",
    "mu": r"signal $\|\mu\|$",
    "delta": r"rows per feature $\delta$",
}
# In characters, across the page's width.
_LINE_LENGTH = 100


def compare(
    ax: Axes, rows: pd.DataFrame, x: str, colour: str, marker: str = "o", linestyle: str = "-"
) -> None:
    """A line for the theory or forecast, and markers with 95% intervals for what was measured."""
    theory = where(rows, series=["theory", "forecast"])
    simulated = where(rows, series=["simulation", "fit"])
    ax.plot(theory[x], theory.value, color=colour, linestyle=linestyle)
    look: Any = {"markerfacecolor": "white", "markeredgewidth": 0.9, "elinewidth": 0.8}
    look |= {"color": colour, "marker": marker, "linestyle": "none" if len(theory) else linestyle}
    ax.errorbar(simulated[x], simulated.value, interval(simulated), **look)


def interval(rows: pd.DataFrame) -> Any:
    """Half the width of a 95% interval; a single run has none."""
    return rows.get("half_width", 1.96 * np.nan_to_num(rows.get("se", 0)))


def remark(ax: Axes, x: float, height: float, text: str, **look: Any) -> None:
    """Text at the value x, and at this share of the panel's height."""
    ax.text(x, height, text, transform=ax.get_xaxis_transform(), **look)


def three_errors(ax: Axes, rows: pd.DataFrame, x: str) -> None:
    for name, colour in COLOURS.items():
        compare(ax, where(rows, quantity=name), x, colour, MARKERS[name])


def error_keys() -> dict[str, Any]:
    return {name: key(colour, MARKERS[name]) for name, colour in COLOURS.items()}


def method_keys() -> dict[str, Any]:
    return {"theory": key(GREY), "simulation": key(GREY, "o", "none")}


def heatmap(ax: Axes, rows: pd.DataFrame, x: str, y: str, **look: Any) -> Any:
    cells = rows.pivot(index=y, columns=x, values="value")
    defaults: dict[str, Any] = {"cmap": "viridis", "vmin": 0, "vmax": 1, "rasterized": True}
    image = ax.pcolormesh(cells.columns, cells.index, cells, **defaults | look)
    # Lines drawn over the map must not stretch the axes beyond it.
    ax.set(xlim=ax.dataLim.intervalx, ylim=ax.dataLim.intervaly)
    return image


def source_line(figure: Figure, facts: dict[str, Any]) -> None:
    """What the data really is, on the figure itself, so that it cannot be parted from it."""
    counts = ", ".join(map("{:,} {}".format, facts["counts"], facts["classes"]))
    share = f", π = {facts['pi']:.3g}" if len(facts["counts"]) == 2 else ""
    text = f"{facts['source']}\nn = {facts['n']:,} ({counts}), d = {facts['d']:,}{share}"
    heading(figure, text)


def heading(figure: FigureBase, text: str) -> None:
    """It may hold a user's names, which Matplotlib's own wrapping would read as formulas."""
    lines = [fill(line, _LINE_LENGTH) for line in text.splitlines()]
    figure.suptitle("\n".join(lines), parse_math=False)


def notice(text: str) -> Figure:
    """A figure that holds only the reason why there is nothing to draw."""
    figure = Figure(figsize=(PAGE_WIDTH, 1.2))
    figure.text(0.5, 0.5, fill(text, _LINE_LENGTH), ha="center", va="center", parse_math=False)
    return figure


def plain_ticks(ax: Axes, values: Any, axis: str = "x") -> None:
    """Ordinary numbers on a logarithmic axis."""
    getattr(ax, f"set_{axis}scale")("log")
    getattr(ax, f"set_{axis}ticks")(values, [f"{value:g}" for value in np.asarray(values)])
    getattr(ax, f"set_{axis}ticks")([], minor=True)
