"""Claims about what the training rows alone can give."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imblogit.claims.judging import Claim, exceeds, matches, near
from imblogit.selection import where

_OURS = "RebalancedClassifier"


def loo_logits(table: pd.DataFrame) -> Iterator[Claim]:
    for panel, rows in where(table, part="check").groupby("panel", sort=False):
        claim = (
            f"Leave-one-out logits follow the test distribution on {panel} (Kolmogorov distance)"
        )
        # Left-out logits are not independent; that at most doubles the variance of their mean.
        cells = where(rows, quantity="left-out")
        yield matches(claim, cells.assign(se=cells.se * np.sqrt(2)), 0, 0.35)
        claim = f"The minority's training logits do not on {panel} (Kolmogorov distance)"
        yield exceeds(claim, where(rows, quantity="training", **{"class": "minority"}))


def remedies(table: pd.DataFrame) -> Iterator[Claim]:
    inert = ["class weights", "oversampling", "SMOTE"]
    claim = (
        "Class weights, oversampling and SMOTE leave the fit unchanged (largest change of a logit)"
    )
    # The weighted fit is scikit-learn's SVC, which keeps its kernel in single precision.
    yield near(claim, where(table, quantity="change", remedy=inert).value, 0, allowance=1e-4)
    for panel, rows in table.groupby("panel", sort=False):
        balanced = where(rows, quantity="balanced")
        helpful = ["undersampling", "LDAM margin", "tuned threshold"]
        claim = f"Undersampling, an LDAM margin and a tuned threshold beat doing nothing on {panel}"
        yield exceeds(claim, where(balanced, remedy="nothing"), where(balanced, remedy=helpful))
        for metric, name in (("balanced", "balanced error"), ("brier", "Brier score")):
            excess = where(rows[rows.remedy != _OURS], quantity=f"excess {metric}")
            claim = f"No remedy has a clearly lower {name} than {_OURS} on {panel} (largest gain)"
            yield matches(claim, excess.assign(value=(-excess.value).clip(lower=0), limit=0.0), 0)
