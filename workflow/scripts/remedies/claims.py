"""Leave-one-out recovers the test logits; of the remedies, only some change anything."""

import pandas as pd

from common.judging import REAL_DATA_ALLOWANCE, Claims, Judges, exceeds, matches, near
from common.tables import where

_OURS = "RebalancedClassifier"


def loo_logits(table: pd.DataFrame, **_: object) -> Claims:
    for panel, rows in where(table, series="check").groupby("panel", sort=False):
        claim = f"Leave-one-out logits follow the test logits on {panel} (distribution functions)"
        yield matches(claim, where(rows, quantity="left-out"), REAL_DATA_ALLOWANCE, 0.25)
        claim = f"The minority's training logits do not on {panel}: fewer are below the test median"
        low = where(rows, quantity="below the median", **{"class": "minority"})
        yield exceeds(f"{claim} (share)", low, least=0.2)


def remedies(table: pd.DataFrame, **_: object) -> Claims:
    inert = ["class weights", "oversampling", "SMOTE"]
    claim = "Class weights, oversampling and SMOTE leave the fit unchanged"
    changes = where(table, quantity="change", remedy=inert).value
    # The weighted fit is scikit-learn's SVC, which keeps its kernel in single precision.
    yield near(f"{claim} (largest change of a logit)", changes, 0, allowance=1e-4)
    for panel, rows in table.groupby("panel", sort=False):
        helpful = ["undersampling", "LDAM margin", "tuned threshold"]
        claim = f"Undersampling, an LDAM margin and a tuned threshold beat doing nothing on {panel}"
        yield exceeds(claim, where(rows, quantity="gain", remedy=helpful), least=0.03)
        for metric, name in (("balanced", "balanced error"), ("brier", "Brier score")):
            excess = where(rows[rows.remedy != _OURS], quantity=f"excess {metric}")
            ours = where(rows, quantity=metric, remedy=_OURS).value.item()
            claim = f"No remedy's {name} is a tenth below that of {_OURS} on {panel} (largest gain)"
            gains = excess.assign(value=(-excess.value).clip(lower=0), limit=0.0)
            yield matches(claim, gains, ours / 10)


CLAIMS: Judges = {
    "loo_logits": loo_logits,
    "remedies": remedies,
}
