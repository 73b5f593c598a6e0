"""Training and test logits on real data."""

import pandas as pd
from matplotlib.figure import Figure

from imblogit.plots.distributions import draw_logits, logit_keys
from imblogit.plots.style import legend, panels, source_line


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
