"""The table of logits.csv, with a line for each training row, and what is read from it."""

import numpy as np
import pandas as pd

from imblogit.annotation.prediction import decided, prediction_table
from imblogit.core.arrays import Array
from imblogit.diagnosis.fitting import Fitted
from imblogit.readers.labelled import Labelled
from imblogit.rebalanced.training_set import for_all_rows

# A label is suspect if it is less probable than this.
_SUSPECT = 0.1


def row_table(rows: Labelled, fitted: Fitted) -> pd.DataFrame:
    """Each row's training and left-out logits, and the prediction that goes with the latter."""
    classes = fitted.model.classes
    linear = fitted.classifier.linear_model_
    training = for_all_rows(fitted.scores.training, fitted.classifier.original_)
    left_out = for_all_rows(fitted.scores.left_out, fitted.classifier.original_)
    logits = left_out - linear.own_shift
    predicted = decided(logits, np.arange(len(logits)), linear, linear.objective)
    table = prediction_table(rows.sheet, classes, predicted, logits)
    # reset_index would copy the table.
    table.insert(0, "id", table.index)
    table.index = pd.RangeIndex(len(table))
    table.insert(1, "label", rows.labels)
    if rows.groups is not None:
        table.insert(2, "group", rows.groups)
    own = _own_probability(logits, pd.Index(classes).get_indexer(rows.labels), linear.prevalence)
    # All at once, since each later column would copy a table that may have millions of rows.
    parts = [
        table,
        _columns("training", training, classes),
        _columns("loo", left_out, classes),
        pd.DataFrame({"suspect": own < _SUSPECT, "label_probability": own}),
    ]
    return pd.concat(parts, axis=1)


def _own_probability(probabilities: Array, codes: Array, prevalence: Array) -> Array:
    """With or without the prior, if that is higher; with it, a rare class's hard rows look bad."""
    own = probabilities[np.arange(len(codes)), codes]
    return np.maximum(own, own / prevalence[codes] / (probabilities @ (1 / prevalence)))


def _columns(kind: str, scores: Array, classes: Array) -> pd.DataFrame:
    # Of two classes, each one's logit is against the other.
    logits = scores - scores[:, ::-1] if len(classes) == 2 else scores
    return pd.DataFrame(logits, columns=[f"{kind}_logit_{name}" for name in classes], copy=False)


def by_group(table: pd.DataFrame) -> pd.DataFrame:
    """Each group's size, its errors, and the class that it fails most."""
    wrong = table.predicted != table.label
    cells = wrong.groupby([table.group, table.label]).agg(["sum", "size", "mean"])
    groups = cells.groupby("group")
    worst_first = cells.sort_values(["sum", "mean"], ascending=False).reset_index("label")
    worst = worst_first.groupby("group").first()
    return pd.DataFrame(
        {
            "n": groups["size"].sum(),
            "balanced_error": groups["mean"].mean(),
            "error": groups["sum"].sum() / groups["size"].sum(),
            "most_missed": worst.label,
            "missed": worst["sum"],
            "of": worst["size"],
        }
    )


def suspects(table: pd.DataFrame, classes: Array) -> pd.DataFrame:
    """The rows whose label is suspect, the least probable first, with their likeliest class."""
    rows = table[table.suspect].sort_values("label_probability", kind="stable")
    p = rows[[f"p_{name}" for name in classes]].to_numpy()
    likeliest = classes[p.argmax(axis=1)]
    return rows[["id", "label"]].assign(likeliest=likeliest, probability=p.max(axis=1))
