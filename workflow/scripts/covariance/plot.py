"""Errors and logits under other noise."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.figure import Figure

from common.logit_panel import draw_logits, logit_keys
from common.style import (
    COLOURS,
    MARKERS,
    compare,
    error_keys,
    method_keys,
    plain_ticks,
    three_errors,
)
from common.tables import where
from common.theme import INK, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def anisotropic(table: pd.DataFrame) -> Figure:
    figure, axes = panels(3, 4, 5.8)
    for column, (family, rows) in zip(axes.T, table.groupby("panel", sort=False), strict=True):
        power_law = family == "power law"
        for ax, method, first in zip(column, ("max-margin", "logistic"), axes[:, 0], strict=False):
            three_errors(ax, where(rows, method=method), "strength")
            ax.set(xlabel="exponent" if power_law else "spike's variance")
            first.set_ylabel(f"test error, {method}")
            if ax is not first:
                ax.sharey(first)
            if not power_law:
                plain_ticks(ax, where(rows, series="simulation").strength.unique())
        column[0].set_title(family)
        draw_logits(column[2], rows, brief=True)
        column[2].set_title(f"{'exponent' if power_law else 'variance'} {rows.strength.max():g}")
    axes[2, 0].set_ylabel("density, max-margin")
    legend(figure, _all_keys(table), 4)
    return figure


def non_gaussian(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 4, 4.3, sharex="col")
    for row, (layout, rows) in zip(axes, table.groupby("layout", sort=False), strict=True):
        for ax, (noise, logits) in zip(row, rows.groupby("noise", sort=False), strict=False):
            draw_logits(ax, logits, brief=True)
            ax.set(title=noise, xlim=(-5.5, 5.5))
        row[0].set_ylabel(f"{layout}\ndensity")
        for name, colour in COLOURS.items():
            errors = where(rows, quantity=name)
            row[3].axhline(
                where(errors, series="limit").value.iloc[0], color=colour, linestyle="--"
            )
            compare(row[3], errors, "noise", colour, MARKERS[name], "none")
        row[3].set(title="test error", xlim=(-0.5, 2.5))
        row[3].tick_params("x", labelrotation=30, labelrotation_mode="xtick")
    axes[1, 3].sharey(axes[0, 3])
    axes[0, 3].set_ylim(-0.015, 1.15 * where(table, series="simulation").value.max())
    keys = logit_keys(table) | {"balanced": key(INK, "o", "none")}
    keys["Gaussian limit"] = keys.pop("test, limit")
    legend(figure, keys, 4)
    return figure


def unequal_covariances(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 3, 4.6)
    for row, (family, rows) in zip(axes, table.groupby("panel", sort=False), strict=True):
        turns, strengths = (
            "turns" in str(family),
            where(rows, series="simulation").strength.unique(),
        )
        row[1].sharey(row[0])
        for ax, method in zip(row, ("max-margin", "logistic"), strict=False):
            three_errors(ax, where(rows, method=method), "strength")
            ax.set(title=method, xlabel="angle, degrees" if turns else "ratio of variances")
            ax.set_xticks(strengths) if turns else plain_ticks(ax, strengths)
        row[0].set_ylabel(f"{family}\ntest error")
        draw_logits(row[2], rows, brief=True)
        last = f"{strengths.max():g}°" if turns else f"a ratio of {strengths.max():g}"
        row[2].set(title=f"max-margin at {last}", ylabel="density")
    legend(figure, _all_keys(table), 4)
    return figure


def _all_keys(table: pd.DataFrame) -> dict[str, Any]:
    """The errors come first, and their lines stand for the classes' histograms too."""
    return error_keys() | method_keys() | logit_keys(table) | error_keys()


PLOTS = {
    "anisotropic": anisotropic,
    "non_gaussian": non_gaussian,
    "unequal_covariances": unequal_covariances,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
