"""A forecast's errors as a table, with their 95% intervals."""

from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from imblogit.core.arrays import Array, Numbers
from imblogit.metrics.errors import jeffreys_interval

# Two 95% half-widths on the scale of Φ⁻¹(error), which benchmarks/forecast.py checks. A change is
# in doubt by this share of itself, and a rival of N rows moves the boundary by this over √N.
CHANGE_DOUBT = 0.2
RIVAL_DOUBT = 1.2
# Among rows of very unequal length, such as word counts, a few long ones decide the fit, and a
# pilot has not met them. The doubt is this, times their unevenness and the log of the growth.
UNEVEN_DOUBT = 0.6


class Forecaster(Protocol):
    """`left_out` are the pilot's own errors, and `n_eff` their effective sample sizes.

    `rivalry` has each class's shares of nearest rivals. `misfit` is 1 if the theory fits the pilot.
    `unevenness` is the deviation of the rows' squared lengths over their mean, if that matters.
    """

    rows: Array
    left_out: Array
    n_eff: Array
    rivalry: Array
    misfit: float
    unevenness: float

    def errors(self, counts: Array) -> tuple[Array, str]: ...


def table(forecaster: Forecaster, counts: Array) -> pd.DataFrame:
    errors, note = forecaster.errors(counts)
    growth = np.log(max(np.max(counts / forecaster.rows), 1))
    uneven = UNEVEN_DOUBT * forecaster.unevenness * growth
    low, high = interval(forecaster, errors, np.arange(len(errors)), uneven)
    return pd.DataFrame({"n": counts, "error": errors, "low": low, "high": high, "note": note})


def interval(
    forecaster: Forecaster, errors: Array, codes: Array, further: Numbers = 0
) -> tuple[Array, Array]:
    """For errors of the classes `codes`: the doubts of its rows, its rivals' and the change.

    Any `further` doubt is added to those.
    """
    n = forecaster.n_eff[codes]
    now = _probit(forecaster.left_out[codes], n)
    then = _probit(errors, n)
    rivals = RIVAL_DOUBT * np.sqrt(forecaster.rivalry @ (1 / forecaster.n_eff))[codes]
    doubt = np.hypot(CHANGE_DOUBT * forecaster.misfit * (then - now), np.hypot(rivals, further))
    own_low, own_high = jeffreys_interval(errors, n)
    below = np.hypot(ndtri(own_low) - then, doubt)
    above = np.hypot(ndtri(own_high) - then, doubt)
    # Less than one row in the pilot cannot be told from none.
    low = np.where(errors * n >= 1, np.minimum(ndtr(then - below), errors), 0)
    high = np.where((1 - errors) * n >= 1, np.maximum(ndtr(then + above), errors), 1)
    return low, high


def _probit(errors: Array, n: Array) -> Array:
    """Φ⁻¹ of the mean under Jeffreys's prior, which is finite at 0 and 1."""
    return ndtri((errors * n + 0.5) / (n + 1))
