"""The table of logits.csv, with a line for each training row, and what is read from it."""

import numpy as np
import pandas as pd

from imblogit.annotation.model import prediction_table
from imblogit.core.arrays import Array
from imblogit.diagnosis.fitting import Fitted
from imblogit.readers.labelled import Labelled
from imblogit.rebalanced.training_set import for_all_rows

# A row is doubtful if its own label is less probable than this.
DOUBTFUL = 0.1


def row_table(rows: Labelled, fitted: Fitted) -> pd.DataFrame:
    """Each row's training and left-out logits, and the prediction that goes with the latter."""
    classes = fitted.model.classes
    linear = fitted.model.linear
    training = for_all_rows(fitted.scores.training, fitted.classifier.original_)
    left_out = for_all_rows(fitted.scores.left_out, fitted.classifier.original_)
    logits = left_out - linear.own_shift
    table = prediction_table(rows.sheet, classes, linear, logits, linear.objective)
    table.reset_index(inplace=True)
    table.insert(1, "label", rows.labels)
    if rows.groups is not None:
        table.insert(2, "group", rows.groups)
    parts = [table, _columns("training", training, classes), _columns("loo", left_out, classes)]
    return pd.concat(parts, axis=1)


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


def doubtful(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose own label is improbable when they are left out, the least probable first."""
    codes, names = pd.factorize(table.label, sort=True)
    p = table[[f"p_{name}" for name in names]].to_numpy()
    own = np.arange(len(p)), codes
    # With the prior, every hard row of a rare class would look mislabelled.
    without_prior = p / np.bincount(codes)
    fair = np.maximum(p[own], without_prior[own] / without_prior.sum(axis=1))
    rows = table[["id", "label"]].assign(
        likeliest=names[p.argmax(axis=1)], probability=p.max(axis=1), p_label=p[own]
    )
    return rows.iloc[np.argsort(fair, kind="stable")[: np.sum(fair < DOUBTFUL)]]
