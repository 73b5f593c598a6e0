"""What a fitted classifier's training and left-out scores say about a data set."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, balanced_accuracy_score, confusion_matrix, f1_score

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.core.matrices import evenly
from imblogit.diagnosis import class_pairs, markers
from imblogit.diagnosis.class_pairs import ClassPair
from imblogit.diagnosis.fitting import Fitted, Scores
from imblogit.estimators.linear import margins_by_class
from imblogit.rebalanced.linear_model import LinearModel

# Four lines of the report's plots.
_MOST_PAIRS = 16
# This many pin a calibration down to its third decimal.
_MOST_PROBABILITIES = 2_000_000


@dataclass(frozen=True)
class Calibration:
    """Of the left-out probabilities. `reliability` is the table of `metrics.reliability`."""

    reliability: pd.DataFrame
    brier: float
    error: float


@dataclass(frozen=True)
class Findings:
    """`objectives` has the balanced error, macro-F1 and accuracy of each objective."""

    classes: pd.DataFrame
    confusion: pd.DataFrame
    objectives: pd.DataFrame
    pairs: list[ClassPair]
    calibration: Calibration


def examine(fitted: Fitted) -> Findings:
    classifier = fitted.classifier
    scores = fitted.scores.take(fitted.counted)
    linear = classifier.linear_model_
    names = classifier.classes_
    probabilities = linear.probabilities(scores.left_out - linear.own_shift)
    confusion = confusion_matrix(scores.codes, scores.left_out.argmax(axis=1))
    rivals = _rivals(confusion, probabilities, scores.codes)

    tables = [
        _rebalancing(scores, probabilities, confusion, linear.prevalence),
        _features(fitted, rivals),
        _shapes(scores, rivals),
    ]
    index = classifier.class_errors_.index
    tables = [table.set_axis(index) for table in tables]
    classes = classifier.class_errors_.join([classifier.class_scores_, *tables])

    # Two classes are one pair, which is told from the rarer one's side.
    if len(names) == 2:
        told = np.array([classes.n.argmin()])
    else:
        told = np.argsort(-classes.error.to_numpy(), kind="stable")
    return Findings(
        classes=classes,
        confusion=pd.DataFrame(confusion, index, index.rename("predicted")),
        objectives=_objectives(linear, scores),
        pairs=_pairs(scores, confusion, names, rivals, told[:_MOST_PAIRS]),
        calibration=_calibration(linear, scores, told),
    )


def _rivals(confusion: Array, probabilities: Array, codes: Array) -> Array:
    """The class that each is most often mistaken for. Mean probabilities break ties."""
    mean_probabilities = [probabilities[codes == k].mean(axis=0) for k in range(len(confusion))]
    mistakes = confusion + np.array(mean_probabilities)
    np.fill_diagonal(mistakes, -1)
    return mistakes.argmax(axis=1)


def _rebalancing(
    scores: Scores, probabilities: Array, confusion: Array, prevalence: Array
) -> pd.DataFrame:
    """Before rebalancing, each row is given its most probable class."""
    counts = np.bincount(scores.codes)
    wrong_in_training = scores.training.argmax(axis=1) != scores.codes
    before = confusion_matrix(scores.codes, probabilities.argmax(axis=1))
    weighted = before * (prevalence / counts)[:, None]
    called_before = weighted.sum(axis=0)
    return pd.DataFrame(
        {
            "training_error": np.bincount(scores.codes, wrong_in_training) / counts,
            "error_before": 1 - before.diagonal() / counts,
            "precision_before": weighted.diagonal()
            / np.where(called_before, called_before, np.nan),
            "called": confusion.sum(axis=0),
        }
    )


def _features(fitted: Fitted, rivals: Array) -> pd.DataFrame:
    model = fitted.model
    names = model.features
    reference = model.record.reference
    slopes = model.linear.slopes
    weights = (slopes - slopes[rivals]) * markers.deviations(reference)
    return pd.DataFrame(
        {
            "markers": [names[own].tolist() for own in markers.markers(reference)],
            "rival": [str(name) for name in model.classes[rivals]],
            "markers_against_rival": [
                names[own].tolist() for own in markers.against(reference, rivals)
            ],
            "leading_features": [names[markers.largest(own)].tolist() for own in weights],
        }
    )


def _shapes(scores: Scores, rivals: Array) -> pd.DataFrame:
    rows = []
    for code, rival in enumerate(rivals):
        logits = class_pairs.pair_logits(scores, code, rival)
        rows.append(class_pairs.shape(logits) | class_pairs.equivalent_mixture(logits))
    return pd.DataFrame(rows)


def _pairs(
    scores: Scores, confusion: Array, names: Array, rivals: Array, shown: Array
) -> list[ClassPair]:
    counts = confusion.sum(axis=1)
    false_positive_rates = (confusion.sum(axis=0) - confusion.diagonal()) / (counts.sum() - counts)
    errors = 1 - confusion.diagonal() / counts
    pairs = {}
    for code, margins in enumerate(margins_by_class(scores.left_out)):
        if code in shown:
            logits = class_pairs.pair_logits(scores, code, rivals[code])
            pairs[code] = ClassPair(
                name=str(names[code]),
                rival=str(names[rivals[code]]),
                logits=logits,
                quantiles=class_pairs.quantiles(logits),
                trade_off=class_pairs.trade_off(margins, scores.codes == code),
                operating_point=(false_positive_rates[code], errors[code]),
            )
    return [pairs[code] for code in shown]


def _objectives(linear: LinearModel, scores: Scores) -> pd.DataFrame:
    rows = {}
    for objective, shift in linear.shifts.items():
        called = np.argmax(scores.left_out + (shift - linear.own_shift), axis=1)
        confusion = confusion_matrix(scores.codes, called)
        # The cells of that matrix stand for the rows, which may be millions.
        truth, prediction = np.nonzero(confusion)
        counts = confusion[truth, prediction] * (linear.prevalence / confusion.sum(axis=1))[truth]
        rows[objective] = {
            "balanced_error": 1 - balanced_accuracy_score(truth, prediction, sample_weight=counts),
            "macro_f1": f1_score(truth, prediction, average="macro", sample_weight=counts),
            "accuracy": accuracy_score(truth, prediction, sample_weight=counts),
        }
    return pd.DataFrame(rows).T


def _calibration(linear: LinearModel, scores: Scores, classes: Array) -> Calibration:
    """Of each row's probability for each of these classes, at the training rows' own shares."""
    codes = scores.codes
    rows = evenly(len(codes), _MOST_PROBABILITIES // len(classes))
    linear = replace(linear, prevalence=np.bincount(codes) / len(codes))
    probabilities = linear.probabilities(scores.left_out[rows] - linear.own_shift)
    truth = (codes[rows, None] == classes).ravel()
    confidence = probabilities[:, classes].ravel()
    errors = metrics.calibration(truth, confidence, bins=10)
    return Calibration(
        reliability=metrics.reliability(truth, confidence),
        brier=errors["mse"] * len(classes),
        error=max(errors["calibration_error"], 0),
    )
