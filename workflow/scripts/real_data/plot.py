"""Real fits over their forecasts, across the margin ratio and the imbalance."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calibration.plot import reliability
from common.style import SYMBOLS, error_keys, heading, plain_ticks, remark, three_errors
from common.tables import where
from common.theme import GREY, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def real_rebalancing(table: pd.DataFrame) -> Figure:
    figure, [[left, middle, right]] = panels(1, 3, 3.1, sharey=True)
    _against_tau(left, table)
    _against_pi(middle, table, "plain")
    _against_pi(right, table, "rebalanced")
    return _finished(figure, table)


def real_error_vs_tau(table: pd.DataFrame) -> Figure:
    figure, [[ax]] = panels(1, 1, 3.6)
    _against_tau(ax, table)
    return _finished(figure, table)


def real_error_vs_pi(table: pd.DataFrame) -> Figure:
    margins = table.margin.unique()
    figure, [axes] = panels(1, len(margins), 3.2, sharex=True, sharey=True)
    for ax, margin in zip(axes, margins, strict=True):
        _against_pi(ax, table, margin)
    return _finished(figure, table)


def real_reliability(table: pd.DataFrame) -> Figure:
    figure = reliability(table)
    _name_the_data(figure, table)
    figure.set_figheight(3.2)
    return figure


def _against_tau(ax: Axes, table: pd.DataFrame) -> None:
    rows = where(table, panel="tau")
    three_errors(ax, rows, "tau")
    ax.set(title=rf"$\pi$ = {rows.share.iloc[0]:.2g}", xlabel=r"margin ratio $\tau$")
    plain_ticks(ax, np.geomspace(rows.tau.min(), rows.tau.max(), 4).round(2))
    best = table.attrs["tau_opt"]
    if best is not None and rows.tau.min() <= best <= rows.tau.max():
        ax.axvline(best, color=GREY, linestyle=":")
        on_the_left = best**2 > rows.tau.min() * rows.tau.max()
        text = rf" forecast $\tau_\mathrm{{opt}}$ = {best:.2g} "
        remark(ax, best, 0.97, text, va="top", ha="right" if on_the_left else "left", fontsize=7.5)


def _against_pi(ax: Axes, table: pd.DataFrame, margin: str) -> None:
    rows = where(table, panel="pi", margin=margin)
    three_errors(ax, rows, "share")
    ax.set(title=margin, xlabel=SYMBOLS["pi"])
    ticks = np.array([0.001, 0.003, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5])
    plain_ticks(ax, ticks[(ticks > 0.8 * rows.share.min()) & (ticks < 1.2 * rows.share.max())])


def _finished(figure: Figure, table: pd.DataFrame) -> Figure:
    ax = figure.axes[0]
    top = min(max(ax.get_ylim()[1], 0.05), 1.03)
    ax.set(ylabel="test error", ylim=(-0.02 * top, top))
    _name_the_data(figure, table)
    keys = error_keys() | {"real fits": key(GREY, "o", "none")}
    if "forecast" in set(table.series):
        keys["forecast"] = key(GREY)
    legend(figure, keys)
    return figure


def _name_the_data(figure: Figure, table: pd.DataFrame) -> None:
    facts = table.attrs
    majority, minority = facts["classes"]
    text = f"{facts['source']}\n{minority} (minority) against {majority}, d = {facts['d']:,}"
    heading(figure, text)


PLOTS = {"real_rebalancing": real_rebalancing}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
