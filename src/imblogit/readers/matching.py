"""Find a model's features in new data, by their names or by any other that either side has."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.readers.sheet import Sheet, as_ids, as_in_r, distinct, positional
from imblogit.readers.tables import refuse_duplicates, with_features

_ACCESSION = re.compile(r"(ENS[A-Z]*\d{6,})(\.\d+)?")


def namings(sheet: Sheet) -> list[list[str]]:
    """The features' names and each `var` column that names them too, the most readable first."""
    lists = [list(sheet.annotations) if sheet.X is None else sheet.features]
    for name, column in [] if sheet.var is None else sheet.var.items():
        may_name = column.dtype.kind == "O" or "entrez" in str(name).casefold()
        if may_name and column.nunique() > len(column) / 2:
            lists.append(distinct(as_ids(column)))
    return sorted(lists, key=lambda names: (_numbered(names), _mostly(_ACCESSION.match, names)))


def matched(sheet: Sheet, known: list[list[str]]) -> tuple[Sheet, Array]:
    """The checked sheet, and each known feature's column in it, or −1."""
    pairs = [(ours, theirs) for ours in known for theirs in namings(sheet)]
    matches = [_columns(*pair) for pair in pairs]
    # Two files can number their genes alike and mean different ones, so numbers come last.
    worded = [
        columns for columns, pair in zip(matches, pairs, strict=True) if not _numbered(pair[0])
    ]
    worded = [columns for columns in worded if np.sum(columns >= 0) > 1]
    best = max(worded or matches, key=lambda columns: np.sum(columns >= 0))
    ours, theirs = next(p for p, columns in zip(pairs, matches, strict=True) if columns is best)
    if ours == positional(len(ours)) != theirs == positional(len(theirs)):
        raise InputError(
            f"{sheet.path} has {len(theirs):,} unnamed features, and the model has {len(ours):,}."
        )
    if best.max() < 0:
        return sheet, best
    names = [theirs[column] for column in best[best >= 0]]
    if sheet.X is not None:
        wanted = set(names)
        refuse_duplicates(sheet.path, [name for name in theirs if name in wanted])
        return sheet.checked(), best
    return with_features(sheet, names).checked(), np.where(best < 0, -1, np.cumsum(best >= 0) - 1)


def _columns(ours: list[str], theirs: list[str]) -> Array:
    """Exact names first; the rest by a spelling that only one on each side has."""
    exact = {name: column for column, name in enumerate(theirs) if name}
    columns = np.array([exact.get(name, -1) for name in ours])
    lost = np.flatnonzero(columns < 0)
    if lost.size:
        free = np.setdiff1d(np.arange(len(theirs)), columns)
        left, right = (
            pd.Series(places, [_spelling(names[place]) for place in places])
            for names, places in ((ours, lost), (theirs, free))
        )
        left, right = (side[~side.index.duplicated(keep=False)] for side in (left, right))
        columns[left] = right.reindex(left.index, fill_value=-1)
    return columns


def _spelling(name: str) -> str:
    """An Ensembl id loses its version."""
    return match[1] if (match := _ACCESSION.fullmatch(name)) else as_in_r(name)


def _numbered(names: list[str]) -> bool:
    return _mostly(str.isdigit, names)


def _mostly(test: Callable[[str], object], names: list[str]) -> bool:
    return 2 * sum(bool(test(name)) for name in names) > len(names)
