"""What a fitted classifier's training and leave-one-out logits say about a data set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.diagnosis.reference import Reference
from imblogit.estimators.linear import decide, per_class
from imblogit.estimators.rebalanced import RebalancedClassifier
from imblogit.solvers.matrices import evenly

_LEADING_FEATURES, _MOST_CONTESTS = 8, 16
# This many pin a calibration down to its third decimal.
_MOST_PROBABILITIES = 2_000_000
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
    confusion: pd.DataFrame
    # The balanced error, macro-F1 and accuracy of each objective.
    objectives: pd.DataFrame
    contests: list[Contest]
    reliability: pd.DataFrame
    calibration: dict[str, float]


def examine(
    model: RebalancedClassifier,
    training: Array,
    codes: Array,
    features: Array,
    reference: Reference,
) -> Findings:
    """`training` is the decision function on the training rows, and `codes` the distinct ones'."""
    left_out, names = model.loo_decision_, model.classes_
    if len(codes) < len(left_out):
        left_out, training = (each[np.unique(model.original_)] for each in (left_out, training))
    probabilities, predicted = model.decision_to_proba(left_out), decide(left_out)
    training_errors = np.bincount(codes, decide(training) != codes) / np.bincount(codes)
    second, best = np.sort(per_class(left_out), axis=1)[:, -2:].T.copy()
    scores, training_scores = per_class(left_out), per_class(training)
    slopes = per_class(model.coef_[0]).T if len(names) == 2 else model.coef_
    confusion = _confusion(codes, predicted, names)
    before = _confusion(codes, probabilities.argmax(axis=1), names)
    # Two classes are one contest, told from the rarer one's side.
    errors, sizes = model.class_errors_.error.to_numpy(), np.bincount(codes)
    shown = [sizes.argmin()] if len(names) == 2 else np.argsort(-errors, kind="stable")
    rows, contests, (spreads, markers) = [], {}, _markers(reference)
    for code, name in enumerate(names):
        own = codes == code
        others = np.delete(np.arange(len(names)), code)
        confusions = np.bincount(predicted[own], minlength=len(names)) + probabilities[own].mean(
            axis=0
        )
        rival = others[confusions[others].argmax()]
        pair = own | (codes == rival)
        leads = [s[pair, code] - s[pair, rival] for s in (training_scores, scores)]
        logits = pd.DataFrame({"own": own[pair], "training": leads[0], "left_out": leads[1]})
        mine = logits.left_out[logits.own].to_numpy()
        standard = (mine - mine.mean()) / (mine.std(ddof=1) or 1)
        weights = (slopes[code] - slopes[rival]) * spreads
        leading = np.argsort(-weights, kind="stable")[:_LEADING_FEATURES]
        rows.append(
            {
                "training_error": training_errors[code],
                "error_before": 1 - before.iloc[code, code] / own.sum(),
                "precision_before": before.iloc[code, code]
                / (before.iloc[:, code].sum() or np.nan),
                "called": int(confusion.iloc[:, code].sum()),
                "markers": features[markers[code]].tolist(),
                "rival": str(names[rival]),
                "leading_features": features[leading[weights[leading] > 0]].tolist(),
            }
            | _shape(standard)
            | _equivalent_mixture(logits)
        )
        if code not in shown[:_MOST_CONTESTS]:
            continue
        levels = _LEVELS if len(mine) > len(_LEVELS) else (np.arange(len(mine)) + 0.5) / len(mine)
        quantiles = {
            "gaussian": ndtri(levels),
            "observed": np.quantile(standard, levels, method="hazen"),
        }
        curve = _trade_off(scores[:, code] - np.where(predicted == code, second, best), own)
        point = np.mean(predicted[~own] == code), np.mean(predicted[own] != code)
        contests[code] = Contest(
            str(name), str(names[rival]), logits, curve, point, pd.DataFrame(quantiles)
        )

    classes = model.class_errors_.join([model.class_scores_, pd.DataFrame(rows, confusion.index)])
    some = evenly(len(codes), _MOST_PROBABILITIES // len(shown))
    truth = (codes[some, None] == np.array(shown)).ravel()
    confidence = probabilities[some][:, shown].ravel()
    calibration = metrics.calibration(truth, confidence, bins=10)
    return Findings(
        classes,
        confusion,
        pd.DataFrame(
            {
                objective: _overall(_confusion(codes, decide(scores + shift), names))
                for objective, shift in model.objective_shifts_.items()
            }
        ).T,
        [contests[int(code)] for code in shown[:_MOST_CONTESTS]],
        metrics.reliability(truth, confidence),
        {
            "brier": calibration["mse"] * len(shown),
            "calibration_error": max(calibration["calibration_error"], 0),
        },
    )


def _confusion(codes: Array, called: Array, names: Array) -> pd.DataFrame:
    counts = np.bincount(codes * len(names) + called, minlength=len(names) ** 2)
    axes = (pd.Index(names, name=axis) for axis in ("class", "predicted"))
    return pd.DataFrame(counts.reshape(len(names), -1), *axes)


def _overall(confusion: pd.DataFrame) -> dict[str, float]:
    counts = confusion.to_numpy()
    right, rows, called = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    return {
        "balanced_error": 1 - np.mean(right / rows),
        "macro_f1": np.mean(2 * right / (rows + called)),
        "accuracy": right.sum() / rows.sum(),
    }


def _markers(reference: Reference) -> tuple[Array, list[Array]]:
    """The features' deviations, and each class's with the highest Cohen's d against the rest.

    A feature is listed only if that is beyond what chance gives the best of so many.
    """
    counts, means, variances = reference.counts[:, None], reference.means, reference.variances
    rest, squares = counts.sum() - counts, variances + means**2
    rest_means, rest_squares = (
        (np.sum(counts * a, axis=0) - counts * a) / rest for a in (means, squares)
    )
    gaps, rest_variances = (
        means - rest_means,
        np.maximum(rest_squares - rest_means**2, reference.pooled() / 10),
    )
    z = gaps / np.sqrt(variances / counts + rest_variances / rest)
    effects = gaps / np.sqrt(variances + rest_variances) * (z > -ndtri(0.05 / means.shape[1]))
    leading = np.argsort(-effects, kind="stable")[:, :_LEADING_FEATURES]
    overall = np.average(squares, 0, reference.counts) - np.average(means, 0, reference.counts) ** 2
    return np.sqrt(np.maximum(overall, 0)), [
        best[row[best] > 0] for best, row in zip(leading, effects, strict=True)
    ]


def by_group(rows: pd.DataFrame) -> pd.DataFrame:
    """Of the table of logits.csv: each group's size, errors, and the class that it fails most."""
    wrong = (
        (rows.predicted != rows.label)
        .groupby([rows.group, rows.label])
        .agg(["sum", "size", "mean"])
    )
    groups = wrong.groupby("group")
    table = pd.DataFrame({"n": groups["size"].sum(), "balanced_error": groups["mean"].mean()})
    table["error"] = groups["sum"].sum() / table.n
    worst = (
        wrong.sort_values(["sum", "mean"], ascending=False)
        .reset_index("label")
        .groupby("group")
        .first()
    )
    return table.assign(most_missed=worst.label, missed=worst["sum"], of=worst["size"])


def doubtful(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows whose own label is least probable when they are left out, if under one in ten."""
    codes, names = pd.factorize(rows.label, sort=True)
    p = rows[[f"p_{name}" for name in names]].to_numpy()
    # With the prior, every hard row of a rare class would look mislabelled.
    even = p / np.bincount(codes)
    own, likeliest = np.arange(len(p)), p.argmax(axis=1)
    fair = np.maximum(p[own, codes], even[own, codes] / even.sum(axis=1))
    table = rows[["id", "label"]].assign(likeliest=names[likeliest], probability=p[own, likeliest])
    return table.assign(p_label=p[own, codes]).iloc[
        np.argsort(fair, kind="stable")[: np.sum(fair < 0.1)]
    ]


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
