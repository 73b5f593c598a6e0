"""The logistic loss truncates softly, by its proximal map, and tends to max-margin."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit

from common import steps
from common.judging import Claim, above, error_allowance, exceeds_as_in_theory, matches, near
from common.tables import where


def prox(table: pd.DataFrame, **_: object) -> Iterator[Claim]:
    rows = where(table, quantity="prox")
    slope = rows.value - rows.x - rows.gamma * expit(-rows.value)
    yield near("The prox minimises its objective (derivative there)", slope, 0, allowance=1e-9)
    rows = where(table, quantity="rescaled")
    gaps = (rows.value - np.maximum(rows.x, 1)).abs().groupby(rows.gamma).max()
    claim = (
        "prox(x·log γ) / log γ comes closer to max(x, 1) at each larger γ (fall of the largest gap)"
    )
    yield above(claim, -np.diff(gaps))
    unit = np.log(gaps.index[-1])
    yield near(
        f"At γ = {gaps.index[-1]:g} that gap is of order log log γ / log γ",
        gaps.iloc[-1],
        0,
        allowance=2 * np.log(unit) / unit,
    )


def ridgeless_limit(
    table: pd.DataFrame, *, n: int, d: int, pi: float, **_: object
) -> Iterator[Claim]:
    rows = where(table, part="simulation").sort_values("l2")
    allowance = 2 * error_allowance(d, pi * n) * rows.limit
    yield matches(
        "The angle to max-margin follows its limit (degrees)", rows, allowance, 0.5 * rows.limit
    )
    yield exceeds_as_in_theory("The angle falls with the penalty", rows.tail(1), rows.head(1))
    tail = where(table, part="theory").query("l2 < 1e-5").head(2)
    exponent = np.diff(np.log(tail.value)) / np.diff(np.log(-np.log(tail.l2)))
    claim = "It falls only as a power of log(1/λ), near −1 (exponent at the smallest λ)"
    yield near(claim, exponent, -1, allowance=0.25)


def logistic_logits(table: pd.DataFrame, *, d: int, **_: object) -> Iterator[Claim]:
    for delta, rows in where(table, part="simulation").groupby("delta"):
        for kind, claim in (
            ("test", "Test logits are Gaussian"),
            ("training", "Training logits are the prox of test logits"),
        ):
            cells = where(rows, quantity=f"{kind} quantile")
            allowance = 4 / d * np.maximum(cells.limit.abs(), cells.norm)
            yield matches(f"{claim} at δ = {delta:g} (deciles)", cells, allowance, cells.norm / 2)


if __name__ == "__main__":
    steps.claims(globals())
