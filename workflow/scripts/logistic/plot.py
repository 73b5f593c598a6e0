"""Logistic regression and its proximal map."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from common.logit_panel import draw_logits, logit_keys
from common.style import compare, method_keys
from common.tables import where
from common.theme import GREY, INK, OTHERS, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def prox(table: pd.DataFrame) -> Figure:
    figure, [[left, right]] = panels(1, 2, 3.1)
    keys = {}
    for index, (gamma, rows) in enumerate(table.groupby("gamma")):
        colour = OTHERS[index % len(OTHERS)]
        for ax, quantity in ((left, "prox"), (right, "rescaled")):
            curve = where(rows, quantity=quantity)
            ax.plot(curve.x, curve.value, color=colour)
        keys[f"γ = {gamma:g}"] = key(colour)
    left.axline((0, 0), slope=1, color=GREY, linestyle=":")
    right.plot([-2, 1, 3], [1, 1, 3], color=INK, linestyle="--")
    left.set(title="the map", xlabel="test margin $x$")
    left.set_ylabel(r"training margin $\mathrm{prox}_{\gamma\ell}(x)$")
    right.set(title="rescaled, it becomes truncation", xlabel="$x$")
    right.set_ylabel(r"$\mathrm{prox}_{\gamma\ell}(x\,\log\gamma)\,/\,\log\gamma$")
    keys |= {"no change": key(GREY, linestyle=":"), "max(x, 1)": key(linestyle="--")}
    legend(figure, keys, 4)
    return figure


def ridgeless_limit(table: pd.DataFrame) -> Figure:
    figure, [[ax]] = panels(1, 1, 2.8, 4.2)
    compare(ax, table, "l2", INK)
    ax.set(xscale="log", xlabel=r"penalty $\lambda$")
    ax.set(ylabel="angle to max-margin (degrees)", ylim=(0, None))
    ax.invert_xaxis()
    legend(figure, method_keys())
    return figure


def logistic_logits(table: pd.DataFrame) -> Figure:
    ratios = table.groupby("delta")
    figure, [axes] = panels(1, ratios.ngroups, 2.9)
    for ax, (delta, rows) in zip(axes, ratios, strict=True):
        draw_logits(ax, rows)
        ax.set_title(rf"$\delta$ = {delta:g}  ($\delta_c$ = {table.attrs['threshold']:.2f})")
    axes[0].set_ylabel("density within the class")
    legend(figure, logit_keys(table))
    return figure


PLOTS = {
    "prox": prox,
    "ridgeless_limit": ridgeless_limit,
    "logistic_logits": logistic_logits,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
