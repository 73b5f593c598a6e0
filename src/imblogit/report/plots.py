"""The report's small plots, as the marks that `panel.svg` draws."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from imblogit.diagnosis.class_pairs import ClassPair
from imblogit.forecasting.learning_curves import LearningCurve
from imblogit.rebalanced.scores import RECALL_AT_RATE

# A class of the page's style sheet, and the x and y of some points.
Mark = tuple[str, Any, Any]
# An axis of rates reaches at least this far, so that its ticks are whole percents.
_SHORTEST_AXIS = 0.04


@dataclass(frozen=True)
class Axis:
    """`ticks` maps positions to their labels."""

    label: str
    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def over(cls, label: str, low: float, high: float, form: str = "{:g}") -> "Axis":
        """With up to five round ticks."""
        high = high if high > low else low + 1
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10((high - low) / 4))
        step = steps[np.argmax(4.5 * steps >= high - low)]
        multiples = np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1)
        # Adding 0 turns −0 into 0.
        ticks = step * multiples + 0.0
        return cls(label, low, high, {tick: form.format(tick) for tick in ticks})

    def share(self, values: ArrayLike) -> Any:
        return np.clip((np.asarray(values) - self.low) / (self.high - self.low), 0, 1)


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    marks: list[Mark]


def logits(pair: ClassPair) -> Panel:
    marks: list[Mark] = []
    for own, rows in pair.logits.groupby("own"):
        colour = "own" if own else "rival"
        bins = int(np.clip(1.6 * np.sqrt(len(rows)), 6, 40))
        edges = np.histogram_bin_edges(rows[["training", "left_out"]], bins)
        for kind, values in (("area", rows.training), ("line", rows.left_out)):
            density, _ = np.histogram(values, edges, density=True)
            marks.append((f"{kind} {colour}", edges.repeat(2), np.pad(density.repeat(2), 1)))
    all_edges = np.concatenate([x for _, x, _ in marks])
    top = 1.05 * max(y.max() for _, _, y in marks)
    return Panel(
        title=f"{pair.name} against {pair.rival}",
        x=Axis.over("logit, for the class", min(all_edges.min(), 0), max(all_edges.max(), 0)),
        y=Axis("density", 0, top, {}),
        marks=[*marks, ("line", [0, 0], [0, top])],
    )


def trade_off(pair: ClassPair) -> Panel:
    rate, error = pair.operating_point
    reach = min(1, max(_SHORTEST_AXIS, 4 * rate))
    curve = pair.trade_off[pair.trade_off.false_positive_rate <= reach]
    steps = ("line", curve.false_positive_rate.repeat(2)[1:], curve.error.repeat(2)[:-1])
    return Panel(
        title=pair.name,
        x=Axis.over("false positive rate", 0, reach, "{:.0%}"),
        y=Axis.over("share missed", 0, 1, "{:.0%}"),
        marks=[steps, ("dots large found", [rate], [error])],
    )


def shape(pair: ClassPair) -> Panel:
    gaussian = pair.quantiles.gaussian
    observed = pair.quantiles.observed
    reach = max(1.1 * observed.abs().max(), 2.5)
    return Panel(
        title=pair.name,
        x=Axis.over("Gaussian quantile", -2.5, 2.5),
        y=Axis.over("left-out logit", -reach, reach),
        marks=[("line guide", [-2.5, 2.5], [-2.5, 2.5]), ("dots own", gaussian, observed)],
    )


def reliability(bins: pd.DataFrame) -> Panel:
    marks: list[Mark] = [("line guide", [0, 1], [0, 1])]
    for row in bins.itertuples():
        marks.append(("line found", [row.confidence, row.confidence], [row.low, row.high]))
    marks.append(("dots large found", bins.confidence, bins.frequency))
    return Panel(
        title="",
        x=Axis.over("stated probability", 0, 1, "{:.0%}"),
        y=Axis.over("true share", 0, 1, "{:.0%}"),
        marks=marks,
    )


def more_rows(curve: LearningCurve, row_noun: str) -> Panel:
    errors = curve.errors
    x = np.log2(errors.index.to_numpy())
    ticks = {np.log2(n): _short(int(n)) for n in curve.rows * 2 ** np.arange(4)}
    return Panel(
        title=curve.name,
        x=Axis(f"its training {row_noun}s", x[0], x[-1], ticks),
        y=Axis.over("error", 0, min(max(errors.high.max(), _SHORTEST_AXIS), 1), "{:.0%}"),
        marks=[
            ("area found", np.append(x, x[::-1]), np.append(errors.low, errors.high.iloc[::-1])),
            ("line found", x, errors.error),
            ("dots large", [np.log2(curve.rows)], [errors.error[curve.rows]]),
        ],
    )


def views(table: pd.DataFrame) -> list[Panel]:
    """The curves over views that are numbered, as layers are. Others have no order to draw."""
    if table.index.dtype.kind not in "iu":
        return []
    table = table.dropna().sort_index()
    x = table.index.to_numpy()
    across = Axis.over("view", x[0], x[-1])
    across = replace(across, ticks={at: text for at, text in across.ticks.items() if at % 1 == 0})
    curves = {
        "balanced error": ["error", "low", "high"],
        "gap to the best view": ["gap", "gap_low", "gap_high"],
        "recall at 1% false positives": [f"{RECALL_AT_RATE}{end}" for end in ("", "_low", "_high")],
    }
    panels = []
    for title, columns in curves.items():
        value, low, high = table[columns].to_numpy().T
        marks: list[Mark] = [
            ("area found", np.append(x, x[::-1]), np.append(low, high[::-1])),
            ("line guide", x[[0, -1]], [0, 0]),
            ("line found", x, value),
            ("dots found", x, value),
        ]
        up = Axis.over("", min(low.min(), 0), max(high.max(), _SHORTEST_AXIS), "{:.0%}")
        panels.append(Panel(title, across, up, marks))
    return panels


def _short(count: int) -> str:
    return f"{count / 1000:.0f}k" if count >= 10_000 else str(count)
