"""On real rows too, a wider margin helps the minority, and the forecast says how wide."""

import pandas as pd

from calibration.claims import imdb_reliability
from common.judging import (
    ERRORS,
    REAL_DATA_ALLOWANCE,
    Claim,
    Claims,
    Judges,
    exceeds,
    matches,
)
from common.tables import where

# A balanced error this close to the least is "about as good": the forecasts' own aim.
_AS_GOOD = 0.02


def real_rebalancing(table: pd.DataFrame, **_: object) -> Claims:
    yield from real_error_vs_tau(table)
    yield from real_error_vs_pi(table)


def real_error_vs_tau(table: pd.DataFrame, **_: object) -> Claims:
    checks = where(table, series="check", panel="tau")
    claim = "The minority's error falls from the least τ to the greatest"
    errors = where(table, series="fit", panel="tau", quantity="minority")
    yield exceeds(claim, where(checks, quantity="fall"), least=errors.value.max() / 2)
    regret = where(checks, quantity="regret")
    claim = "The forecast τ_opt is about as good as the best τ (excess balanced error)"
    yield matches(claim, regret.assign(value=regret.value.clip(lower=0)), _AS_GOOD, 0.1)
    claim = "The errors at each τ follow the forecast from other rows"
    yield matches(claim, where(checks, quantity=ERRORS), REAL_DATA_ALLOWANCE, 0.25)


def real_error_vs_pi(table: pd.DataFrame, **_: object) -> Claims:
    checks = where(table, series="check", panel="pi")
    claim = "As π falls, the balanced error rises less with rebalancing than without"
    yield exceeds(claim, where(checks, quantity="flattening"), least=0.05)
    claim = "The errors at each π follow the forecast from other rows"
    yield matches(claim, where(checks, quantity=ERRORS), REAL_DATA_ALLOWANCE, 0.25)


def real_reliability(table: pd.DataFrame, **_: object) -> Claims:
    yield from imdb_reliability(table)
    checks = where(table, series="check")
    claim = "The minority's share at each confidence follows the forecast from other rows"
    yield matches(claim, checks, REAL_DATA_ALLOWANCE, 0.25) if len(checks) else Claim(claim)


CLAIMS: Judges = {"real_rebalancing": real_rebalancing}
