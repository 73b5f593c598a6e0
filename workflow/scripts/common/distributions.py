"""Rows that draw and compare distributions of logits."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from common.tables import CLASSES, simulation, stacked
from imblogit.core.arrays import Array

# Kolmogorov's distance has tails no heavier than a Gaussian's with this deviation, times 1 / √n.
_KOLMOGOROV_SPREAD = 0.6
_DECILES = (0.1, 0.5, 0.9)


def histograms(logits: pd.DataFrame, *, margins: bool = False, bins: int = 40) -> pd.DataFrame:
    """A density for each class and kind of row. With `margins`, the pile on each stands apart."""
    width = np.ptp(logits.logit.quantile([0.0005, 0.9995])) / bins
    parts = []
    for (rows, y), group in logits.groupby(["rows", "y"], sort=False):
        values, start, label = y * group.logit.to_numpy(), 0.0, {"class": CLASSES[y]}
        if margins and rows == "training":
            edges = (y * group.logit).groupby(group.run).transform("min").to_numpy()
            piled, start = values - edges < 1e-7 * np.abs(edges), edges.mean()
            parts.append(
                pd.DataFrame([label | {"part": "margin", "x": y * start, "value": piled.mean()}])
            )
            # Each run has a margin of its own; moving them together keeps the edge sharp.
            values = (values - edges + start)[~piled]
        # Wider bins for a small class, which would otherwise be all noise.
        step = width * (2 if len(group) < 150 else 1)
        index, counts = np.unique(np.floor((values - start) / step), return_counts=True)
        bars = {
            "x": y * (start + (index + 0.5) * step),
            "width": step,
            "value": counts / len(group) / step,
        }
        parts.append(pd.DataFrame(label | {"part": f"{rows} histogram"} | bars))
    return stacked(*parts)


def law(part: str, density: Callable[[Array, int], Array], logits: pd.Series) -> pd.DataFrame:
    """Each class's density, over somewhat more than the range of these logits."""
    low, high = logits.quantile([0.0005, 0.9995])
    x = np.linspace(low - (high - low) / 10, high + (high - low) / 10, 241)
    return stacked(
        *(
            pd.DataFrame({"part": part, "class": name, "x": x, "value": density(x, y)})
            for y, name in CLASSES.items()
        )
    )


def distance(quantity: str, sample: Array, law: Callable[[Array], Array]) -> dict[str, Any]:
    """Kolmogorov's distance from a sample to a distribution function."""
    # Rounding must not split the pile on a margin.
    nudge = 1e-7 * np.abs(sample).max()
    at = np.append(sample - nudge, sample + nudge)
    gap = np.abs(np.searchsorted(np.sort(sample), at) / len(sample) - law(at)).max()
    return check(quantity, gap, _KOLMOGOROV_SPREAD / np.sqrt(len(sample)), 0)


def check(
    quantity: str, value: float, se: float, limit: float, runs: float = np.inf
) -> dict[str, Any]:
    """A row for a claim to read. Infinite `runs` mean that the standard error is known."""
    return {
        "part": "check",
        "quantity": quantity,
        "value": value,
        "se": se,
        "runs": runs,
        "limit": limit,
    }


def quantiles(logits: pd.DataFrame, limit: Callable[[float, int], float]) -> pd.DataFrame:
    """The outer deciles and the median of each run's logits, beside `limit(level, y)`."""
    found = logits.groupby(["run", "y"]).logit.quantile(np.array(_DECILES)).reset_index()
    found = found.rename(columns={"level_2": "level"}).assign(**{"class": found.y.map(CLASSES)})
    limits = {(level, y): float(limit(level, y)) for level in _DECILES for y in CLASSES}
    expected = [limits[key] for key in zip(found.level, found.y, strict=True)]
    name = f"{logits.rows.iloc[0]} quantile"
    return simulation(found[["class", "level"]], {name: found.logit}, {name: expected})
