"""Errors across the margin ratio and the imbalance, and what the ratio does to a fit."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.figure import Figure

from common.style import (
    COLOURS,
    MARKERS,
    SYMBOLS,
    error_keys,
    method_keys,
    remark,
    three_errors,
)
from common.tables import CLASSES, where
from common.theme import GREY, INK, OTHERS, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def error_vs_tau(table: pd.DataFrame) -> Figure:
    groups, sizes = table.groupby(["n", "d", "pi"]), table.groupby(["n", "d"]).ngroups
    figure, axes = panels(sizes, table.pi.nunique(), 0.7 + 1.8 * sizes, sharex=True, sharey="row")
    for ax, ((n, d, pi), rows) in zip(axes.flat, groups, strict=True):
        three_errors(ax, rows, "tau")
        ax.set_title(rf"$n$ = {n:,.0f}, $d$ = {d:,.0f}, $\pi$ = {pi:g}")
        best, shown = where(rows, series="optimum").tau.iloc[0], where(rows, series="theory").tau
        text = rf" $\tau_\mathrm{{opt}}$ = {best:.2f}"
        if shown.min() <= best <= shown.max():
            ax.axvline(best, color=GREY, linestyle=":")
            remark(ax, best, 0.9, text)
        else:
            ax.text(0.3, 0.9, text, transform=ax.transAxes)
    _label(axes, r"margin ratio $\tau$")
    legend(figure, error_keys() | method_keys())
    return figure


def error_vs_pi(table: pd.DataFrame) -> Figure:
    groups, sizes = table.groupby(["n", "d", "mu"]), table.groupby(["n", "d"]).ngroups
    signals = table.mu.nunique()
    figure, axes = panels(2 * sizes, signals, 0.7 + 3 * sizes, sharex=True, sharey="row")
    for index, ((n, d, mu), rows) in enumerate(groups):
        row, column = divmod(index, signals)
        for ax, margin in zip(axes[2 * row :, column], ("plain", "rebalanced"), strict=False):
            three_errors(ax, where(rows, margin=margin), "share")
            ax.text(0.97, 0.88, margin, transform=ax.transAxes, ha="right")
        axes[2 * row, column].set_title(rf"$n$ = {n:,.0f}, $d$ = {d:,.0f}, $\|\mu\|$ = {mu:g}")
    _label(axes, SYMBOLS["pi"])
    legend(figure, error_keys() | method_keys())
    return figure


def _label(axes: Any, variable: str) -> None:
    for ax in axes[-1]:
        ax.set_xlabel(variable)
    for ax in axes[:, 0]:
        ax.set_ylabel("test error")
        ax.set_ylim(bottom=-0.02 * ax.get_ylim()[1])


def optimal_tau(table: pd.DataFrame) -> Figure:
    figure, [[left, right]] = panels(1, 2, 2.9, sharex=True)
    wide = table.pivot(index="pi", columns="quantity", values="value")
    for colour, sign, side in zip(OTHERS, (1, -1), "><", strict=False):
        size = sign * wide.tau_opt
        left.loglog(size.where(size > 0), color=colour, label=rf"$\tau_\mathrm{{opt}} {side} 0$")
    right.loglog(wide["shift"].where(wide["shift"] > 0.01), color=INK, label=r"shift $-\beta_0$")
    left.set(ylabel=r"$|\tau_\mathrm{opt}|$", title="best margin ratio")
    left.set_ylim(0.5, 3 * wide.reference.max())
    right.set(ylabel="shift of the logit", title="intercept shift with the same effect")
    if pole := table.attrs["pole"]:
        left.axvline(pole, color=GREY, linestyle=":", label=rf"pole at $\pi$ = {pole:.2g}")
    for ax in (left, right):
        ax.loglog(wide.reference, color=GREY, linestyle="--", label=r"$1/\sqrt{\pi\delta}$")
        ax.set_xlabel(SYMBOLS["pi"])
        ax.legend(loc="lower left")
    return figure


def margin_geometry(table: pd.DataFrame) -> Figure:
    ratios = table.groupby("tau")
    figure, [axes] = panels(1, ratios.ngroups, 3.8, 6.4, sharex=True, sharey=True)
    for ax, (tau, rows) in zip(axes, ratios, strict=True):
        for name in CLASSES.values():
            points, margin = where(rows, series=name), where(rows, series=f"{name} margin")
            ax.plot(points.x1, points.x2, MARKERS[name], color=COLOURS[name])
            ax.axline(*margin[["x1", "x2"]].to_numpy(), color=COLOURS[name], linestyle="--")
        ax.axline(*where(rows, series="boundary")[["x1", "x2"]].to_numpy(), color=INK)
        ax.set(title=rf"$\tau$ = {tau:g}", xlabel="$x_1$", aspect="equal")
    limit = 0.3 + where(table, series=[*CLASSES.values()])[["x1", "x2"]].abs().max(axis=None)
    axes[0].set(xlim=(-limit, limit), ylim=(-limit, limit), ylabel="$x_2$")
    classes = {
        n: key(COLOURS[n], MARKERS[n], "none", markerfacecolor=None) for n in CLASSES.values()
    }
    legend(figure, classes | {"boundary": key(), "margins": key(GREY, linestyle="--")})
    return figure


PLOTS = {
    "margin_geometry": margin_geometry,
    "error_vs_tau": error_vs_tau,
    "error_vs_pi": error_vs_pi,
    "optimal_tau": optimal_tau,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
