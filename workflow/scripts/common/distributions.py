"""Rows that draw and compare distributions of logits."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from common.tables import CLASSES, check, simulation, stacked
from imblogit.core.arrays import Array
from imblogit.theory.unequal import TwoClassLimit

# Kolmogorov's distance has tails no heavier than a Gaussian's with this deviation, times 1 / √n.
_KOLMOGOROV_SPREAD = 0.6
_DECILES = (0.1, 0.5, 0.9)


def histograms(logits: pd.DataFrame, *, margins: bool = False, bins: int = 40) -> pd.DataFrame:
    """A density for each class and kind of row. With `margins`, the pile on each stands apart."""
    width, parts = np.ptp(logits.logit.quantile([0.0005, 0.9995])) / bins, []
    for (rows, y), group in logits.groupby(["rows", "y"], sort=False):
        values, start = y * group.logit.to_numpy(), 0.0
        if margins and rows == "training":
            edges = (y * group.logit).groupby(group.run).transform("min").to_numpy()
            piled, start = values - edges < 1e-7 * np.abs(edges), edges.mean()
            parts.append(_bars("margin", y, [y * start], 0, "share", piled.mean()))
            # Each run has a margin of its own; moving them together keeps the edge sharp.
            values = (values - edges + start)[~piled]
        # Wider bins for a small class, which would otherwise be all noise.
        step = width * (2 if len(group) < 150 else 1)
        index, counts = np.unique(np.floor((values - start) / step), return_counts=True)
        centres, heights = y * (start + (index + 0.5) * step), counts / len(group) / step
        parts.append(_bars(f"{rows} histogram", y, centres, step, "density", heights))
    return stacked(*parts)


def law(series: str, density: Callable[[Array, int], Array], logits: pd.Series) -> pd.DataFrame:
    """Each class's density, over somewhat more than the range of these logits."""
    low, high = logits.quantile([0.0005, 0.9995])
    x = np.linspace(low - (high - low) / 10, high + (high - low) / 10, 241)
    return stacked(*(_bars(series, y, x, 0, "density", density(x, y)) for y in CLASSES)).assign(
        se=0
    )


def beside_limit(
    logits: pd.DataFrame, limit: TwoClassLimit, series: str, bins: int = 40
) -> pd.DataFrame:
    """Their histograms, with the limit's test law and any shares on the margin."""
    bars = histograms(logits, margins=bool(np.isfinite(limit.kappa)), bins=bins)
    masses = dict(zip(CLASSES.values(), limit.margin_mass, strict=True))
    bars["limit"] = bars["class"].map(masses).where(bars.series == "margin")
    return stacked(bars, law(series, lambda x, y: limit.test_density(x, int(y < 0)), logits.logit))


def _bars(series: str, y: int, logit: Any, width: float, quantity: str, value: Any) -> pd.DataFrame:
    place = {"class": CLASSES[y], "logit": logit, "width": width}
    return pd.DataFrame(place | {"series": series, "quantity": quantity, "value": value})


def distance(quantity: str, sample: Array, law: Callable[[Array], Array]) -> dict[str, Any]:
    """Kolmogorov's distance from a sample to a distribution function."""
    # Rounding must not split the pile on a margin.
    nudge = 1e-7 * np.abs(sample).max()
    at = np.append(sample - nudge, sample + nudge)
    gap = np.abs(np.searchsorted(np.sort(sample), at) / len(sample) - law(at)).max()
    return check(quantity, gap, _KOLMOGOROV_SPREAD / np.sqrt(len(sample)), 0)


def quantiles(logits: pd.DataFrame, limit: Callable[[float, int], float]) -> pd.DataFrame:
    """The outer deciles and the median of each run's logits, beside `limit(level, y)`."""
    found = logits.groupby(["run", "y"]).logit.quantile(np.array(_DECILES))
    found, name = found.rename_axis(["run", "y", "level"]).reset_index(), logits.rows.iloc[0]
    limits = {(level, y): float(limit(level, y)) for level in _DECILES for y in CLASSES}
    expected = [limits[key] for key in zip(found.level, found.y, strict=True)]
    rows = simulation(found[["y", "level"]], {name: found.logit}, {name: expected})
    return rows.assign(series="check")
