"""Claims about the geometry of the margin."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imblogit.claims.judging import Claim, near
from imblogit.selection import where


def margin_geometry(table: pd.DataFrame) -> Iterator[Claim]:
    lines = where(table, part="lines")
    yield near(
        "τ leaves the slope as it is (range of its angle)", np.ptp(lines.angle), 0, allowance=1e-9
    )
    minority, majority = (where(lines, **{"class": name}) for name in ("minority", "majority"))
    ratios = -minority.logit.to_numpy() / majority.logit.to_numpy()
    yield near(
        "The nearest rows' distances are in the ratio τ", ratios, minority.tau, allowance=1e-7
    )
