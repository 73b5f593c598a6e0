"""Reliability diagrams and calibration metrics."""

import pandas as pd
from matplotlib.figure import Figure

from common import drawing
from common.style import SYMBOLS, compare, method_keys
from common.tables import where
from common.theme import GREY, INK, MINORITY, OTHERS, key, legend, panels

_STAGES = {"rebalanced": (MINORITY, "o"), "repaired": (OTHERS[0], "s")}
_METRICS = {
    "calibration_error": "calibration error",
    "mse": "mean squared error",
    "confidence_error": "confidence error",
    "error": "test error",
}


def reliability(table: pd.DataFrame) -> Figure:
    shares = table.sort_values("pi", ascending=False, kind="stable").groupby("pi", sort=False)
    figure, [axes] = panels(1, shares.ngroups, 2.75, sharex=True, sharey=True)
    for ax, (pi, rows) in zip(axes, shares, strict=True):
        ax.plot([0, 1], [0, 1], color=GREY, linestyle=":")
        for line, (stage, group) in enumerate(rows.groupby("stage")):
            colour, marker = _STAGES[stage]
            curve, bins = where(group, series="theory"), where(group, series="bins")
            ax.plot(curve.confidence, curve.value, color=colour)
            joined = "none" if "theory" in set(table.series) else "-"
            look = {"marker": marker, "color": colour, "markerfacecolor": "white"}
            ax.plot(bins.confidence, bins.value, linestyle=joined, **look)
            error = max(where(group, series="simulation").value.iloc[0], 0)
            ax.text(0.03, 0.92 - 0.1 * line, f"CE {error:.4f}", color=colour, fontsize=8)
        ax.set(title=rf"$\pi$ = {pi:.3g}", xlabel="confidence", aspect="equal")
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    axes[0].set_ylabel("true share of the minority")
    keys = {stage: key(*_STAGES[stage], "none") for stage in table.stage.unique()}
    limit = {"limit": key(MINORITY)} if "theory" in set(table.series) else {}
    legend(figure, keys | limit | {"perfect calibration": key(GREY, linestyle=":")})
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


if __name__ == "__main__":
    drawing.plot(globals())
