"""From the labels in a file to the classes that are fitted."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing, unknown
from imblogit.estimators.linear import rarer_class
from imblogit.estimators.rebalanced import MINIMUM_ROWS, RebalancedClassifier
from imblogit.readers.labelled import Labelled
from imblogit.readers.sheet import as_text, loose
from imblogit.readers.tables import is_group_name

_NO_CLASS = {"unknown", "unassigned", "unlabelled", "unlabeled", "undetermined", "none", "?"}
_FINER_LABELS = re.compile(r"(?i)clust|leiden|louvain|type|annot|label|class|predict|_res\b|state")


def class_named(name: object, labels: Array) -> str:
    known, (name,) = sorted(set(labels)), as_text([name])
    found = [name] if name in known else [other for other in known if loose(other) == loose(name)]
    if len(found) != 1:
        raise InputError(unknown("class", name, known))
    return found[0]


def chosen_classes(
    rows: Labelled, ignore: Collection[str], positive: str | None
) -> tuple[Labelled, str | None, str | None]:
    """The rows to fit, the `positive` class as they spell it, and that again if it faces a rest."""
    rows = without_ignored(rows, ignore)
    positive = None if positive is None else class_named(positive, rows.labels)
    lumped = positive if len(set(rows.labels)) > 2 else None
    if lumped is not None:
        rows = replace(rows, labels=against_the_rest(rows.labels, lumped))
    return without_tiny_classes(rows), positive, lumped


def without_ignored(rows: Labelled, ignore: Collection[str]) -> Labelled:
    names = [class_named(name, rows.labels) for name in ignore]
    if (ignored := pd.Series(rows.labels).isin(names).to_numpy()).any():
        rows = rows.take(
            ~ignored, f"Rows ignored for the label {listing(names)}: {ignored.sum():,}."
        )
    classes = pd.Series(sorted(set(rows.labels)))
    notes = []
    if len(vague := classes[classes.map(loose).isin(_NO_CLASS)]):
        notes.append(f"{listing(vague)} was fitted as a class. If it is none, --ignore it.")
    if len(twins := classes[classes.map(loose).duplicated(keep=False)]):
        notes.append(
            f"These classes differ only in letter case, and were kept apart: {listing(twins)}."
        )
    return replace(rows, sheet=rows.sheet.noting(*notes))


def against_the_rest(labels: Array, positive: str) -> Array:
    return np.where(
        labels == positive, positive, "others" if positive == "rest" else "rest"
    ).astype(object)


def without_tiny_classes(rows: Labelled) -> Labelled:
    """If that would leave only one class, the classifier says what is wrong."""
    table = pd.DataFrame({"label": rows.labels, "group": rows.groups})
    sizes = table.label.value_counts()
    reasons = {f"fewer than {MINIMUM_ROWS} rows": sizes < MINIMUM_ROWS}
    if rows.groups is not None:
        elsewhere = sizes - table.value_counts().groupby("label").max()
        reasons["nearly all their rows in one group"] = (elsewhere[sizes.index] < 2) & (
            sizes >= MINIMUM_ROWS
        )
    if np.sum(~np.any(list(reasons.values()), axis=0)) < 2:
        return rows
    for reason, tiny in reasons.items():
        if len(names := sizes.index[tiny].sort_values()):
            note = (
                f"Classes set aside, and so never predicted, for having {reason}: {listing(names)}."
            )
            rows = rows.take(~pd.Series(rows.labels).isin(names).to_numpy(), note)
    return rows


def confounders(rows: Labelled, label: str | None) -> list[str]:
    """Columns whose every value, held by several rows, has one class: often donors."""
    found, labels = [], pd.Series(rows.labels)
    columns = rows.sheet.annotations.select_dtypes(exclude="float")
    if len(rows.sheet.features) > 50:
        columns = columns.drop(columns=rows.sheet.features, errors="ignore")
    for name, column in columns.items():
        levels = pd.factorize(
            column if column.dtype != object else column.astype(str), use_na_sentinel=False
        )[0]
        fewest = labels.nunique() if is_group_name(name) else 2 * labels.nunique()
        if loose(name) == loose(label or "label") or _FINER_LABELS.search(name):
            continue
        pure = labels.groupby(levels).nunique().max() == 1
        if pure and fewest <= levels.max() + 1 <= len(labels) / 3:
            found.append(name)
    return found


def requested(
    y: Array,
    positive: str | None,
    objective: str,
    recall: float | None,
    false_positive_rate: float | None,
) -> RebalancedClassifier:
    """The classifier's rates are the rarer class's, and the user's are the positive class's."""
    codes, classes = pd.factorize(y, sort=True)
    if positive is not None and len(classes) == 2 and classes[rarer_class(codes)] != positive:
        recall, false_positive_rate = (rate and 1 - rate for rate in (false_positive_rate, recall))
    return RebalancedClassifier(
        objective=objective, recall=recall, false_positive_rate=false_positive_rate
    )
