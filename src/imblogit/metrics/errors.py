"""Error rates with their intervals."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from imblogit.core.arrays import Array, Numbers


def class_errors(codes: Array, wrong: Array, n_eff: Array | None = None) -> pd.DataFrame:
    """Each class's rows `n`, share of mistakes `error`, and 95% interval from `low` to `high`.

    The interval is Jeffreys's, on the effective sample sizes `n_eff`, by default the counts.
    """
    counts = np.bincount(codes)
    errors = np.bincount(codes, wrong) / np.maximum(counts, 1)
    n_eff = counts if n_eff is None else n_eff
    low, high = jeffreys_interval(errors, n_eff)
    error = np.where(counts > 0, errors, np.nan)
    return pd.DataFrame({"n": counts, "error": error, "low": low, "high": high})


def balanced_error(classes: pd.DataFrame) -> dict[str, float]:
    """The mean of `class_errors`, with an interval that adds their uncertainties in quadrature."""
    error = classes.error.mean()
    below, above = (np.linalg.norm(classes[end] - classes.error) for end in ("low", "high"))
    return {
        "error": error,
        "low": error - below / len(classes),
        "high": error + above / len(classes),
    }


def jeffreys_interval(shares: Numbers, rows: Numbers) -> tuple[Array, Array]:
    shapes = shares * rows + 0.5, (1 - shares) * rows + 0.5
    low = np.where(shares > 0, np.minimum(betaincinv(*shapes, 0.025), shares), 0)
    return low, np.where(
        (shares < 1) & (rows > 0), np.maximum(betaincinv(*shapes, 0.975), shares), 1
    )
