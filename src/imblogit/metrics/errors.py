"""Error rates with their intervals."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from imblogit.core.arrays import Array


def class_errors(codes: Array, wrong: Array, worth: Array | None = None) -> pd.DataFrame:
    """Each class's rows `n`, share of mistakes `error`, and 95% interval from `low` to `high`.

    The interval is Jeffreys's, on the number of independent rows that the class is `worth`.
    """
    counts = np.bincount(codes)
    errors = np.bincount(codes, wrong) / np.maximum(counts, 1)
    worth = counts if worth is None else worth
    low, high = jeffreys_interval(errors, worth)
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


def jeffreys_interval(shares: Array, rows: Array) -> tuple[Array, Array]:
    shapes = shares * rows + 0.5, (1 - shares) * rows + 0.5
    low = np.where(shares > 0, np.minimum(betaincinv(*shapes, 0.025), shares), 0)
    return low, np.where(
        (shares < 1) & (rows > 0), np.maximum(betaincinv(*shapes, 0.975), shares), 1
    )
