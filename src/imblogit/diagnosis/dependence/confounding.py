"""Batches that go with the label, so that no way of leaving rows out can show the true error."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array
from imblogit.diagnosis.dependence.groupings import Grouping, agreement
from imblogit.diagnosis.dependence.ridge import Ridge
from imblogit.estimators.folds import FEWEST_ELSEWHERE

# The chance of a false finding.
CHANCE = 0.02
# These decide what is said, and were chosen by hand. A column goes with the label if it removes
# this share of a guess's mistakes, and is unbalanced if it removes the second.
_NEARLY_THE_LABEL = 0.7
_UNBALANCED = 0.15
# Batch effects that were regressed out leave under this share of the variance that chance would.
_REGRESSED_OUT = 0.6


@dataclass(frozen=True)
class Confounding:
    """How a column is tied to the label. The error of the `classes` on new rows is unknown.

    "confined": each of those classes lies in one of its groups.
    "adjusted": its effect was regressed out of the features, with the label in the model.
    "agrees": its few values nearly give the label.
    """

    name: str
    kind: Literal["confined", "adjusted", "agrees"]
    classes: Array


def confounding(
    ridge: Ridge, grouping: Grouping, codes: Array, are_alike: bool
) -> Confounding | None:
    count = codes.max() + 1
    tie = agreement(grouping.codes, codes)
    if tie > _UNBALANCED and _was_adjusted(ridge, grouping.codes[ridge.rows]):
        return Confounding(grouping.name, "adjusted", np.arange(count))
    if grouping.is_named_as_group:
        confined = confined_classes(grouping.codes, codes)
        largest = np.bincount(grouping.codes).max() / len(codes)
        sizes = np.bincount(codes)[confined]
        # A small class may fall into one large group by chance.
        confined = confined[sizes * largest ** (sizes - FEWEST_ELSEWHERE) < CHANCE]
        if len(confined):
            return Confounding(grouping.name, "confined", confined)
    has_few_values = len(grouping.levels) < 2 * count
    if has_few_values and tie > _NEARLY_THE_LABEL and (are_alike or grouping.is_named_as_group):
        return Confounding(grouping.name, "agrees", np.empty(0, int))
    return None


def confined_classes(groups: Array, codes: Array) -> Array:
    table = sparse.csr_array((np.ones(len(codes)), (codes, groups)))
    elsewhere = np.bincount(codes) - table.max(axis=1).toarray()
    return np.flatnonzero(elsewhere < FEWEST_ELSEWHERE)


def _was_adjusted(ridge: Ridge, groups: Array) -> bool:
    """Given the class, the batches' means are then closer than chance allows.

    Such an adjustment adds its noisy estimate of the classes' difference to every row (Nygaard,
    Rødland and Hovig 2016). One that ignored the label makes the plain means equal instead.
    """
    given_class = ridge.likeness(groups)
    if given_class.ratio > _REGRESSED_OUT or 1 - given_class.p_value > CHANCE / 10:
        return False
    return ridge.likeness(groups, given_class=False).ratio > given_class.ratio
