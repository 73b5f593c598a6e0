"""Reliability diagrams and calibration metrics."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.figure import Figure

from common.style import SYMBOLS, compare, interval, method_keys
from common.tables import where
from common.theme import GREY, INK, MINORITY, OTHERS, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_STAGES = {"rebalanced": (MINORITY, "o"), "repaired": (OTHERS[0], "s")}
_CURVES = {"theory": "limit", "forecast": "forecast"}
_METRICS = {
    "calibration_error": "calibration error",
    "mse": "mean squared error",
    "confidence_error": "confidence error",
    "error": "test error",
}


def reliability(table: pd.DataFrame) -> Figure:
    shares = table.sort_values("pi", ascending=False, kind="stable").groupby("pi", sort=False)
    figure, [axes] = panels(1, shares.ngroups, 2.75, sharex=True, sharey=True)
    curves = {_CURVES[series]: key(MINORITY) for series in _CURVES.keys() & set(table.series)}
    stages = table.stage.nunique()
    for ax, (pi, rows) in zip(axes, shares, strict=True):
        ax.plot([0, 1], [0, 1], color=GREY, linestyle=":")
        for line, (stage, group) in enumerate(rows.groupby("stage")):
            colour, marker = _STAGES[stage]
            curve, bins = where(group, series=list(_CURVES)), where(group, series="bins")
            ax.plot(curve.confidence, curve.value, color=colour)
            look: Any = {"marker": marker, "color": colour, "markerfacecolor": "white"}
            look |= {"linestyle": "none" if curves else "-", "elinewidth": 0.8}
            ax.errorbar(bins.confidence, bins.value, interval(bins), **look)
            error = max(where(group, quantity="calibration_error").value.iloc[0], 0)
            # Above the panel, where no curve can run through it.
            place = (0.5, 1), (0, 3 + 10 * (stages - 1 - line)), "axes fraction", "offset points"
            ax.annotate(f"CE {error:.4f}", *place, ha="center", color=colour, fontsize=8)
        ax.set_title(rf"$\pi$ = {pi:.2g}", pad=6 + 10 * stages)
        ax.set(xlabel="confidence", aspect="equal")
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], ylim=(-0.05, 1.05))
    axes[0].set_ylabel("minority's true share")
    keys = {stage: key(*_STAGES[stage], "none") for stage in table.stage.unique()}
    legend(figure, keys | curves | {"perfect calibration": key(GREY, linestyle=":")})
    return figure


def imdb_reliability(table: pd.DataFrame) -> Figure:
    figure, facts = reliability(table), table.attrs
    sizes = f"{facts['counts'][0]:,} majority training rows, d = {facts['d']:,}"
    figure.suptitle(f"{facts['source']}\n{sizes}", parse_math=False)
    figure.set_figheight(3)
    return figure


def calibration_metrics(table: pd.DataFrame) -> Figure:
    figure, axes = panels(4, 3, 6.2, sharex="col", sharey="row")
    for row, (metric, name) in zip(axes, _METRICS.items(), strict=True):
        for ax, varied in zip(row, SYMBOLS, strict=True):
            compare(ax, where(table, quantity=metric, varied=varied), "x", INK)
        row[0].set(ylabel=name, ylim=(0, None))
    for ax, label in zip(axes[-1], SYMBOLS.values(), strict=True):
        ax.set_xlabel(label)
    legend(figure, method_keys())
    return figure


PLOTS = {
    "reliability": reliability,
    "calibration_metrics": calibration_metrics,
    "imdb_reliability": imdb_reliability,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
