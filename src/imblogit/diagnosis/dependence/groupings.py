"""What could tie rows together. Whether it does is for `search` to measure.

Cells of one cluster are as alike as cells of one donor, so no statistic can tell a grouping from
another labelling. Only there do the columns' names have a say.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from imblogit.core.arrays import Array
from imblogit.core.matrices import evenly
from imblogit.readers.labelled import Labelled
from imblogit.readers.sheet import Sheet, as_text, loose

# An order is cut into this many stretches. With fewer, each fit loses too many rows; with more,
# each stretch has close neighbours in the fit, which later rows will not have.
STRETCHES = 6
MISSING = "(missing)"
_GROUP = re.compile(
    r"(?i)(?<![a-z])(donor|patient|subject|individual|participant|mouse|animal|specimen|sample"
    r"|batch|replicate|plate|site|library|lane|run|slide|chip|scanner|hospital|cent(er|re))"
    r"(s?|[ ._-]?(id|no|num|number|name))$"
)
_LABELLING = re.compile(
    r"(?i)clust|leiden|louvain|type|annot|label|class|predict|diagnos|_res\b|state|lineage|phase"
)
# Scanpy's and Seurat's measures of a cell's quality repeat by chance.
_QUALITY = re.compile(r"(?i)n_?(count|feature|gene|umi)|total_|pct_|percent|log1p_")
_TIME = re.compile(r"(?i)(?<![a-z])(time(stamp)?|date(time)?|day|week|month|year|order)(?![a-z])")
# An id without its last part, its first part, and its last part.
_STEMS = r"^(.+)(?:[\W_][^\W_]+|(?<=\d)[^\W\d_])$", r"^([^\W_]+)[\W_]", r"[\W_]([^\W_]+)$"
# The rest were chosen by hand. A grouping puts at least this share of the rows with another.
_LEAST_REPEATED = 0.05
# This many rows show whether text is of dates, and whether stems repeat.
_GLANCE = 2000
# A feature may be a subject's number if it is among the few that are whole numbers, and has more
# values than a score or a grade.
_FEW_WHOLE_FEATURES = 0.1
_FEWEST_SUBJECTS = 11
# Among cells of three types or more, a column that removes this share of the mistakes in guessing
# the type is another labelling, since a donor has cells of many types.
_LIKE_THE_LABEL = 0.5


@dataclass(frozen=True)
class Grouping:
    """Each row's group, by its position in `levels`. An order also has each row's `rank`."""

    name: str
    kind: Literal["column", "stem", "order"]
    codes: Array
    levels: Array
    rank: Array | None = None

    @property
    def is_named_as_group(self) -> bool:
        return self.kind == "column" and bool(_GROUP.search(self.name))


def groupings(rows: Labelled, label: str | None) -> list[Grouping]:
    sheet = rows.sheet
    columns = _other_columns(sheet)
    label_name = loose(label or "label")
    # With one class against the rest, the label's own column still has them all.
    given = [values for name, values in columns.items() if loose(name) == label_name]
    classes = pd.factorize(given[0] if given else rows.labels, use_na_sentinel=False)[0]

    found = []
    strata = [classes]
    for name, values in columns.items():
        if loose(name) == label_name or not (grouping := by_values(name, "column", values)):
            continue
        is_labelling = _is_labelling(grouping, classes, sheet.row_noun == "cell")
        if not is_labelling:
            found.append(grouping)
        if is_labelling or is_condition(grouping):
            strata.append(grouping.codes)
    stems = [each for each in _stems(sheet) if not _repeats_the_label(each, classes)]
    times = _times(sheet, columns)
    return [*found, *stems, *(_by_order(name, time, strata) for name, time in times)]


def is_condition(grouping: Grouping) -> bool:
    """New rows will have one of the same two sexes or treatments, and not a third."""
    return len(grouping.levels) == 2 and not grouping.is_named_as_group


def by_values(name: str, kind: Literal["column", "stem"], values: pd.Series) -> Grouping | None:
    """None unless the values repeat. Rows without one may be related too, so they form a group."""
    codes, levels = pd.factorize(values.astype(str) if _is_unhashable(values) else values)
    if not _repeat(codes):
        return None
    names = as_text(np.array([*levels, None], object))
    merged, names = pd.factorize(np.where(names == "", MISSING, names))
    codes, present = pd.factorize(merged[codes])
    return Grouping(name, kind, codes, names[present]) if len(present) > 1 else None


def agreement(groups: Array, classes: Array) -> float:
    """The share of a guess's balanced error that knowing a row's group removes.

    This is Goodman and Kruskal's λ, with equal classes, and with each row left out of its group.
    """
    sizes = np.bincount(classes)
    table = sparse.csr_array((1 / sizes[classes], (groups, classes)))
    best = table.argmax(axis=1)
    is_alone = np.bincount(groups)[groups] == 1
    right = np.where(is_alone, 1 / len(sizes), best[groups] == classes)
    return (np.sum(right / sizes[classes]) - 1) / max(len(sizes) - 1, 1)


def _repeat(codes: Array) -> bool:
    sizes = np.bincount(codes[codes >= 0])
    return bool(sizes[sizes > 1].sum() > _LEAST_REPEATED * len(codes))


def _is_unhashable(values: pd.Series) -> bool:
    return values.dtype == object and not values.iloc[:_GLANCE].map(pd.api.types.is_hashable).all()


def _other_columns(sheet: Sheet) -> dict[str, pd.Series]:
    """Those that are not features, and the few features that may be a subject's number."""
    table = sheet.annotations
    is_feature = table.columns.isin(sheet.features)
    columns = dict(table.loc[:, ~is_feature].items())
    X = sheet.surveyed.sample
    if is_feature.any() and not sparse.issparse(X):
        some_rows = X[evenly(len(X), _GLANCE // 10)]
        whole = np.array(sheet.features, object)[np.all(some_rows % 1 == 0, axis=0)]
        if len(whole) <= _FEW_WHOLE_FEATURES * len(sheet.features):
            numbers = table.loc[:, table.columns.isin(whole)]
            columns |= dict(numbers.loc[:, numbers.nunique() >= _FEWEST_SUBJECTS].items())
    return columns


def _is_labelling(grouping: Grouping, classes: Array, of_cells: bool) -> bool:
    if grouping.is_named_as_group:
        return False
    if _LABELLING.search(grouping.name) or _repeats_the_label(grouping, classes):
        return True
    if not of_cells:
        return False
    has_many_types = classes.max() >= 2
    is_like_label = has_many_types and agreement(grouping.codes, classes) > _LIKE_THE_LABEL
    return is_like_label or bool(_QUALITY.match(grouping.name))


def _repeats_the_label(grouping: Grouping, classes: Array) -> bool:
    """Each class lies in one group: the groups are the classes, or coarser ones."""
    count = classes.max() + 1
    return len(pd.unique(grouping.codes * count + classes)) == count


def _stems(sheet: Sheet) -> Iterator[Grouping]:
    if sheet.ids is None:
        return
    ids = pd.Series(sheet.ids, dtype=object)
    if same_id := by_values("id", "stem", ids):
        yield same_id
    seen: list[Array] = []
    for pattern in _STEMS:
        glance = ids[evenly(len(ids), _GLANCE)].str.extract(pattern, expand=False)
        codes = pd.factorize(glance)[0]
        if codes.max() < 1 or any(np.array_equal(codes, each) for each in seen):
            continue
        seen.append(codes)
        if _repeat(codes) or _repeat(pd.factorize(ids[:_GLANCE].str.extract(pattern)[0])[0]):
            stems = ids.str.extract(pattern, expand=False).fillna(ids)
            if grouping := by_values("id stem", "stem", stems):
                yield grouping


def _times(sheet: Sheet, columns: dict[str, pd.Series]) -> Iterator[tuple[str, Array]]:
    """Each order's name, and the rows' positions in it. Like orders are given once."""
    named = [name for name in sheet.annotations.columns if _TIME.search(name)]
    orders = {}
    for name, values in (columns | {name: sheet.annotations[name] for name in named}).items():
        if (time := _as_time(values, name in named)) is not None:
            orders[f"period of {name}"] = time
    orders["stretch of the file"] = pd.Series(np.arange(len(sheet.annotations)))
    if sheet.ids is not None and (time := _as_time(pd.Series(sheet.ids), True)) is not None:
        orders["stretch of the ids"] = time

    seen: list[Array] = []
    for name, time in orders.items():
        position = time.rank(method="first", na_option="bottom").to_numpy(int)
        if not any(np.array_equal(position, each) for each in seen):
            seen.append(position)
            yield name, position


def _as_time(values: pd.Series, may_be_number: bool) -> pd.Series | None:
    if values.dtype.kind in "Mm":
        return values
    if values.dtype.kind in "iuf":
        return values if may_be_number else None
    glance = values.iloc[:_GLANCE].dropna().astype(str)
    if may_be_number and glance.str.fullmatch(r"[\d.]+").all():
        return pd.to_numeric(values.astype(str), errors="coerce")
    if len(glance) and glance.str.match(r"\d{4}-\d\d-\d\d").all():
        return pd.to_datetime(values.astype(str), format="ISO8601", errors="coerce", utc=True)
    return None


def _by_order(name: str, position: Array, strata: list[Array]) -> Grouping:
    """Where the order runs through one class, subtype or condition at a time, each is cut alike."""
    order = np.argsort(position)
    block = np.zeros(len(order), int)
    for codes in strata:
        changes = np.count_nonzero(np.diff(codes[order]))
        # Twice through, as a training set with a test set below it, is sorted too.
        if changes < 2 * (codes.max() + 1):
            block = pd.factorize(block * (codes.max() + 1) + codes)[0]
    within = pd.Series(position).groupby(block)
    share = (within.rank().to_numpy() - 0.5) / within.transform("size").to_numpy()
    rank = np.argsort(np.lexsort((position, block)))
    levels = np.array([f"{each + 1} of {STRETCHES}" for each in range(STRETCHES)], object)
    return Grouping(name, "order", (STRETCHES * share).astype(int), levels, rank)
