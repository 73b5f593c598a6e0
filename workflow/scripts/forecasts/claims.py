"""A forecast from a pilot matches fits to other rows, and the plain plug-in does not."""

import pandas as pd

from common.judging import Claims, Judges, exceeds, matches, near
from common.tables import where

# The forecast's own aim, for the mean error over a range of sizes.
_ALLOWANCE = 0.02


def real_learning_curves(table: pd.DataFrame, **_: object) -> Claims:
    for name, rows in table.groupby("panel", sort=False):
        claim = f"Fits have the forecast's mean balanced error: {name}"
        yield matches(claim, where(rows, quantity="match"), _ALLOWANCE, 0.15)
        fit, low, high = (
            where(rows, series=series).value.to_numpy()
            for series in ("fit", "forecast, low", "forecast, high")
        )
        claim = f"Each class's error at each size is within the forecast's interval: {name}"
        se = where(rows, series="fit").se
        yield near(claim, fit, (low + high) / 2, allowance=(high - low) / 2 + 2 * se.to_numpy())
        claim = f"For max-margin, the plain plug-in gives less than that forecast: {name}"
        yield exceeds(claim, where(rows, quantity="hope"), least=0.03)


CLAIMS: Judges = {
    "real_learning_curves": real_learning_curves,
}
