"""Joint logits of three classes."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.figure import Figure

from common.style import source_line
from common.theme import GREY, INK, OTHERS, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_TEST: Any = {"color": INK, "linestyle": "--", "linewidth": 0.8, "zorder": 3}
_LIMIT: Any = {"color": OTHERS[1], "linewidth": 1.4}


def joint_logits(table: pd.DataFrame) -> Figure:
    figure, [axes] = panels(1, 3, 3.3)
    for ax, (name, rows) in zip(axes, table.groupby("class", sort=False), strict=True):
        (_, points), *contours = rows.groupby("series", sort=False)
        look: Any = {"alpha": 0.5, "linewidths": 0, "rasterized": True}
        ax.scatter(points.lead1, points.lead2, 2 if len(points) > 1000 else 5, OTHERS[0], **look)
        for series, contour in contours:
            style = _LIMIT if "limit" in str(series) else _TEST
            ax.plot(contour.lead1, contour.lead2, **style)
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.axvline(0, color=GREY, linewidth=0.6)
        first, second = (other for other in table.attrs["classes"] if other != name)
        ax.set_title(f"rows of {name}", parse_math=False)
        ax.set_xlabel(f"logit's lead over {first}", parse_math=False)
        ax.set_ylabel(f"logit's lead over {second}", parse_math=False)
    source_line(figure, table.attrs)
    keys = {"training rows": key(OTHERS[0], "o", "none", markerfacecolor=OTHERS[0])}
    keys["test rows: 50, 90 and 99% Gaussian contours"] = key(linestyle="--")
    legend(figure, keys | ({"their limit": key(OTHERS[1])} if "means" in table.attrs else {}))
    return figure


PLOTS = {
    "multiclass_gmm": joint_logits,
    "multiclass_cifar": joint_logits,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
