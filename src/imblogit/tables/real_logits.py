"""Training against test logits on real data, where the test rows stand in for the theory."""

import numpy as np
import pandas as pd

from imblogit.tables.distributions import check, distance, histograms, share
from imblogit.tables.layout import CLASSES, stacked


def real_logits(fits: pd.DataFrame) -> pd.DataFrame:
    parts = [
        histograms(logits, margins=panel == "max-margin").assign(panel=panel)
        for panel, logits in fits.groupby("panel", sort=False)
    ]
    # The last panel is max-margin, unless the training rows are not separable.
    last = fits[fits.panel == fits.panel.iloc[-1]]
    margins = {key: (rows.y * rows.logit).to_numpy() for key, rows in last.groupby(["rows", "y"])}
    checks = [share("test error", margins["test", 1] < 0, margins["test", -1] < 0)]
    if fits.attrs["separable"]:
        for y, name in CLASSES.items():
            training, test = margins["training", y], margins["test", y]
            checks += [
                share("inside the margin", test < training.min()) | {"class": name},
                distance("truncation", training, np.maximum(test, training.min()))
                | {"class": name},
            ]
        tests = [rows.logit for _, rows in fits[fits.rows == "test"].groupby("panel")]
        checks.append(check("agreement", np.corrcoef(*tests)[0, 1], 0, 1))
    wrong = last[last.rows == "test"].eval("y * logit < 0").mean()
    errors = {"minority": checks[0]["value"], "majority": checks[0]["limit"], "total": wrong}
    return stacked(*parts, pd.DataFrame(checks), errors=errors)
