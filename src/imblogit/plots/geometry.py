"""A two-dimensional fit with its margins."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from imblogit.plots.style import (
    COLOURS,
    GREY,
    INK,
    MARKERS,
    key,
    legend,
    panels,
)
from imblogit.selection import where


def margin_geometry(table: pd.DataFrame) -> Figure:
    ratios = table.groupby("tau")
    figure, [axes] = panels(1, ratios.ngroups, 3.8, 6.4, sharex=True, sharey=True)
    for ax, (tau, rows) in zip(axes, ratios, strict=True):
        for name, points in where(rows, part="rows").groupby("class"):
            ax.plot(points.x1, points.x2, MARKERS[name], color=COLOURS[name])
        for _, line in where(rows, part="lines").iterrows():
            look = (
                {"color": COLOURS[line["class"]], "linestyle": "--"}
                if line.logit
                else {"color": INK}
            )
            ax.axline((line.x1, line.x2), slope=-1 / np.tan(line.angle), **look)
        ax.set(title=rf"$\tau$ = {tau:g}", xlabel="$x_1$", aspect="equal")
    reach = 0.3 + where(table, part="rows")[["x1", "x2"]].abs().max(axis=None)
    axes[0].set(xlim=(-reach, reach), ylim=(-reach, reach))
    axes[0].set_ylabel("$x_2$")
    classes = {
        n: key(COLOURS[n], MARKERS[n], "none", markerfacecolor=COLOURS[n])
        for n in ("minority", "majority")
    }
    legend(figure, classes | {"boundary": key(), "margins": key(GREY, linestyle="--")})
    return figure
