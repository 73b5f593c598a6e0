"""Joint logits of three classes."""

import pandas as pd
from matplotlib.figure import Figure

from common import drawing
from common.style import source_line
from common.tables import where
from imblogit.diagnosis.style import GREY, INK, OTHERS, key, legend, panels


def joint_logits(table: pd.DataFrame) -> Figure:
    figure, [axes] = panels(1, 3, 3.3)
    classes = table.attrs["classes"]
    for ax, (code, rows) in zip(axes, table.groupby("code"), strict=True):
        points = where(rows, part="training")
        size = 2 if len(points) > 1000 else 5
        ax.scatter(
            points.lead1, points.lead2, size, OTHERS[0], alpha=0.5, linewidths=0, rasterized=True
        )
        for _, contour in where(rows, part="contour").groupby("mass"):
            ax.plot(contour.lead1, contour.lead2, color=INK, linestyle="--", linewidth=0.8)
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.axvline(0, color=GREY, linewidth=0.6)
        first, second = (name for other, name in enumerate(classes) if other != code)
        ax.set_title(f"rows of {classes[int(code)]}", parse_math=False)
        ax.set_xlabel(f"logit's lead over {first}", parse_math=False)
        ax.set_ylabel(f"logit's lead over {second}", parse_math=False)
    source_line(figure, table.attrs)
    dot = key(OTHERS[0], "o", "none", markerfacecolor=OTHERS[0])
    legend(
        figure,
        {"training rows": dot, "test rows: 50, 90 and 99% Gaussian contours": key(linestyle="--")},
    )
    return figure


multiclass_gmm = multiclass_cifar = joint_logits


if __name__ == "__main__":
    drawing.plot(globals())
