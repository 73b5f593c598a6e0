"""A panel of logit distributions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from common.style import COLOURS
from common.tables import where
from common.theme import GREY, INK, MAJORITY, MINORITY, key

_OUTLINES = {"test histogram": "-", "left-out histogram": (0, (1, 1))}
_LAWS = {"test law": "--", "training law": "-.", "test forecast": "--"}
_NAMES = ["test", "leave-one-out", "test, limit", "training, limit", "test, forecast"]


def draw_logits(ax: Axes, rows: pd.DataFrame, *, brief: bool = False) -> None:
    """Each class's densities integrate to 1, less the share written on its margin."""
    for (series, name), group in rows.groupby(["series", "class"]):
        colour = COLOURS[name]
        if series == "training histogram":
            ax.stairs(*_steps(group), fill=True, color=colour, alpha=0.35, linewidth=0)
        elif series in _OUTLINES:
            ax.stairs(*_steps(group), color=colour, linestyle=_OUTLINES[series], linewidth=1)
        elif series in _LAWS:
            ax.plot(group.logit, group.value, color=colour, linestyle=_LAWS[series])
    ax.axvline(0, color=INK, linewidth=0.7)
    ax.set_ylim(0, 1.3 * ax.get_ylim()[1] if "margin" in set(rows.series) else None)
    for name, (pile, *limits) in where(rows, quantity="share").groupby("class").value:
        colour, x = COLOURS[name], where(rows, series="margin", **{"class": name}).logit.item()
        ax.axvline(x, ymax=0.97, color=colour, linewidth=2.2)
        text = f"{pile:.0%}" + " on the margin" * (not brief)
        word = "forecast" if "test forecast" in set(rows.series) else "limit"
        text += "".join(f"\n({word} {limit:.0%})" for limit in limits)
        look: Any = {"ha": "left" if x > 0 else "right", "va": "top", "color": colour}
        place = ax.get_xaxis_transform(), "offset points"
        ax.annotate(text, (x, 0.97), (4 * np.sign(x), 0), *place, fontsize=8, **look)
    ax.set_xlabel("logit")


def logit_keys(table: pd.DataFrame, classes: Sequence[str] = ("majority", "minority")) -> dict:
    keys: dict[str, Any] = {classes[0]: Patch(color=MAJORITY), classes[1]: Patch(color=MINORITY)}
    keys["training"] = Patch(color=GREY, alpha=0.45, linewidth=0)
    if "margin" in set(table.series):
        keys["training, on the margin"] = key(GREY, "|", "none", markersize=9, markeredgewidth=2.2)
    for name, (series, linestyle) in zip(_NAMES, (_OUTLINES | _LAWS).items(), strict=True):
        if series in set(table.series):
            keys[name] = key(GREY, linestyle=linestyle)
    return keys


def _steps(bars: pd.DataFrame) -> tuple[Any, Any]:
    """Heights and edges, with the empty bins filled in."""
    width, left = bars.width.iloc[0], bars.logit.min()
    index = np.round((bars.logit - left) / width).astype(int)
    return np.bincount(index, bars.value), left + width * (np.arange(index.max() + 2) - 0.5)
