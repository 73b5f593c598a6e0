"""How far stated probabilities are from observed frequencies."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from imblogit.core.errors import InputError
from imblogit.metrics.errors import jeffreys_interval


def reliability(labels: ArrayLike, confidence: ArrayLike, bins: int = 10) -> pd.DataFrame:
    """Each occupied bin's rows `n`, mean `confidence`, and true `frequency` with its interval."""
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
