"""Learning curves on real cells."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from common.style import COLOURS, MARKERS, compare, heading, plain_ticks
from common.tables import where
from common.theme import GREY, key, legend
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_CLASSES = ["minority", "majority"]


def real_learning_curves(table: pd.DataFrame) -> Figure:
    pilots = table.attrs["pilots"]
    figure = Figure(figsize=(7, 0.6 + 2.3 * len(pilots)), layout="constrained")
    for part, pilot in zip(figure.subfigures(len(pilots), squeeze=False).flat, pilots, strict=True):
        common, rare = pilot["classes"]
        heading(part, f"{pilot['source']}\n{rare} against {common}")
        axes, cells = part.subplots(1, 4), where(table, panel=rare).groupby(["method", "sweep"])
        axes[1].sharey(axes[0])
        axes[3].sharey(axes[2])
        for ax, ((method, sweep), rows) in zip(axes, cells, strict=True):
            _curves(ax, rows.assign(n=rows.minority + rows.majority * (sweep == "all rows")))
            ax.set(title=method, xlabel=sweep)
        axes[0].set(ylabel="test error", ylim=(0, None))
        axes[2].set_ylim(0, None)
    keys: dict[str, object] = {name: key(COLOURS[name], MARKERS[name]) for name in _CLASSES}
    keys |= {"forecast": key(GREY), "its 95% interval": Patch(color=GREY, alpha=0.25, lw=0)}
    keys |= {"plain plug-in": key(GREY, linestyle=":"), "real fits": key(GREY, "o", "none")}
    legend(figure, keys)
    return figure


def _curves(ax: Axes, rows: pd.DataFrame) -> None:
    for name in _CLASSES:
        own, colour = where(rows, quantity=name).sort_values("n"), COLOURS[name]
        low, high = (where(own, series=f"forecast, {end}") for end in ("low", "high"))
        ax.fill_between(low.n, low.value, high.value, color=colour, alpha=0.15, linewidth=0)
        plain = where(own, series="plug-in")
        ax.plot(plain.n, plain.value, color=colour, linestyle=":")
        compare(ax, own, "n", colour, MARKERS[name])
    plain_ticks(ax, rows.n.unique())


PLOTS = {
    "real_learning_curves": real_learning_curves,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
