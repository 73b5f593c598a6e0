"""Turn a measurement and its Monte Carlo error into a verdict."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from imblogit.core.arrays import Array, Numbers

# Bonferroni's bound: with at most this many claims, a whole run has a 1% chance of a false alarm.
MOST_CLAIMS = 200
_FALSE_ALARM = 0.01 / MOST_CLAIMS
# The least effect of a claim about exact numbers, which are good to 1e-9.
BEYOND_ROUNDING = 1e-7
# Real features are neither Gaussian nor independent, and the theory says nothing exact of them.
REAL_DATA_ALLOWANCE = 0.05

HOLDS, FAILS, NOT_TESTED = "holds", "fails", "not tested"
ERRORS = ["minority", "majority", "balanced"]


@dataclass(frozen=True)
class Claim:
    """A claim about several cells reports the cell that comes closest to breaking it."""

    claim: str
    measured: float = np.nan
    expected: float = np.nan
    tolerance: float = np.nan
    status: str = NOT_TESTED


Claims = Iterator[Claim]
# For each figure, the function that gives its claims.
Judges = Mapping[str, Callable[..., Claims]]


def near(
    claim: str,
    measured: Numbers,
    expected: Numbers,
    *,
    se: Numbers = 0,
    runs: Numbers = np.inf,
    allowance: Numbers = 0,
    resolution: Numbers = np.inf,
) -> Claim:
    """Every cell is within Monte Carlo error, plus the finite-size `allowance`, of `expected`.

    A cell whose tolerance exceeds `resolution` can fail, but is too coarse to count as support.
    """
    measured, expected, noise = _cells(measured, expected, se, runs)
    tolerance = noise + np.asarray(allowance)
    with np.errstate(divide="ignore", invalid="ignore"):
        strain = np.where(measured == expected, 0, np.abs(measured - expected) / tolerance)
    broken = (strain > 1) | np.isnan(measured) | np.isnan(expected)
    sharp = np.isfinite(tolerance) & (tolerance <= np.asarray(resolution))
    if not (broken.any() or sharp.any()):
        if not measured.size:
            return Claim(claim)
        return Claim(claim, measured.mean(), expected.mean(), tolerance.mean())
    worst = np.argmax(np.where(broken if broken.any() else sharp, np.nan_to_num(strain), -1))
    if not sharp.all():
        claim += f" [{sharp.sum()} of {sharp.size} cells are large enough to test]"
    status = FAILS if broken.any() else HOLDS
    return Claim(claim, measured[worst], expected[worst], tolerance[worst], status)


def above(
    claim: str,
    lead: Numbers,
    *,
    least: Numbers = BEYOND_ROUNDING,
    se: Numbers = 0,
    runs: Numbers = np.inf,
) -> Claim:
    """Every cell's `lead` is positive, and is expected to be at least `least`.

    It fails if Monte Carlo error cannot bring a lead up to that. It holds if that error cannot
    bring any down to 0. Otherwise the sample is too small to tell the effect from its absence.
    """
    lead, least, tolerance = _cells(lead, least, se, runs)
    if not lead.size:
        return Claim(claim)
    broken = ~(lead + tolerance >= least)
    worst = np.argmax(broken) if broken.any() else np.argmin(lead - tolerance)
    status = FAILS if broken.any() else HOLDS if np.all(lead > tolerance) else NOT_TESTED
    claim += f" [by at least {least[worst]:.2g}]"
    return Claim(claim, lead[worst], least[worst], tolerance[worst], status)


def matches(claim: str, rows: pd.DataFrame, allowance: Numbers, resolution: Numbers = 0.1) -> Claim:
    """`near`, for rows that carry their own limit."""
    bounds = {"allowance": allowance, "resolution": resolution}
    return near(claim, rows.value, rows.limit, se=rows.se, runs=rows.runs, **bounds)


def exceeds(
    claim: str, rows: pd.DataFrame, others: pd.DataFrame | None = None, *, least: Numbers
) -> Claim:
    """`above`, for rows against other rows, or against their own limit or else 0."""
    if others is None:
        lead, se = rows.value - rows.limit.fillna(0), rows.se
    else:
        lead = rows.value.to_numpy() - others.value.to_numpy()
        se = np.hypot(rows.se.to_numpy(), others.se.to_numpy())
    return above(claim, lead, least=least, se=se, runs=rows.runs)


def exceeds_as_in_theory(claim: str, rows: pd.DataFrame, others: pd.DataFrame) -> Claim:
    """`exceeds`, by at least half as much as their limits do."""
    half = (rows.limit.to_numpy() - others.limit.to_numpy()) / 2
    return exceeds(claim, rows, others, least=np.maximum(half, BEYOND_ROUNDING))


def error_allowance(d: Numbers, minority_rows: Numbers) -> Numbers:
    """How far finite size may move an error rate from its limit; both biases fall as 1 / size."""
    return 1 / d + 0.25 / minority_rows


def _cells(measured: Numbers, expected: Numbers, se: Numbers, runs: Numbers) -> tuple[Array, ...]:
    arrays = (np.atleast_1d(np.asarray(v, float)) for v in (measured, expected, se, runs))
    measured, expected, se, runs = np.broadcast_arrays(*arrays)
    quantile = -stdtrit(np.clip(runs - 1, 1, 1e9), _FALSE_ALARM / 2 / max(len(measured), 1))
    # A single run has no standard error.
    return measured, expected, np.where(np.isnan(se), np.inf, quantile * se)
