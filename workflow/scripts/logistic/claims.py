"""The logistic loss truncates softly, by its proximal map, and tends to max-margin."""

import numpy as np
import pandas as pd
from scipy.special import expit

from common.judging import (
    Claims,
    Judges,
    above,
    error_allowance,
    exceeds_as_in_theory,
    matches,
    near,
)
from common.tables import where


def prox(table: pd.DataFrame, **_: object) -> Claims:
    rows = where(table, quantity="prox")
    slope = rows.value - rows.x - rows.gamma * expit(-rows.value)
    yield near("The prox minimises its objective (derivative there)", slope, 0, allowance=1e-9)
    rows = where(table, quantity="rescaled")
    gaps = (rows.value - np.maximum(rows.x, 1)).abs().groupby(rows.gamma).max()
    claim = "prox(x·log γ) / log γ comes closer to max(x, 1) at each larger γ"
    yield above(f"{claim} (fall of the largest gap)", -np.diff(gaps))
    claim = f"At γ = {gaps.index[-1]:g} that gap is of order log log γ / log γ"
    unit = np.log(gaps.index[-1])
    yield near(claim, gaps.iloc[-1], 0, allowance=2 * np.log(unit) / unit)


def ridgeless_limit(table: pd.DataFrame, *, n: int, d: int, pi: float, **_: object) -> Claims:
    rows = where(table, series="simulation").sort_values("l2")
    allowance = 2 * error_allowance(d, pi * n) * rows.limit
    claim = "The angle to max-margin follows its limit (degrees)"
    yield matches(claim, rows, allowance, 0.5 * rows.limit)
    yield exceeds_as_in_theory("The angle falls with the penalty", rows.tail(1), rows.head(1))
    tail = where(table, series="theory").query("l2 < 1e-5").head(2)
    exponent = np.diff(np.log(tail.value)) / np.diff(np.log(-np.log(tail.l2)))
    claim = "It falls only as a power of log(1/λ), near −1 (exponent at the smallest λ)"
    yield near(claim, exponent, -1, allowance=0.25)


def logistic_logits(table: pd.DataFrame, *, d: int, **_: object) -> Claims:
    laws = {"test": "Gaussian", "training": "the prox of test logits"}
    for (delta, kind), rows in where(table, series="check").groupby(["delta", "quantity"]):
        claim = f"{kind.title()} logits are {laws[kind]} at δ = {delta:g} (deciles)"
        yield matches(claim, rows, 4 / d * np.maximum(rows.limit.abs(), rows.norm), rows.norm / 2)


CLAIMS: Judges = {
    "prox": prox,
    "ridgeless_limit": ridgeless_limit,
    "logistic_logits": logistic_logits,
}
