"""Training logits of the mixture over their test law."""

import pandas as pd
from matplotlib.figure import Figure

from imblogit.plots.distributions import draw_logits, logit_keys
from imblogit.plots.style import legend, panels, source_line


def gmm_logits(table: pd.DataFrame) -> Figure:
    figure, [[ax]] = panels(1, 1, 3.3, 6)
    draw_logits(ax, table)
    ax.set_ylabel("density within the class")
    ax.text(
        0,
        0.72,
        "boundary ",
        transform=ax.get_xaxis_transform(),
        rotation=90,
        ha="right",
        va="bottom",
        fontsize=8,
    )
    source_line(figure, table.attrs)
    legend(figure, logit_keys(table))
    return figure
