"""What a fitted classifier's training and leave-one-out logits say about a data set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.estimators.linear import decide, per_class
from imblogit.estimators.rebalanced import RebalancedClassifier

_LEADING_FEATURES = 8
_LEVELS = np.linspace(0.02, 0.98, 25)


@dataclass(frozen=True)
class Contest:
    """A class against the rival that it is most often mistaken for. Logits favour the class."""

    name: str
    rival: str
    logits: pd.DataFrame  # own (bool), training, left_out
    trade_off: pd.DataFrame  # false_positive_rate, error
    operating_point: tuple[float, float]
    quantiles: pd.DataFrame  # gaussian, observed


@dataclass(frozen=True)
class Findings:
    classes: pd.DataFrame
    contests: list[Contest]
    reliability: pd.DataFrame
    calibration: dict[str, float]


def examine(
    model: RebalancedClassifier, training: Array, codes: Array, features: Array, spreads: Array
) -> Findings:
    """`training` is the decision function on the training rows; `spreads` are the features'."""
    distinct, names = np.unique(model.original_), model.classes_
    left_out, training, codes = model.loo_decision_[distinct], training[distinct], codes[distinct]
    probabilities, predicted = model.decision_to_proba(left_out), decide(left_out)
    scores, training_scores = per_class(left_out), per_class(training)
    slopes = per_class(model.coef_[0]).T if len(names) == 2 else model.coef_
    rows, contests = [], []
    for code, name in enumerate(names):
        own = codes == code
        others = np.delete(np.arange(len(names)), code)
        confusions = np.bincount(predicted[own], minlength=len(names)) + probabilities[own].mean(
            axis=0
        )
        rival = others[confusions[others].argmax()]
        pair = own | (codes == rival)
        leads = [(s[:, code] - s[:, rival])[pair] for s in (training_scores, scores)]
        logits = pd.DataFrame({"own": own[pair], "training": leads[0], "left_out": leads[1]})
        mine = logits.left_out[logits.own].to_numpy()
        standard = (mine - mine.mean()) / (mine.std(ddof=1) or 1)
        weights = (slopes[code] - slopes[rival]) * spreads
        leading = np.argsort(-weights, kind="stable")[:_LEADING_FEATURES]
        rows.append(
            {
                "training_error": np.mean(decide(training)[own] != code),
                "error_before": np.mean(probabilities[own].argmax(axis=1) != code),
                "rival": str(names[rival]),
                "leading_features": features[leading[weights[leading] > 0]].tolist(),
            }
            | _shape(standard)
            | _equivalent_mixture(logits)
        )
        levels = _LEVELS if len(mine) > len(_LEVELS) else (np.arange(len(mine)) + 0.5) / len(mine)
        quantiles = {
            "gaussian": stats.norm.ppf(levels),
            "observed": np.quantile(standard, levels, method="hazen"),
        }
        curve = _trade_off(scores[:, code] - scores[:, others].max(axis=1), own)
        point = np.mean(predicted[~own] == code), np.mean(predicted[own] != code)
        contests.append(
            Contest(str(name), str(names[rival]), logits, curve, point, pd.DataFrame(quantiles))
        )

    classes = model.class_errors_.join(pd.DataFrame(rows, index=model.class_errors_.index))
    # Two classes are one contest, told from the rarer one's side.
    shown = (
        [classes.n.argmin()]
        if len(names) == 2
        else np.argsort(-classes.error.to_numpy(), kind="stable")
    )
    truth = (codes[:, None] == np.array(shown)).ravel()
    confidence = probabilities[:, shown].ravel()
    calibration = metrics.calibration(truth, confidence, bins=10)
    return Findings(
        classes,
        [contests[code] for code in shown],
        metrics.reliability(truth, confidence),
        {
            "brier": calibration["mse"] * len(shown),
            "calibration_error": max(calibration["calibration_error"], 0),
        },
    )


def _shape(standard: Array) -> dict[str, Any]:
    """Skewness and excess kurtosis, and whether they go beyond both chance and a harmless size."""
    skewness, kurtosis = np.mean(standard**3), np.mean(standard**4) - 3
    chance = 3 * np.sqrt(6 / len(standard))
    gaussian = abs(skewness) < max(chance, 0.5) and abs(kurtosis) < max(2 * chance, 1)
    return {"skewness": skewness, "excess_kurtosis": kurtosis, "near_gaussian": bool(gaussian)}


def _equivalent_mixture(logits: pd.DataFrame) -> dict[str, float]:
    """The (π, ‖μ‖, d) of an isotropic mixture that would separate and overfit as this pair does.

    In noise deviations, the mean-difference rule's training half-gap is ‖μ‖ / ρ and its test
    half-gap is ‖μ‖·ρ. Their product is free of the overfitting, and their ratio measures it.
    """
    groups = logits.groupby("own")
    spread = np.sqrt(np.average(groups.left_out.var(), weights=groups.size() - 1))
    gaps = groups.mean().diff().iloc[1] / (2 * spread or np.nan)
    pi = min(logits.own.mean(), 1 - logits.own.mean())
    mu = np.sqrt(max(gaps.training * gaps.left_out, 0))
    dim = 4 * len(logits) * pi * (1 - pi) * gaps.training * (gaps.training - max(gaps.left_out, 0))
    return {"pi": pi, "mu": mu, "dim": max(np.round(dim), 1)}


def _trade_off(leads: Array, own: Array) -> pd.DataFrame:
    cuts = np.quantile(leads[own], np.linspace(0, 1, 201), method="lower")
    mine, others = np.sort(leads[own]), np.sort(leads[~own])
    return pd.DataFrame(
        {
            "false_positive_rate": 1 - np.searchsorted(others, cuts) / len(others),
            "error": np.searchsorted(mine, cuts) / len(mine),
        }
    )
