"""Forecasts and real fits, averaged over the runs."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from common.tables import check, stacked, where
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_CELL = ["panel", "method", "sweep", "majority", "minority", "quantity"]


def real_learning_curves(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    runs = fits.run.nunique()
    said = where(fits, series="forecast")
    ends = [said.assign(series=f"forecast, {end}", value=said[end]) for end in ("low", "high")]
    cells = pd.concat([fits, *ends]).groupby([*_CELL, "series"], sort=False).value
    means = cells.agg(value="mean", se="sem").reset_index()
    means["se"] = means.se.where(means.series == "fit", 0)
    by_run, checks = fits.pivot_table("value", ["panel", "method", "run"], "series"), []
    for pilot in fits.attrs["pilots"]:
        panel, both = pilot["classes"][1], np.sum(1 / np.array(pilot["counts"]))
        for _method, rows in by_run.loc[panel].groupby("method"):
            # A balanced error from each half, doubled since rows also shape the fit.
            se = np.sqrt(rows.fit.mean() * (1 - rows.fit.mean()) * both / runs)
            checks.append(
                check("match", rows.fit.mean(), se, rows.forecast.mean()) | {"panel": panel}
            )
        hope = by_run.loc[panel, "max-margin"].eval("forecast - `plug-in`")
        checks.append(check("hope", hope.mean(), hope.sem(), 0, runs) | {"panel": panel})
    wide = where(means, method="max-margin").pivot(index=_CELL, columns="series", values="value")
    known = wide[["fit", "forecast", "plug-in"]].dropna()
    return stacked(means, pd.DataFrame(checks), means=known.mean().dropna().to_dict())


TABLES: run.Functions = {
    "real_learning_curves": real_learning_curves,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
