"""Joint logits of three classes: training rows, and Gaussian contours of the test rows."""

import numpy as np
import pandas as pd

from common import steps
from common.splits import shares
from common.tables import stacked, where

_LEADS = ["lead1", "lead2"]
_MOST_POINTS = 2500
# The logistic loss rounds the corner off over a few units; beyond these it moves nothing.
_DEEP = 8


def joint_logits(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    """The first split is drawn, and all of them are checked."""
    parts, checks = [], []
    turn = np.linspace(0, 2 * np.pi, 91)
    for code, rows in fits.assign(depth=fits[_LEADS].min(axis=1) - fits.corner).groupby("code"):
        training, test = where(rows, rows="training"), where(rows, rows="test")
        checks.append(shares("outside the corner", test, training, lambda r: r.depth < 0))
        checks.append(shares("deep in the corner", training, test, lambda r: r.depth > _DEEP))
        training, test = (where(kind, split=0)[_LEADS] for kind in (training, test))
        name = {"class": fits.attrs["classes"][code]}
        parts.append(training[:_MOST_POINTS].assign(series="training", **name))
        circle = np.column_stack([np.cos(turn), np.sin(turn)]) @ np.linalg.cholesky(test.cov()).T
        for mass in (0.5, 0.9, 0.99):
            contour = test.mean().to_numpy() + np.sqrt(-2 * np.log(1 - mass)) * circle
            series = f"{mass:.0%} test contour"
            parts.append(pd.DataFrame(contour, columns=_LEADS).assign(series=series, **name))
    return stacked(*parts, pd.DataFrame(checks))


multiclass_gmm = multiclass_cifar = joint_logits


if __name__ == "__main__":
    steps.theory(globals())
