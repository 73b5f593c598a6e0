"""A panel of logit distributions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from common.style import COLOURS
from common.tables import where
from imblogit.diagnosis.style import GREY, INK, MAJORITY, MINORITY, key

_OUTLINES = {"test histogram": "-", "left-out histogram": (0, (1, 1))}
_LAWS = {"test law": "--", "training law": "-."}
_NAMES = {
    "test law": "test, limit",
    "training law": "training, limit",
    "left-out histogram": "leave-one-out",
}


def draw_logits(ax: Axes, rows: pd.DataFrame, *, brief: bool = False) -> None:
    """Each class's densities integrate to 1, less the share written on its margin."""
    for (part, name), group in rows.dropna(subset=["class"]).groupby(["part", "class"]):
        colour = COLOURS[name]
        if part == "training histogram":
            ax.stairs(*_steps(group), fill=True, color=colour, alpha=0.35, linewidth=0)
        elif part in _OUTLINES:
            ax.stairs(*_steps(group), color=colour, linestyle=_OUTLINES[part], linewidth=1)
        elif part in _LAWS:
            ax.plot(group.x, group.value, color=colour, linestyle=_LAWS[part])
    ax.axvline(0, color=INK, linewidth=0.7)
    ax.set_ylim(0, 1.3 * ax.get_ylim()[1] if "margin" in set(rows.part) else None)
    for _, pile in where(rows, part="margin").iterrows():
        colour, side = COLOURS[pile["class"]], np.sign(pile.x)
        ax.axvline(pile.x, ymax=0.97, color=colour, linewidth=2.2)
        text = f"{pile.value:.0%}" + ("" if brief else " on the margin")
        if pd.notna(pile.get("limit")):
            text += f"\n(limit {pile.limit:.0%})"
        ax.annotate(
            text,
            (pile.x, 0.97),
            xycoords=("data", "axes fraction"),
            xytext=(4 * side, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="top",
            color=colour,
            fontsize=8,
        )
    ax.set_xlabel("logit")


def logit_keys(
    table: pd.DataFrame, classes: tuple[str, ...] = ("majority", "minority")
) -> dict[str, Any]:
    keys: dict[str, Any] = {
        name: Patch(color=c) for name, c in zip(classes, (MAJORITY, MINORITY), strict=True)
    }
    keys["training"] = Patch(color=GREY, alpha=0.45, linewidth=0)
    if "margin" in set(table.part):
        keys["training, on the margin"] = key(GREY, "|", "none", markersize=9, markeredgewidth=2.2)
    for part, linestyle in (_OUTLINES | _LAWS).items():
        if part in set(table.part):
            keys[_NAMES.get(part, "test")] = key(GREY, linestyle=linestyle)
    return keys


def _steps(bars: pd.DataFrame) -> tuple[Any, Any]:
    """Heights and edges, with the empty bins filled in."""
    width, left = bars.width.iloc[0], bars.x.min()
    index = np.round((bars.x - left) / width).astype(int)
    return np.bincount(index, bars.value), left + width * (np.arange(index.max() + 2) - 0.5)
