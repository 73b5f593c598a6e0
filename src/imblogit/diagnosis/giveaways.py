"""A few columns that nearly give the label away, as those do that were recorded after it."""

from dataclasses import dataclass

import numpy as np

from imblogit.core.arrays import Array
from imblogit.core.matrices import dense
from imblogit.readers.sheet import WIDE
from imblogit.rebalanced.classifier import RebalancedClassifier, refitted
from imblogit.rebalanced.training_set import TrainingSet

# These decide what is said, and were chosen by hand. A column's extreme values mark a class if the
# other has at most this share of them, at equal classes.
_IMPURITY = 0.02
# That is beyond chance, among all the columns, at this level.
_CHANCE = 1e-3
# With more such columns, or more than this share of all, the classes simply differ.
_MOST_COLUMNS = 8
_MOST_SHARE = 0.5
# A wider table comes from an instrument, and not from records.
_MOST_FEATURES = 5000
# The marked rows are together this share of their class.
_LEAST_MARKED = 0.8
# Without the columns the error is this many times as high, and this much higher.
_RATIO = 3
_RISE = 0.05


@dataclass(frozen=True)
class Giveaway:
    columns: list[str]
    error_without: float


def giveaway(
    classifier: RebalancedClassifier, data: TrainingSet, names: Array, error: float
) -> Giveaway | None:
    """Of a classifier of two classes that was fitted to this data. `names` are the features', and
    `error` is its lowest estimate.
    """
    sample = data.sample
    codes = data.codes[sample.held]
    X = dense(sample.X) if sample.X.shape[1] < WIDE else sample.X
    if codes.max() > 1 or not isinstance(X, np.ndarray) or X.shape[1] > _MOST_FEATURES:
        return None
    most = min(_MOST_COLUMNS, _MOST_SHARE * X.shape[1])
    marks = max((_marks(X, codes == code) for code in (0, 1)), key=_marked_share)
    columns = np.flatnonzero(marks.any(axis=0))
    if not 0 < len(columns) <= most or _marked_share(marks) < _LEAST_MARKED:
        return None

    rest = np.delete(X, columns, axis=1)
    if not np.ptp(rest, axis=0).any():
        return None
    groups = None if data.groups is None else data.groups[sample.held]
    without = refitted(classifier, rest, codes, groups).class_errors_.error.mean()
    is_notable = without > max(_RATIO * error, error + _RISE)
    return Giveaway(names[columns].tolist(), without) if is_notable else None


def _marks(X: Array, is_own: Array) -> Array:
    """The class's rows × columns: whether a value lies beyond nearly all of the other class's."""
    own, others = X[is_own], X[~is_own]
    allowed = int(_IMPURITY * len(others) / 2)
    ends = np.partition(others, [allowed, len(others) - 1 - allowed], axis=0)
    low, high = ends[allowed], ends[-1 - allowed]
    marks = np.zeros(own.shape, bool)
    for beyond, strays in ((own > high, others > high), (own < low, others < low)):
        share = beyond.mean(axis=0)
        is_pure = strays.mean(axis=0) <= _IMPURITY * share
        # The chance that so many of the most extreme rows are of this class, if it is this common.
        log_chance = (beyond.sum(axis=0) - strays.sum(axis=0)) * np.log(is_own.mean())
        marks |= beyond & is_pure & (log_chance < np.log(_CHANCE / X.shape[1]))
    # Tails of several measurements may cover a class, and are no flags.
    is_flag = low == high
    return marks & (is_flag | (marks.mean(axis=0) >= _LEAST_MARKED))


def _marked_share(marks: Array) -> float:
    return float(marks.any(axis=1).mean())
