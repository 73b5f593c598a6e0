"""Find a model's features in new data, by their names or by any other that either side has."""

from collections.abc import Callable

import numpy as np

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.readers.names import ACCESSION, positions
from imblogit.readers.sheet import Sheet, as_ids, distinct, positional
from imblogit.readers.tables import refuse_duplicates, with_features


def namings(sheet: Sheet) -> list[list[str]]:
    """The features' names and each `var` column that names them too, the most readable first."""
    lists = [list(sheet.annotations) if sheet.X is None else sheet.features]
    for name, column in [] if sheet.var is None else sheet.var.items():
        may_name = column.dtype.kind == "O" or "entrez" in str(name).casefold()
        if may_name and column.nunique() > len(column) / 2:
            lists.append(distinct(as_ids(column)))
    return sorted(lists, key=lambda names: (_numbered(names), _mostly(ACCESSION.match, names)))


def matched(sheet: Sheet, known: list[list[str]]) -> tuple[Sheet, Array]:
    """The sheet with its matrix, and each known feature's column in it, or −1."""
    pairs = [(ours, theirs) for ours in known for theirs in namings(sheet)]
    matches = [positions(*pair) for pair in pairs]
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
        return sheet, best
    return with_features(sheet, names), np.where(best < 0, -1, np.cumsum(best >= 0) - 1)


def _numbered(names: list[str]) -> bool:
    return _mostly(str.isdigit, names)


def _mostly(test: Callable[[str], object], names: list[str]) -> bool:
    return 2 * sum(bool(test(name)) for name in names) > len(names)
