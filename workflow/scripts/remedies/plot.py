"""Leave-one-out logits, and the remedies for imbalance."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from common.logit_panel import draw_logits, logit_keys
from common.style import interval
from common.tables import where
from common.theme import OTHERS, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_METRICS = {"balanced": "balanced error", "brier": "Brier score"}


def loo_logits(table: pd.DataFrame) -> Figure:
    figure, [axes] = panels(1, 2, 2.9)
    for ax, (panel, rows) in zip(axes, table.groupby("panel", sort=False), strict=True):
        draw_logits(ax, rows, brief=True)
        ax.set_title(panel)
    axes[0].set_ylabel("density within the class")
    legend(figure, logit_keys(table))
    return figure


def remedies(table: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 2, 4.6, sharey=True)
    for row, (panel, rows) in zip(axes, table.groupby("panel", sort=False), strict=True):
        for ax, (metric, name) in zip(row, _METRICS.items(), strict=True):
            scores = where(rows, quantity=metric)
            colours = np.where(scores.remedy == "RebalancedClassifier", OTHERS[0], "#BBBBBB")
            look = {"xerr": interval(scores), "color": colours, "error_kw": {"elinewidth": 0.8}}
            bars = ax.barh(scores.remedy, scores.value, **look)
            ax.bar_label(bars, fmt="%.3f", padding=3, fontsize=7.5)
            ax.set(title=f"{name}, {panel}", xmargin=0.17)
    axes[0, 0].invert_yaxis()
    return figure


PLOTS = {
    "loo_logits": loo_logits,
    "remedies": remedies,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
