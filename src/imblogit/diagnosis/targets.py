"""From the labels in a file to the classes that are fitted."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing, unknown
from imblogit.estimators.linear import rarer_class
from imblogit.estimators.rebalanced import RebalancedClassifier
from imblogit.readers.sheet import loose


def class_named(name: str, labels: Array) -> str:
    known = np.unique(labels).tolist()
    found = [name] if name in known else [other for other in known if loose(other) == loose(name)]
    if len(found) != 1:
        raise InputError(unknown("class", name, known))
    return found[0]


def targets(labels: Array, positive: str | None, training_labels: Array) -> Array:
    if positive is None or len(np.unique(training_labels)) == 2:
        return labels
    return np.where(labels == positive, positive, "others" if positive == "rest" else "rest")


def requested(
    y: Array, positive: str | None, recall: float | None, false_positive_rate: float | None
) -> RebalancedClassifier:
    """The classifier's rates are the rarer class's, and the user's are the positive class's."""
    classes, codes = np.unique(y, return_inverse=True)
    if positive is not None and len(classes) == 2 and classes[rarer_class(codes)] != positive:
        recall, false_positive_rate = (rate and 1 - rate for rate in (false_positive_rate, recall))
    return RebalancedClassifier(recall=recall, false_positive_rate=false_positive_rate)


def lookalikes(labels: Iterable[str]) -> list[str]:
    names = pd.Series(sorted(set(labels)))
    twins = names[names.map(loose).duplicated(keep=False)]
    if twins.empty:
        return []
    return [f"These classes differ only in letter case, and were kept apart: {listing(twins)}."]
