"""Leave-one-out logits beside test logits, and the remedies beside each other."""

from typing import TYPE_CHECKING

import pandas as pd

from common.distributions import histograms
from common.splits import below, distribution_gaps, shares
from common.tables import CLASSES, simulation, stacked, where
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def loo_logits(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    """The first split is drawn, and all of them are checked."""
    parts = []
    for panel, logits in fits.eval("margin = y * logit").groupby("panel", sort=False):
        parts.append(histograms(where(logits, split=0), margins=True, bins=30).assign(panel=panel))
        for y, name in CLASSES.items():
            training, left_out, test = (
                where(logits, y=y, rows=kind) for kind in ("training", "left-out", "test")
            )
            low = shares("below the median", test, training, below(test.margin.median()))
            checks = stacked(pd.DataFrame([low]), distribution_gaps("left-out", left_out, test))
            parts.append(checks.assign(panel=panel, **{"class": name}))
    return stacked(*parts)


def remedies(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    """Differences from another remedy are taken on the same split, which cancels noise."""

    def beside(remedy: str) -> pd.DataFrame:
        rows = where(fits, remedy=remedy).set_index(["panel", "run"])
        return fits[["panel", "run"]].join(rows, on=["panel", "run"])

    ours = beside("RebalancedClassifier")
    measured = {name: fits[name] for name in ("balanced", "total", "brier", "change")}
    measured |= {f"excess {name}": fits[name] - ours[name] for name in ("balanced", "brier")}
    measured["gain"] = beside("nothing").balanced - fits.balanced
    return stacked(simulation(fits[["panel", "remedy"]], measured))


TABLES: run.Functions = {
    "loo_logits": loo_logits,
    "remedies": remedies,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
