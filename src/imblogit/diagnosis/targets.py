"""From the labels in a file to the classes that are fitted."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.options import option
from imblogit.readers.labelled import Labelled
from imblogit.readers.sheet import as_text, loose
from imblogit.readers.tables import is_group_name
from imblogit.rebalanced.training_set import MINIMUM_ROWS

_NO_CLASS = {"unknown", "unassigned", "unlabelled", "unlabeled", "undetermined", "none", "?"}
_FINER_LABELS = re.compile(r"(?i)clust|leiden|louvain|type|annot|label|class|predict|_res\b|state")
# With its largest group left out, a class needs this many rows to have a variance.
_FEWEST_ELSEWHERE = 2
# In a table with no more features than this, one of them may be a donor's number. Chosen by hand.
_FEW_FEATURES = 50
# A column is taken for groups only if its values have this many rows on average. Chosen by hand.
_ROWS_PER_GROUP = 3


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
        in_one_group = sizes - in_largest_group < _FEWEST_ELSEWHERE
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


def confounders(rows: Labelled, label: str | None) -> list[str]:
    """Columns whose every value, held by several rows, has one class: often donors."""
    labels = pd.Series(rows.labels)
    columns = rows.sheet.annotations.select_dtypes(exclude="float")
    if len(rows.sheet.features) > _FEW_FEATURES:
        columns = columns.drop(columns=rows.sheet.features, errors="ignore")
    names = []
    for name, column in columns.items():
        if loose(name) == loose(label or "label") or _FINER_LABELS.search(name):
            continue
        values = column.astype(str) if column.dtype == object else column
        codes, levels = pd.factorize(values, use_na_sentinel=False)
        # With one value for each class, a column of any other name is the label again.
        fewest = labels.nunique() if is_group_name(name) else 2 * labels.nunique()
        is_pure = labels.groupby(codes).nunique().max() == 1
        if is_pure and fewest <= len(levels) <= len(labels) / _ROWS_PER_GROUP:
            names.append(name)
    return names
