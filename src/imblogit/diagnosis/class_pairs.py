"""A class against its rival, which is the class that it is most often mistaken for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from imblogit.core.arrays import Array
from imblogit.diagnosis.fitting import Scores

# The points of the plots: levels of quantiles, and shares of the class that a threshold misses.
_LEVELS = np.linspace(0.02, 0.98, 25)
_MISSED = np.linspace(0, 1, 201)
# Logits are called Gaussian if their skewness and excess kurtosis are within three standard errors
# of 0, or within these customary limits.
_HARMLESS_SKEWNESS = 0.5
_HARMLESS_KURTOSIS = 1


@dataclass(frozen=True)
class ClassPair:
    """What the report draws of a pair. Logits favour the class over its rival."""

    name: str
    rival: str
    logits: pd.DataFrame  # own (bool), training, left_out
    quantiles: pd.DataFrame  # gaussian, observed
    trade_off: pd.DataFrame  # false_positive_rate, error
    operating_point: tuple[float, float]


def pair_logits(scores: Scores, code: int, rival: int) -> pd.DataFrame:
    rows = np.flatnonzero((scores.codes == code) | (scores.codes == rival))
    return pd.DataFrame(
        {
            "own": scores.codes[rows] == code,
            "training": scores.training[rows, code] - scores.training[rows, rival],
            "left_out": scores.left_out[rows, code] - scores.left_out[rows, rival],
        }
    )


def shape(logits: pd.DataFrame) -> dict[str, float | bool]:
    """The class's skewness and excess kurtosis, and whether both are near a Gaussian's."""
    z = _standardised(logits)
    skewness = np.mean(z**3)
    kurtosis = np.mean(z**4) - 3
    # Their standard errors are √(6 / n) and twice that.
    chance = 3 * np.sqrt(6 / len(z))
    is_symmetric = abs(skewness) < max(chance, _HARMLESS_SKEWNESS)
    has_usual_tails = abs(kurtosis) < max(2 * chance, _HARMLESS_KURTOSIS)
    return {
        "skewness": skewness,
        "excess_kurtosis": kurtosis,
        "near_gaussian": bool(is_symmetric and has_usual_tails),
    }


def quantiles(logits: pd.DataFrame) -> pd.DataFrame:
    z = _standardised(logits)
    levels = _LEVELS if len(z) > len(_LEVELS) else (np.arange(len(z)) + 0.5) / len(z)
    observed = np.quantile(z, levels, method="hazen")
    return pd.DataFrame({"gaussian": ndtri(levels), "observed": observed})


def equivalent_mixture(logits: pd.DataFrame) -> dict[str, float]:
    """The (π, ‖μ‖, d) of an isotropic mixture that would separate and overfit as this pair does.

    In noise deviations, the mean-difference rule's training half-gap is ‖μ‖ / ρ and its test
    half-gap is ‖μ‖·ρ. Their product is free of the overfitting, and their ratio measures it.
    """
    classes = logits.groupby("own")
    spread = np.sqrt(np.average(classes.left_out.var(), weights=classes.size() - 1))
    gaps = classes.mean().diff().iloc[1] / (2 * spread or np.nan)
    pi = min(logits.own.mean(), 1 - logits.own.mean())
    mu = np.sqrt(max(gaps.training * gaps.left_out, 0))
    dim = 4 * len(logits) * pi * (1 - pi) * gaps.training * (gaps.training - max(gaps.left_out, 0))
    return {"pi": pi, "mu": mu, "dim": max(np.round(dim), 1)}


def trade_off(margins: Array, own: Array) -> pd.DataFrame:
    """The two errors at 201 thresholds on a class's `margins` over all the others.

    scikit-learn's `det_curve` gives every threshold, and takes ten times as long on a million rows.
    """
    cuts = np.quantile(margins[own], _MISSED, method="lower")
    members = np.sort(margins[own])
    others = np.sort(margins[~own])
    return pd.DataFrame(
        {
            "false_positive_rate": 1 - np.searchsorted(others, cuts) / len(others),
            "error": np.searchsorted(members, cuts) / len(members),
        }
    )


def _standardised(logits: pd.DataFrame) -> Array:
    own = logits.left_out[logits.own].to_numpy()
    return (own - own.mean()) / (own.std(ddof=1) or 1)
