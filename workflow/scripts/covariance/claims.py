"""The limit extends to any covariance for each class, and to other noise if μ is spread out."""

import pandas as pd

from common.judging import ERRORS, Claims, Judges, error_allowance, exceeds, matches
from common.tables import where


def anisotropic(table: pd.DataFrame, *, n: int, d: int, pi: float, **_: object) -> Claims:
    simulated, allowance = where(table, series="simulation"), error_allowance(d, pi * n)
    for (family, method), rows in where(simulated, quantity=ERRORS).groupby(["panel", "method"]):
        claim = f"The {method} errors follow the conjectured limit: {family}"
        yield matches(claim, rows, allowance)
    rows = where(table, series="check")
    claim = "Max-margin's training logits are the conjectured test law, truncated (deciles)"
    yield matches(claim, rows, 4 * allowance * rows.spread, rows.spread / 2)


def non_gaussian(table: pd.DataFrame, *, n: int, d: int, pi: float, **_: object) -> Claims:
    simulated = where(table, series="simulation", quantity=ERRORS)
    for noise, rows in where(simulated, layout="μ spread out").groupby("noise"):
        claim = f"With μ spread out, {noise} noise gives the Gaussian errors"
        yield matches(claim, rows, error_allowance(d, pi * n))
    rows = where(simulated, layout="μ on one feature", noise="Rademacher", quantity="balanced")
    claim = "With μ on one feature, Rademacher noise does not (gap in balanced error)"
    yield exceeds(claim, rows.assign(value=(rows.value - rows.limit).abs(), limit=0.0), least=0.05)


def unequal_covariances(table: pd.DataFrame, *, n: int, d: int, pi: float, **_: object) -> Claims:
    simulated, allowance = where(table, series="simulation"), error_allowance(d, pi * n)
    for (family, method), rows in where(simulated, quantity=ERRORS).groupby(["panel", "method"]):
        yield matches(f"The {method} errors follow the limit as {family}", rows, allowance)
    claim = "Each class's share on the margin follows the limit"
    yield matches(claim, where(table, series="check"), 2 * allowance)


CLAIMS: Judges = {
    "anisotropic": anisotropic,
    "non_gaussian": non_gaussian,
    "unequal_covariances": unequal_covariances,
}
