"""Leave-one-out logits, and the remedies for imbalance."""

import pandas as pd

from imblogit.tables.distributions import distance, histograms
from imblogit.tables.layout import CLASSES, simulation, stacked


def loo_logits(fits: pd.DataFrame) -> pd.DataFrame:
    parts, checks = [], []
    for panel, logits in fits.groupby("panel", sort=False):
        parts.append(histograms(logits, margins=True, bins=30).assign(panel=panel))
        for y, name in CLASSES.items():
            samples = {
                rows: group.logit.to_numpy()
                for rows, group in logits[logits.y == y].groupby("rows")
            }
            checks += [
                distance(rows, samples[rows], samples["test"]) | {"panel": panel, "class": name}
                for rows in ("training", "left-out")
            ]
    return stacked(*parts, pd.DataFrame(checks))


def remedies(fits: pd.DataFrame) -> pd.DataFrame:
    """An `excess` is over RebalancedClassifier on the same split, which cancels noise."""
    ours = fits[fits.remedy == "RebalancedClassifier"].set_index(["panel", "run"])
    ours = fits[["panel", "run"]].join(ours, on=["panel", "run"])
    measured = {name: fits[name] for name in ("balanced", "total", "brier", "change")}
    excess = {f"excess {name}": fits[name] - ours[name] for name in ("balanced", "brier")}
    return stacked(simulation(fits[["panel", "remedy"]], measured | excess))
