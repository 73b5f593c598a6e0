"""Choose the grouping, if any, that changes the left-out error beyond chance.

A grouping is tried only if its rows are alike, which is quick to test. Its folds are then compared
with random folds that have as many rows of each class, so the loss of training rows does not count.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from imblogit.core.arrays import Array
from imblogit.diagnosis.dependence.confounding import (
    CHANCE,
    Confounding,
    confined_classes,
    confounding,
)
from imblogit.diagnosis.dependence.groupings import MISSING, Grouping, is_condition
from imblogit.diagnosis.dependence.ridge import Ridge
from imblogit.estimators.folds import group_folds
from imblogit.rebalanced.training_set import FOLDS, TrainingSet

# So many sets of random folds show their own deviation to a quarter.
_SHUFFLES = 10
# Relatives of one class make an estimate hopeful. That counts beyond one of those deviations, and
# half a point. benchmarks/dependence.py checks what this lets through.
LEAST_CHANGE = 0.005
# Relatives of other classes make it gloomy, which is rarer and does less harm. That counts only
# beyond this many times as much.
_FOR_A_FALL = 3
# Every file has an order, and a faint likeness along it is common. From the first to the second
# ratio of variances, what a change must exceed falls from the first to the second multiple.
_FOR_AN_ORDER = (1.2, 2.0), (2.5, 1.0)
# A file is often sorted by a column, and a change that both explain is put down to the column.
_WEIGHTS = {"column": 1.0, "stem": 0.9, "order": 0.6}


@dataclass(frozen=True)
class Dependence:
    """The `grouping` that was chosen, and the distinct rows' `groups` to leave out for it."""

    grouping: Grouping | None
    groups: Array | None
    confounding: list[Confounding]


NO_DEPENDENCE = Dependence(None, None, [])


def search(
    candidates: list[Grouping], data: TrainingSet, codes: Array, measured: Array, *, choose: bool
) -> Dependence:
    """`codes` are the classes of all the rows that were given.

    Only the features that `measured` marks are looked at.
    """
    if not measured.any():
        return NO_DEPENDENCE
    ridge = Ridge.of(data, measured)
    level = CHANCE / len(candidates)
    alike = {id(each): _are_alike(ridge, each, level) for each in candidates}
    columns = [each for each in candidates if each.kind == "column"]
    found = [confounding(ridge, each, codes, alike[id(each)]) for each in columns]
    confounded = [each for each in found if each]

    if not choose:
        return Dependence(None, None, confounded)

    # Few rows tell such a batch from the label, so they would not show its effect either.
    agreeing = {each.name for each in confounded if each.kind == "agrees"}
    best = next((each for each in columns if each.name in agreeing), None)
    if best is None:
        tried = [each for each in candidates if alike[id(each)] and not is_condition(each)]
        tried = [_with_gaps_filled(ridge, each) for each in tried]
        changes = [_change(ridge, each) for each in tried]
        if not any(changes):
            return Dependence(None, None, confounded)
        best = tried[np.argmax(changes)]
    groups = best.codes[np.unique(data.original)]
    confined = confined_classes(groups, data.codes)
    # Among many classes, one that fills a stretch was more likely sorted than measured at once.
    is_sorted = best.kind == "order" and codes.max() > 1
    if len(confined) and not is_sorted and all(each.name != best.name for each in confounded):
        confounded.append(Confounding(best.name, "confined", confined))
    return Dependence(best, _with_every_class(groups, data.codes), confounded)


def _are_alike(ridge: Ridge, grouping: Grouping, level: float) -> bool:
    """In all classes together, or within each. Rows of an order may be alike only when adjacent."""
    partitions = [grouping.codes[ridge.rows]]
    if grouping.rank is not None:
        place = np.argsort(np.argsort(grouping.rank[ridge.rows]))
        partitions += [place // 2, (place + 1) // 2]
    partitions.append(partitions[0] * (ridge.codes.max() + 1) + ridge.codes)
    return any(ridge.likeness(each).p_value < level / len(partitions) for each in partitions)


def _with_gaps_filled(ridge: Ridge, grouping: Grouping) -> Grouping:
    """A row without a group joins that of the row most like it, or its relatives would stay in."""
    own = grouping.codes[ridge.rows]
    is_known = grouping.levels[own] != MISSING
    unknown = np.flatnonzero(~is_known)
    if not len(unknown):
        return grouping
    links = np.ones(len(unknown)), (unknown, ridge.most_alike(unknown))
    count, chains = connected_components(sparse.coo_array(links, (len(own), len(own))))
    # A chain of links ends in at most one row whose group is known.
    of_chain = np.full(count, own[unknown[0]])
    of_chain[chains[is_known]] = own[is_known]
    codes = grouping.codes.copy()
    codes[ridge.rows] = of_chain[chains]
    return replace(grouping, codes=codes)


def _change(ridge: Ridge, grouping: Grouping) -> float:
    """Its size, in either direction, or 0 if it may be chance."""
    codes = ridge.codes
    groups = np.unique(grouping.codes[ridge.rows], return_inverse=True)[1]
    folds = group_folds(_with_every_class(groups, codes), codes, FOLDS)
    rng = np.random.default_rng(0)
    by_class = np.argsort(codes, kind="stable")
    by_chance = []
    for _ in range(_SHUFFLES):
        shuffled = np.empty_like(folds)
        shuffled[by_class] = folds[np.lexsort((rng.uniform(size=len(codes)), codes))]
        by_chance.append(ridge.error(shuffled))
    rise = ridge.error(folds) - np.mean(by_chance)
    least = max(float(np.std(by_chance, ddof=1)), LEAST_CHANGE)
    if grouping.kind == "order":
        least *= np.interp(ridge.likeness(groups).ratio, *_FOR_AN_ORDER)
    if -_FOR_A_FALL * least <= rise <= least:
        return 0.0
    return _WEIGHTS[grouping.kind] * abs(float(rise))


def _with_every_class(groups: Array, codes: Array) -> Array:
    """A class that would vanish with one group is dealt out among all the groups instead."""
    groups = groups.copy()
    levels = np.unique(groups)
    for code in confined_classes(groups, codes):
        own = codes == code
        groups[own] = np.resize(levels, own.sum())
    return np.unique(groups, return_inverse=True)[1]
