"""Joint logits of three classes."""

import numpy as np
import pandas as pd

from imblogit.tables.distributions import share
from imblogit.tables.layout import stacked

_LEADS = ["lead1", "lead2"]
_MOST_POINTS = 2500


def joint_logits(fits: pd.DataFrame) -> pd.DataFrame:
    parts, checks = [], []
    turn = np.linspace(0, 2 * np.pi, 91)
    for code, rows in fits.groupby("code"):
        training, test = (rows.loc[rows.rows == kind, _LEADS] for kind in ("training", "test"))
        parts.append(training[:_MOST_POINTS].assign(part="training", code=code))
        circle = np.column_stack([np.cos(turn), np.sin(turn)]) @ np.linalg.cholesky(test.cov()).T
        for mass in (0.5, 0.9, 0.99):
            contour = test.mean().to_numpy() + np.sqrt(-2 * np.log(1 - mass)) * circle
            parts.append(
                pd.DataFrame(contour, columns=_LEADS).assign(part="contour", code=code, mass=mass)
            )
        # The logistic loss rounds the corner off over a few units; beyond that it moves nothing.
        least, least_test = training.min(axis=1).to_numpy(), test.min(axis=1).to_numpy()
        clear = least.min() + 8
        checks += [
            share("inside the corner", least_test < least.min()) | {"code": code},
            share("clear of the corner", least > clear, least_test > clear) | {"code": code},
        ]
    return stacked(*parts, pd.DataFrame(checks))
