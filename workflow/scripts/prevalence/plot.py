"""The estimated share of the minority against its true one."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from common.style import compare
from common.tables import where
from common.theme import GREY, INK, OTHERS, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

# quantity: its name, colour and marker.
_METHODS = {
    "counting": ("counting max-margin's calls", OTHERS[2], "v"),
    "training": ("corrected by training logits", OTHERS[1], "s"),
    "left-out": ("corrected by left-out logits", INK, "o"),
    "model": ("model.shares", OTHERS[0], "D"),
}


def class_shares(table: pd.DataFrame) -> Figure:
    figure, [axes] = panels(1, 2, 3.4, sharey=True)
    for ax, (panel, rows) in zip(axes, table.groupby("panel", sort=False), strict=True):
        ax.axline((0, 0), slope=1, color=GREY, linestyle=":")
        for quantity, (_, colour, marker) in _METHODS.items():
            compare(ax, where(rows, quantity=quantity), "share", colour, marker, linestyle="none")
            limit = where(rows, quantity=quantity, series="theory")
            ax.plot(limit.share, limit.value, color=colour)
        ax.set(title=panel, xlabel="the minority's true share")
    axes[0].set_ylabel("its estimated share")
    keys = {name: key(colour, marker, "none") for name, colour, marker in _METHODS.values()}
    legend(figure, keys | {"theory": key(GREY), "the truth": key(GREY, linestyle=":")}, 3)
    return figure


PLOTS = {"class_shares": class_shares}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
