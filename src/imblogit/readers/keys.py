"""Which of a label file's columns says whose label each line is. The values decide."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.options import option
from imblogit.readers.names import positions
from imblogit.readers.sheet import Sheet, as_text, loose
from imblogit.readers.tables import is_group_name, is_id_name

# A key is looked for among this many of a table's first and last columns, and under its own name.
_AT_THE_ENDS = 10


@dataclass(frozen=True)
class Key:
    """`lines` has each of the data's rows' line among the labels, or −1.

    The key is in the labels' column `theirs` and the data's column `ours`. None stands for the ids.
    """

    theirs: str | None
    ours: str | None
    values: Array
    lines: Array


def row_key(labels: Sheet, sheet: Sheet, not_keys: Collection[str]) -> Key | None:
    """None if the two share no key."""
    ranked = []
    for theirs, known in _identifying(labels, not_keys):
        for ours, values in _columns(sheet, theirs):
            is_same = np.array_equal(values, known)
            lines = np.arange(len(known)) if is_same else positions(list(values), list(known))
            key = Key(theirs, ours, values, lines)
            if evidence := _evidence(key, known):
                ranked.append((evidence, key))
    if not ranked:
        return None
    most = max(evidence for evidence, _ in ranked)
    best, *equals = (key for evidence, key in ranked if evidence == most)
    if rivals := [key for key in equals if not np.array_equal(key.lines, best.lines)]:
        names = listing([f"{key.theirs} with {key.ours}" for key in (best, *rivals)])
        raise InputError(
            f"{labels.path} can be joined to {sheet.path} in several ways: {names}. Name the "
            f"data's key with {option('id_column')}, or remove the others."
        )
    return best


def sample_columns(labels: Sheet, sheet: Sheet, not_keys: Collection[str]) -> Array | None:
    """If the labels name the sheet's columns, so that its rows are features: which they name."""
    if sheet.X is not None:
        return None
    columns = list(sheet.annotations)
    has_a_line_for_each_row = len(labels.annotations) == len(sheet.annotations)
    for _, known in _identifying(labels, not_keys):
        # Columns are often numbered, and so are samples.
        if has_a_line_for_each_row and all(map(str.isdigit, known)):
            continue
        named = positions(columns, known.tolist()) >= 0
        numbers = sum(kind.kind in "iuf" for kind in sheet.annotations.dtypes)
        if named.sum() > max(min(len(known), numbers) / 2, 1):
            return np.flatnonzero(named)
    return None


def _identifying(labels: Sheet, not_keys: Collection[str]) -> Iterator[tuple[str | None, Array]]:
    """The labels' ids, and their columns whose values are all distinct."""
    if labels.ids is not None:
        yield None, labels.ids
    for name, column in labels.annotations.items():
        values = as_text(column)
        given = pd.Index(values[values != ""])
        is_key = given.is_unique and len(given) > len(values) / 2
        if is_key and labels.annotations.shape[1] > 1 and loose(name) not in not_keys:
            yield name, values


def _columns(sheet: Sheet, name: str | None) -> Iterator[tuple[str | None, Array]]:
    if sheet.ids is not None:
        yield None, sheet.ids
    table = sheet.annotations
    for place, own in enumerate(table.columns):
        is_at_an_end = min(place, table.shape[1] - 1 - place) < _AT_THE_ENDS
        if is_at_an_end or own.casefold() == (name or "\0").casefold():
            column = table.iloc[:, place]
            if column.dtype.kind != "f" or not np.any(column.dropna() % 1):
                yield own, as_text(column)


def _evidence(key: Key, known: Array) -> tuple[bool, bool, int] | None:
    """What speaks for a key, the weightiest first; or None if its match may be chance."""
    matched = len(set(key.lines) - {-1})
    distinct = len(set(key.values))
    if matched <= min(distinct, len(known)) / 2:
        return None
    same_name = key.theirs is not None and loose(key.theirs) == loose(key.ours or "\0")
    is_named = key.ours is None or is_id_name(key.ours) or is_group_name(key.ours)
    are_numbers = all(map(str.isdigit, key.values[key.lines >= 0]))
    is_unique = distinct == len(key.values)
    # Any small whole numbers are among a long list of numbered samples.
    is_same_set = is_unique and matched == distinct == len(known)
    if are_numbers and not (same_name or is_same_set or (is_named and is_unique)):
        return None
    # Two counts of rows agree whatever the files hold, so any other key comes first.
    are_counts = counts_rows(key.values) and counts_rows(known)
    return not are_counts, same_name or is_named, int(np.sum(key.lines >= 0))


def counts_rows(values: Array) -> bool:
    """From 0, as pandas does, or from 1, as R does."""
    if values[0] not in ("0", "1"):
        return False
    return np.array_equal(values, (np.arange(len(values)) + int(values[0])).astype(str))
