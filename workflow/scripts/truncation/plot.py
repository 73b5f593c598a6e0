"""Training logits over test logits."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from common.logit_panel import draw_logits, logit_keys
from common.style import remark, source_line
from common.theme import legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def gmm_logits(table: pd.DataFrame) -> Figure:
    figure, [[ax]] = panels(1, 1, 3.3, 6)
    draw_logits(ax, table)
    ax.set_ylabel("density within the class")
    remark(ax, 0, 0.72, "boundary ", rotation=90, ha="right", va="bottom", fontsize=8)
    source_line(figure, table.attrs)
    legend(figure, logit_keys(table))
    return figure


def real_logits(table: pd.DataFrame) -> Figure:
    methods = table.groupby("panel", sort=False)
    figure, [axes] = panels(1, methods.ngroups, 3.1)
    for ax, (method, rows) in zip(axes, methods, strict=True):
        draw_logits(ax, rows, brief=True)
        ax.set_title(method)
    axes[0].set_ylabel("density within the class")
    source_line(figure, table.attrs)
    legend(figure, logit_keys(table, table.attrs["classes"]))
    return figure


PLOTS = {
    "gmm_logits": gmm_logits,
    "ifnb_logits": real_logits,
    "pbmc_logits": real_logits,
    "cifar_logits": real_logits,
    "imdb_logits": real_logits,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
