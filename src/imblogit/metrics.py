"""Errors and calibration, estimated from samples."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from imblogit.arrays import Array


def class_errors(codes: Array, wrong: Array, worth: Array | None = None) -> pd.DataFrame:
    """Each class's rows `n`, share of mistakes `error`, and 95% interval from `low` to `high`.

    The interval is Jeffreys's, on the number of independent rows that the class is `worth`.
    """
    counts = np.bincount(codes)
    errors = np.bincount(codes, wrong) / np.maximum(counts, 1)
    worth = counts if worth is None else worth
    low, high = _interval(errors, worth)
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


def _interval(shares: Array, rows: Array) -> tuple[Array, Array]:
    shapes = shares * rows + 0.5, (1 - shares) * rows + 0.5
    low = np.where(shares > 0, np.minimum(betaincinv(*shapes, 0.025), shares), 0)
    return low, np.where(
        (shares < 1) & (rows > 0), np.maximum(betaincinv(*shapes, 0.975), shares), 1
    )


def reliability(labels: ArrayLike, confidence: ArrayLike, bins: int = 10) -> pd.DataFrame:
    """Each occupied bin's rows `n`, mean `confidence`, and true `frequency` with its interval."""
    confidence = np.asarray(confidence, dtype=float)
    if not np.all((confidence >= 0) & (confidence <= 1)):
        raise ValueError("confidence must lie between 0 and 1.")
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    counts = np.bincount(which)
    used = np.flatnonzero(counts)
    means = np.bincount(which, confidence)[used] / counts[used]
    frequency = np.bincount(which, np.asarray(labels) > 0)[used] / counts[used]
    low, high = _interval(frequency, counts[used])
    bins_used = {"bin": used, "n": counts[used], "confidence": means}
    return pd.DataFrame(bins_used | {"frequency": frequency, "low": low, "high": high})


def calibration(
    labels: ArrayLike, confidence: ArrayLike, bayes: ArrayLike | None = None, bins: int = 30
) -> dict[str, float]:
    """Estimates of `theory.calibration`'s three numbers; a positive label is the minority.

    The calibration error is binned, less the sampling noise that binning would count as error.
    The confidence error needs the `bayes` probabilities, and is NaN without them.

    >>> round(calibration([1, 0, 0, 0], [0.25] * 4)["mse"], 4)
    0.1875
    """
    table, confidence = reliability(labels, confidence, bins), np.asarray(confidence)
    noise = table.frequency * (1 - table.frequency) / np.maximum(table.n - 1, 1)
    squares = (table.confidence - table.frequency) ** 2 - noise
    return {
        "calibration_error": float(np.average(squares, weights=table.n)),
        "mse": float(np.mean(((np.asarray(labels) > 0) - confidence) ** 2)),
        "confidence_error": np.nan if bayes is None else float(np.mean((confidence - bayes) ** 2)),
    }
