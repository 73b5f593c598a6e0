"""Truncation biases a share that is corrected by training logits, and left-out ones do not."""

import pandas as pd

from common.judging import Claims, Judges, error_allowance, exceeds, matches, near
from common.tables import where


def class_shares(table: pd.DataFrame, *, n: int, d: int, pi: float, **_: object) -> Claims:
    estimates = where(table, series="simulation")
    allowance = error_allowance(d, n * pi)
    biased = where(estimates, panel="mixture", quantity=["counting", "training"])
    claim = "Counting, and the correction by training logits, are biased as their limits say"
    yield matches(claim, biased, allowance)
    for panel, rows in table.groupby("panel", sort=False):
        claim = f"The correction by left-out logits is unbiased on {panel}"
        yield matches(claim, where(rows, series="simulation", quantity="left-out"), allowance)
        claim = f"At the largest share, that by training logits is further off on {panel}"
        yield exceeds(claim, where(rows, quantity="excess error"), least=0.01)
        covered = where(rows, quantity="covered")
        claim = f"The 95% intervals of model.shares cover the true share on {panel} (shortfall)"
        shortfall = (0.95 - covered.value).clip(lower=0)
        # The binomial error at the claimed rate, so that no outcome decides whether it is tested.
        se = (0.95 * 0.05 / covered.runs) ** 0.5
        yield near(claim, shortfall, 0, se=se, resolution=0.25)


CLAIMS: Judges = {"class_shares": class_shares}
