"""The user's training and test data, as labelled rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from imblogit.annotation.source import Source
from imblogit.diagnosis import targets
from imblogit.preprocessing.encoding import Encoding
from imblogit.readers.formats import as_path
from imblogit.readers.labelled import Labelled, possible_ids, read_labelled, with_all_features
from imblogit.readers.sheet import Layout


@dataclass(frozen=True)
class Selection:
    """What the user says about the data. The fields are keywords of `diagnose`."""

    layout: Layout
    label: str | None = None
    labels: Any = None
    labels_header: bool | None = None
    groups: Any = None
    positive: str | None = None
    ignore: Collection[str] = ()
    drop: Collection[str] = ()
    keep: Collection[str] = ()

    @property
    def group_name(self) -> str | None:
        if self.groups is None or self.groups is False:
            return None
        return self.groups if isinstance(self.groups, str) else "group"


@dataclass(frozen=True)
class TrainingData:
    """`positive` is spelt as the labels have it. If `has_rest`, the other classes were merged.

    The classes that were `set_aside` had too few rows.
    """

    name: str
    selection: Selection
    rows: Labelled
    encoding: Encoding
    positive: str | None
    has_rest: bool
    set_aside: set[str]


def read_training(data: Any, selection: Selection) -> TrainingData:
    rows = read_labelled(
        data,
        selection.layout,
        label=selection.label,
        labels=selection.labels,
        labels_header=selection.labels_header,
        groups=None if selection.groups is False else selection.groups,
        not_ids=selection.keep,
    )
    rows = targets.without_ignored(rows, selection.ignore)

    positive = None
    has_rest = False
    if selection.positive is not None:
        positive = targets.class_named(selection.positive, rows.labels)
        has_rest = len(set(rows.labels)) > 2
        if has_rest:
            merged = targets.against_the_rest(rows.labels, positive)
            rows = replace(rows, labels=merged, label_type="str")
    classes = set(rows.labels)
    rows = targets.without_tiny_classes(rows)
    set_aside = classes - set(rows.labels)

    not_features = [
        selection.label,
        selection.groups if isinstance(selection.groups, str) else None,
    ]
    rows, categories = with_all_features(rows, not_features, selection.drop, selection.keep)
    encoding, sheet = Encoding.fit(rows.sheet, categories)
    rows = replace(rows, sheet=sheet.noting(*possible_ids(sheet, len(encoding.columns))))
    name = name_of(data, otherwise=f"the {type(data).__name__}")
    return TrainingData(name, selection, rows, encoding, positive, has_rest, set_aside)


def read_test(data: Any, selection: Selection, source: Source) -> Labelled:
    rows = read_labelled(
        data,
        source.layout(selection.layout),
        label=selection.label,
        labels=selection.labels,
        labels_header=selection.labels_header,
        not_ids=source.names(),
        of_model=True,
    )
    return rows.take(~pd.Series(rows.labels).isin(selection.ignore).to_numpy())


def name_of(data: Any, otherwise: str) -> str:
    path = as_path(data)
    return path.name if path else otherwise
