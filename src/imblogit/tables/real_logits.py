"""Training against test logits on real data, where the test rows stand in for the theory."""

import numpy as np
import pandas as pd

from imblogit.selection import where
from imblogit.tables.distributions import check, histograms
from imblogit.tables.layout import CLASSES, stacked
from imblogit.tables.splits import below, distribution_gaps, shares

# In units of the fit's margin, and clear of the solver's rounding.
_INSIDE = 1 - 1e-6


def real_logits(fits: pd.DataFrame) -> pd.DataFrame:
    """The first split is drawn, and all of them are checked."""
    drawn = where(fits, split=0)
    parts = [
        histograms(logits, margins=panel == "max-margin").assign(panel=panel)
        for panel, logits in drawn.groupby("panel", sort=False)
    ]
    method = "max-margin" if fits.attrs["separable"] else "logistic regression"
    test = where(fits, panel=method, rows="test")
    checks = [shares("test error", where(test, y=1), where(test, y=-1), _wrong)]
    if fits.attrs["separable"]:
        logits = where(fits, panel=method).eval("margin = y * logit / kappa")
        parts += [
            _truncation(where(logits, y=y)).assign(**{"class": name}) for y, name in CLASSES.items()
        ]
        both = [rows.logit for _, rows in drawn.groupby("panel")]
        checks.append(check("agreement", np.corrcoef(*both)[0, 1], 0, 1))
    test = where(test, split=0)
    errors = _wrong(test).groupby(test.y).mean().rename(CLASSES).to_dict()
    return stacked(*parts, pd.DataFrame(checks), errors=errors | {"total": _wrong(test).mean()})


def _wrong(rows: pd.DataFrame) -> pd.Series:
    return rows.y * rows.logit < 0


def _truncation(logits: pd.DataFrame) -> pd.DataFrame:
    training, test = where(logits, rows="training"), where(logits, rows="test")
    inside = shares("inside the margin", test, training, below(_INSIDE))
    truncated = test.assign(margin=test.margin.clip(lower=1))
    return stacked(
        pd.DataFrame([inside]), distribution_gaps("truncation", training, truncated, _INSIDE)
    )
