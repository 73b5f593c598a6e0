"""How far stated probabilities are from observed frequencies."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from imblogit.core.errors import InputError
from imblogit.metrics.errors import jeffreys_interval


def reliability(labels: ArrayLike, confidence: ArrayLike, bins: int = 10) -> pd.DataFrame:
    """Compare stated probabilities with observed frequencies, bin by bin.

    Parameters
    ----------
    labels : array-like of shape (n_rows,)
        Positive for the class whose probability is stated.
    confidence : array-like of shape (n_rows,)
        The stated probabilities.
    bins : int, default 10
        The number of equally wide bins.

    Returns
    -------
    DataFrame
        By occupied `bin`: its rows `n`, their mean `confidence`, and the class's true `frequency`,
        with Jeffreys's 95% interval [1]_ from `low` to `high`.

    References
    ----------
    .. [1] Brown, Cai and DasGupta (2001). Interval estimation for a binomial proportion.
       Statistical Science 16.
    """
    confidence = np.asarray(confidence, dtype=float)
    if not np.all((confidence >= 0) & (confidence <= 1)):
        raise InputError("confidence must lie between 0 and 1.")
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    counts = np.bincount(which)
    used = np.flatnonzero(counts)
    means = np.bincount(which, confidence)[used] / counts[used]
    frequency = np.bincount(which, np.asarray(labels) > 0)[used] / counts[used]
    low, high = jeffreys_interval(frequency, counts[used])
    bins_used = {"bin": used, "n": counts[used], "confidence": means}
    return pd.DataFrame(bins_used | {"frequency": frequency, "low": low, "high": high})


def calibration(
    labels: ArrayLike, confidence: ArrayLike, bayes: ArrayLike | None = None, bins: int = 30
) -> dict[str, float]:
    """Estimate the three numbers of `theory.calibration` from a sample.

    The calibration error is binned, less the sampling noise that binning would count as error [1]_.

    Parameters
    ----------
    labels : array-like of shape (n_rows,)
        Positive for the class whose probability is stated.
    confidence : array-like of shape (n_rows,)
        The stated probabilities.
    bayes : array-like of shape (n_rows,), optional
        The true probabilities. Without them the confidence error is NaN.
    bins : int, default 30
        The number of equally wide bins.

    Returns
    -------
    dict
        The `calibration_error`, the `mse` and the `confidence_error`.

    References
    ----------
    .. [1] Kumar, Liang and Ma (2019). Verified uncertainty calibration. Advances in Neural
       Information Processing Systems 32.

    Examples
    --------
    >>> round(calibration([1, 0, 0, 0], [0.25] * 4)["mse"], 4)
    0.1875
    """
    table = reliability(labels, confidence, bins)
    confidence = np.asarray(confidence)
    noise = table.frequency * (1 - table.frequency) / np.maximum(table.n - 1, 1)
    squares = (table.confidence - table.frequency) ** 2 - noise
    return {
        "calibration_error": float(np.average(squares, weights=table.n)),
        "mse": float(np.mean(((np.asarray(labels) > 0) - confidence) ** 2)),
        "confidence_error": np.nan if bayes is None else float(np.mean((confidence - bayes) ** 2)),
    }
