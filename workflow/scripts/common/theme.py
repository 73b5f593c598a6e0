"""Colours, type and layout for plots."""

from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

# Okabe and Ito's colours, which colour-blind readers can tell apart.
MINORITY, MAJORITY, INK, GREY = "#D55E00", "#0072B2", "#222222", "#888888"
OTHERS = ["#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK, GREY]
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


def key(colour: str = INK, marker: str = "", linestyle: Any = "-", **more: Any) -> Line2D:
    more.setdefault("markerfacecolor", "white")
    return Line2D([], [], color=colour, marker=marker, linestyle=linestyle, **more)


def legend(figure: Figure, keys: dict[str, Any], columns: int | None = None) -> None:
    """Below the panels, where it cannot hide any data."""
    drawn = figure.legend(
        keys.values(), keys, loc="outside lower center", ncols=columns or len(keys)
    )
    for text in drawn.get_texts():
        text.set_parse_math(False)
