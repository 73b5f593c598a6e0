"""From the labels in a file to the classes that are fitted."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.options import option
from imblogit.estimators.folds import FEWEST_ELSEWHERE
from imblogit.readers.labelled import Labelled
from imblogit.readers.sheet import as_text, loose
from imblogit.rebalanced.training_set import MINIMUM_ROWS

_NO_CLASS = {"unknown", "unassigned", "unlabelled", "unlabeled", "undetermined", "none", "?"}


def class_named(name: object, labels: Array) -> str:
    known = sorted(set(labels))
    (text,) = as_text([name])
    if text in known:
        return text
    alike = [other for other in known if loose(other) == loose(text)]
    if len(alike) != 1:
        raise InputError(unknown("class", text, known))
    return alike[0]


def without_ignored(rows: Labelled, ignore: Collection[str]) -> Labelled:
    names = [class_named(name, rows.labels) for name in ignore]
    ignored = pd.Series(rows.labels).isin(names).to_numpy()
    if ignored.any():
        note = f"Rows ignored for the label {listing(names)}: {ignored.sum():,}."
        rows = rows.take(~ignored, note)

    classes = pd.Series(sorted(set(rows.labels)))
    vague = classes[classes.map(loose).isin(_NO_CLASS)]
    twins = classes[classes.map(loose).duplicated(keep=False)]
    notes = []
    if len(vague):
        remedy = f"If it is none, leave it out with {option('ignore')}."
        notes.append(f"{listing(vague)} was fitted as a class. {remedy}")
    if len(twins):
        notes.append(
            f"These classes differ only in letter case, and were kept apart: {listing(twins)}."
        )
    return replace(rows, sheet=rows.sheet.noting(*notes))


def against_the_rest(labels: Array, positive: str) -> Array:
    rest = "others" if positive == "rest" else "rest"
    return np.where(labels == positive, positive, rest).astype(object)


def without_tiny_classes(rows: Labelled) -> Labelled:
    """If that would leave only one class, the classifier says what is wrong."""
    table = pd.DataFrame({"label": rows.labels, "group": rows.groups})
    sizes = table.label.value_counts()
    too_few = sizes < MINIMUM_ROWS
    reasons = {f"fewer than {MINIMUM_ROWS} rows": too_few}
    if rows.groups is not None:
        in_largest_group = table.value_counts().groupby("label").max()[sizes.index]
        in_one_group = sizes - in_largest_group < FEWEST_ELSEWHERE
        reasons["nearly all their rows in one group"] = in_one_group & ~too_few
    remaining = ~np.any(list(reasons.values()), axis=0)
    if remaining.sum() < 2:
        return rows
    for reason, tiny in reasons.items():
        names = sizes.index[tiny].sort_values()
        if len(names):
            note = (
                f"Classes set aside, and so never predicted, for having {reason}: {listing(names)}."
            )
            rows = rows.take(~pd.Series(rows.labels).isin(names).to_numpy(), note)
    return rows
