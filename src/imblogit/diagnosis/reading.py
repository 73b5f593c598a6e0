"""The user's training and test data, as labelled rows."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from imblogit.annotation.source import Source
from imblogit.diagnosis import targets
from imblogit.estimators.linear import rarer_class
from imblogit.preprocessing.encoding import Encoding
from imblogit.readers.formats import as_path
from imblogit.readers.labelled import Labelled, possible_ids, read_labelled, with_all_features
from imblogit.readers.sheet import Layout, OtherViews, View, with_text_keys
from imblogit.readers.views import views_of
from imblogit.rebalanced.classifier import RebalancedClassifier


@dataclass(frozen=True)
class Selection:
    """What the user asks. The fields are keywords of `diagnose`.

    `all_labels` are the columns of this label and of any others, which are no features.
    """

    layout: Layout
    label: str | None = None
    labels: Any = None
    labels_header: bool | None = None
    groups: Any = None
    positive: str | None = None
    ignore: Collection[str] = ()
    drop: Collection[str] = ()
    keep: Collection[str] = ()
    all_labels: Collection[str] = ()
    normalise: bool | None = None
    top_features: int | None = None
    transforms: bool = True
    objective: str = "balanced"
    recall: float | None = None
    false_positive_rate: float | None = None
    prevalence: Any = None

    @property
    def columns(self) -> list[str]:
        """Those that are named, and so are no features."""
        named = [self.label, self.groups, *self.all_labels]
        return [name for name in named if isinstance(name, str)]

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

    selection: Selection
    rows: Labelled
    encoding: Encoding
    positive: str | None
    has_rest: bool
    set_aside: set[str]

    @property
    def sought(self) -> int | None:
        """Of two classes, the number of the positive one or else of the rarer."""
        codes, classes = pd.factorize(self.rows.labels, sort=True)
        if len(classes) != 2:
            return None
        return rarer_class(codes) if self.positive is None else int(classes[1] == self.positive)

    def classifier(self) -> RebalancedClassifier:
        """Its rates are the rarer class's, and the user's are the positive class's."""
        asked = self.selection
        recall, false_positive_rate = asked.recall, asked.false_positive_rate
        if self.sought not in (None, rarer_class(pd.factorize(self.rows.labels, sort=True)[0])):
            recall, false_positive_rate = _complement(false_positive_rate), _complement(recall)
        return RebalancedClassifier(
            objective=asked.objective,
            recall=recall,
            false_positive_rate=false_positive_rate,
            prevalence=_among_the_fitted(with_text_keys(asked.prevalence), self.set_aside),
        )


def training_views(data: Any, selection: Selection) -> dict[Hashable, View]:
    return views_of(data, selection.layout, selection.columns)


def read_training(view: View, selection: Selection) -> TrainingData:
    selection = replace(selection, layout=view.layout)
    rows = read_labelled(
        view,
        selection.layout,
        label=selection.label,
        labels=selection.labels,
        labels_header=selection.labels_header,
        groups=None if selection.groups is False else selection.groups,
        not_ids=selection.keep,
        is_one_of_several=len(selection.all_labels) > 1,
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

    rows, categories = with_all_features(rows, selection.columns, selection.drop, selection.keep)
    encoding, sheet = Encoding.fit(rows.sheet, categories)
    rows = replace(rows, sheet=sheet.noting(*possible_ids(sheet, len(encoding.columns))))
    return TrainingData(selection, rows, encoding, positive, has_rest, set_aside)


def read_test(data: Any, selection: Selection, source: Source) -> Labelled:
    own, others = source.find_views(data, selection.layout, selection.columns)
    rows = read_labelled(
        own,
        source.layout(own.layout),
        label=selection.label,
        labels=selection.labels,
        labels_header=selection.labels_header,
        not_ids=source.names(),
        of_model=True,
        is_one_of_several=len(selection.all_labels) > 1,
    )
    given = OtherViews(others, len(rows.labels) + rows.unlabelled)
    rows = replace(rows, sheet=replace(rows.sheet, others=given))
    return rows.take(~pd.Series(rows.labels).isin(selection.ignore).to_numpy())


def name_of(data: Any, otherwise: str) -> str:
    path = as_path(data)
    return path.name if path else otherwise


def _among_the_fitted(prevalence: Any, set_aside: set[str]) -> Any:
    if not isinstance(prevalence, dict) or set_aside.isdisjoint(prevalence):
        return prevalence
    rest = 1 - sum(share for name, share in prevalence.items() if name in set_aside)
    return {name: share / rest for name, share in prevalence.items() if name not in set_aside}


def _complement(rate: float | None) -> float | None:
    return None if rate is None else 1 - rate
