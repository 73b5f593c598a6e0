"""Mean errors by layer, and those that are stated for the layer that looks best."""

from typing import TYPE_CHECKING

import pandas as pd

from common.tables import simulation, stacked
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def probe_layers(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    by_layer = fits[["layer"]].assign(panel="layers")
    layers = simulation(by_layer, {name: fits[name] for name in ("training", "left-out", "test")})

    best = fits[fits.is_best].set_index("run")
    stated = {
        "least left-out": best["left-out"],
        "corrected": best.corrected,
        "test": best.test,
        "blend stated": best["blend stated"],
        "blend test": best["blend test"],
    }
    chosen = simulation(pd.DataFrame({"panel": "chosen"}, best.index), stated)

    # A run's few positives flatter or wrong all its layers alike. That is taken out, which leaves
    # what the choice adds.
    luck = (fits["left-out"] - fits.test).groupby(fits.run).mean()
    differences = {
        "left-out less test": luck,
        "training optimism": (fits.test - fits.training).groupby(fits.run).mean(),
        "optimism of the least": best.test - best["left-out"] + luck,
        "optimism of the corrected": best.test - best.corrected + luck,
    }
    checks = simulation(pd.DataFrame({"panel": "checks"}, best.index), differences)
    return stacked(layers, chosen, checks.assign(series="check"))


TABLES: run.Functions = {"probe_layers": probe_layers}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
