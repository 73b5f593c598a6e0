"""The report's small plots, as the marks that `panel.svg` draws."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from imblogit.diagnosis.findings import Contest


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
        ticks = step * np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1) + 0.0
        return cls(label, low, high, {tick: form.format(tick) for tick in ticks})

    def share(self, values: ArrayLike) -> Any:
        return np.clip((np.asarray(values) - self.low) / (self.high - self.low), 0, 1)


@dataclass(frozen=True)
class Panel:
    """Each of the `marks` has a class of the page's style sheet, and its points' x and y."""

    title: str
    x: Axis
    y: Axis
    marks: list[tuple[str, Any, Any]]


def logits(contest: Contest) -> Panel:
    marks: list[tuple[str, Any, Any]] = []
    for own, rows in contest.logits.groupby("own"):
        bins = int(np.clip(1.6 * np.sqrt(len(rows)), 6, 40))
        edges = np.histogram_bin_edges(rows[["training", "left_out"]], bins)
        for kind, values in (("area", rows.training), ("line", rows.left_out)):
            heights = np.pad(np.histogram(values, edges, density=True)[0].repeat(2), 1)
            marks.append((f"{kind} {'own' if own else 'rival'}", edges.repeat(2), heights))
    x, top = np.concatenate([m[1] for m in marks]), 1.05 * max(m[2].max() for m in marks)
    axes = (
        Axis.over("logit, for the class", min(x.min(), 0), max(x.max(), 0)),
        Axis("density", 0, top, {}),
    )
    return Panel(
        f"{contest.name} against {contest.rival}", *axes, [*marks, ("line", [0, 0], [0, top])]
    )


def trade_off(contest: Contest) -> Panel:
    curve, (rate, error) = contest.trade_off, contest.operating_point
    x = Axis.over("false positive rate", 0, min(1, max(0.04, 4 * rate)), "{:.0%}")
    curve = curve[curve.false_positive_rate <= x.high]
    steps = curve.false_positive_rate.repeat(2)[1:], curve.error.repeat(2)[:-1]
    marks = [("line", *steps), ("dots large found", [rate], [error])]
    return Panel(contest.name, x, Axis.over("share missed", 0, 1, "{:.0%}"), marks)


def shape(contest: Contest) -> Panel:
    gaussian, observed = contest.quantiles.gaussian, contest.quantiles.observed
    x, reach = Axis.over("Gaussian quantile", -2.5, 2.5), max(1.1 * observed.abs().max(), 2.5)
    marks = [("line guide", [-2.5, 2.5], [-2.5, 2.5]), ("dots own", gaussian, observed)]
    return Panel(contest.name, x, Axis.over("left-out logit", -reach, reach), marks)


def reliability(bins: pd.DataFrame) -> Panel:
    axes = (Axis.over(label, 0, 1, "{:.0%}") for label in ("stated probability", "true share"))
    marks: list[tuple[str, Any, Any]] = [("line guide", [0, 1], [0, 1])]
    marks += [("line found", [b.confidence] * 2, [b.low, b.high]) for b in bins.itertuples()]
    marks += [("dots large found", bins.confidence, bins.frequency)]
    return Panel("", next(axes), next(axes), marks)


def more_rows(name: str, curve: dict[str, Any], row: str) -> Panel:
    n, rows = np.log2(curve["n"]), curve["rows"]
    ticks = {
        np.log2(t): f"{t / 1000:.0f}k" if t >= 10_000 else str(t) for t in rows * 2 ** np.arange(4)
    }
    marks = [
        ("area found", np.append(n, n[::-1]), curve["low"] + curve["high"][::-1]),
        ("line found", n, curve["error"]),
        ("dots large", [np.log2(rows)], [curve["error"][curve["n"].index(rows)]]),
    ]
    y = Axis.over("error", 0, min(max(*curve["high"], 0.04), 1), "{:.0%}")
    return Panel(name, Axis(f"its training {row}s", n[0], n[-1], ticks), y, marks)
