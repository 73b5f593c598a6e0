"""Error rates with their intervals."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from imblogit.core.arrays import Array, Numbers


def class_errors(codes: Array, wrong: Array, n_eff: Array | None = None) -> pd.DataFrame:
    """Give each class's error, with a 95% interval.

    Parameters
    ----------
    codes : ndarray of shape (n_rows,)
        Each row's class, numbered from 0.
    wrong : ndarray of shape (n_rows,)
        Whether each row was misclassified.
    n_eff : ndarray of shape (n_classes,), optional
        The effective numbers of rows for the intervals. The default is the counts.

    Returns
    -------
    DataFrame
        By class: its rows `n`, its share of mistakes `error`, and Jeffreys's interval [1]_ from
        `low` to `high`.

    References
    ----------
    .. [1] Brown, Cai and DasGupta (2001). Interval estimation for a binomial proportion.
       Statistical Science 16.
    """
    counts = np.bincount(codes)
    errors = np.bincount(codes, wrong) / np.maximum(counts, 1)
    n_eff = counts if n_eff is None else n_eff
    low, high = jeffreys_interval(errors, n_eff)
    error = np.where(counts > 0, errors, np.nan)
    return pd.DataFrame({"n": counts, "error": error, "low": low, "high": high})


def balanced_error(classes: pd.DataFrame) -> dict[str, float]:
    """Give the mean of the classes' errors, whose intervals are added in quadrature [1]_.

    Parameters
    ----------
    classes : DataFrame
        The table of `class_errors`.

    Returns
    -------
    dict
        The `error`, from `low` to `high`.

    References
    ----------
    .. [1] Zou and Donner (2008). Construction of confidence limits about effect measures: a general
       approach. Statistics in Medicine 27.
    """
    error = classes.error.mean()
    below, above = (np.linalg.norm(classes[end] - classes.error) for end in ("low", "high"))
    return {
        "error": error,
        "low": error - below / len(classes),
        "high": error + above / len(classes),
    }


def jeffreys_interval(shares: Numbers, rows: Numbers) -> tuple[Array, Array]:
    """The 95% interval under Jeffreys's prior, widened to reach a share of 0 or 1."""
    a = shares * rows + 0.5
    b = (1 - shares) * rows + 0.5
    low = np.where(shares > 0, np.minimum(betaincinv(a, b, 0.025), shares), 0)
    high = np.where((shares < 1) & (rows > 0), np.maximum(betaincinv(a, b, 0.975), shares), 1)
    return low, high
