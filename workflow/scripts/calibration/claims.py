"""Imbalance worsens calibration, and restoring the prior repairs it."""

import pandas as pd

from common.judging import (
    Claim,
    Claims,
    Judges,
    above,
    error_allowance,
    exceeds,
    exceeds_as_in_theory,
    matches,
)
from common.tables import where

_NAMES = {
    "error": "The rebalanced test error",
    "calibration_error": "The calibration error",
    "mse": "The mean squared error",
    "confidence_error": "The confidence error",
}
_SYMBOLS = {"pi": "π", "mu": "‖μ‖", "delta": "δ"}
# The talk's table leaves this cell blank.
_NOT_MONOTONE = [("confidence_error", "mu")]
# These cells of it hold only for π ≤ 0.25.
_IN_PART = [("calibration_error", "mu"), ("calibration_error", "delta")]


def reliability(table: pd.DataFrame, *, d: int, **_: object) -> Claims:
    errors = where(table, series="simulation")
    before, after = where(errors, stage="rebalanced"), where(errors, stage="repaired")
    yield matches("The calibration error follows its limit", before, 1 / d, 0.03)
    yield from imdb_reliability(table)
    before, after = before[before.pi < 0.5], after[after.pi < 0.5]
    tenth = before.assign(value=before.value / 10, se=before.se / 10, limit=before.limit / 10)
    claim = "Under imbalance the repair leaves less than a tenth of it"
    yield exceeds_as_in_theory(claim, tenth, after)


def imdb_reliability(table: pd.DataFrame, **_: object) -> Claims:
    errors = where(table, quantity="calibration_error", stage="rebalanced").sort_values("pi")
    low, high = errors.pi.iloc[[0, -1]]
    claim = f"The calibration error is larger at π = {low:.2g} than at {high:.2g}"
    rarest, commonest = errors.head(1), errors.tail(1)
    yield exceeds(claim, rarest, commonest, least=0.01) if len(errors) > 1 else Claim(claim)


def calibration_metrics(table: pd.DataFrame, *, d: int, **_: object) -> Claims:
    rises = where(table, series="check").set_index(["quantity", "varied", "largest_pi"]).value
    for metric, name in _NAMES.items():
        cells = where(table, series="simulation", quantity=metric)
        allowance = cells.limit * 2 * error_allowance(d, cells.minority_rows) + 0.1 / d
        yield matches(f"{name} follows its limit", cells, allowance, 0.05)
        for varied, symbol in _SYMBOLS.items():
            grid = "0.01 ≤ π ≤ {}, 0.25 ≤ ‖μ‖ ≤ 4, 0.1 ≤ δ ≤ 10"
            if (metric, varied) in _NOT_MONOTONE + _IN_PART:
                claim = f"{name} does not always fall with {symbol} on {grid.format(0.5)}"
                yield above(f"{claim} (largest rise)", rises[metric, varied, 0.5])
            if (metric, varied) not in _NOT_MONOTONE:
                largest = 0.25 if (metric, varied) in _IN_PART else 0.5
                claim = f"{name} falls with {symbol} on {grid.format(largest)} (smallest fall)"
                yield above(claim, -rises[metric, varied, largest])


CLAIMS: Judges = {
    "reliability": reliability,
    "calibration_metrics": calibration_metrics,
    "imdb_reliability": imdb_reliability,
}
