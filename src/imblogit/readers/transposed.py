"""Tables that have a feature in each row, and a column for each sample."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import listing
from imblogit.core.rows import Rows
from imblogit.readers.names import positions
from imblogit.readers.sheet import Sheet, as_ids, numbered, positional
from imblogit.readers.tables import is_id_name, is_numeric, with_features, with_ids

# Numbers that describe a gene. These names decide only where no label file names the samples.
_ABOUT_A_GENE = re.compile(r"(?i)chr(om(osome)?)?|start|end|stop|strand|width|(gene.?)?length")
# The features' names are among this many of the first columns.
_LEADING = 10


def transposed(
    sheet: Sheet,
    id_column: str | None = None,
    samples: Array | None = None,
    known: Collection[str] = (),
) -> Sheet:
    """The `samples` are at these positions, if a label file names them.

    `known` are a model's features, if there is one.
    """
    if sheet.X is None:
        sheet = _sorted_out(sheet, id_column, samples, known)
    features = positional(sheet.X.shape[0]) if sheet.ids is None else sheet.ids.tolist()
    ids = None if sheet.features == positional(len(sheet.features)) else as_ids(sheet.features)
    if samples is not None:
        ids = as_ids(sheet.features)
    rows = numbered(pd.DataFrame(index=range(sheet.X.shape[1])))
    X = sheet.X.load() if isinstance(sheet.X, Rows) else sheet.X
    return Sheet(sheet.path, rows, ids, X.T, features, notes=sheet.notes)


def naming_column(sheet: Sheet, known: Collection[str]) -> tuple[str | None, int]:
    """The column that holds most of the `known` features' names, or None for the ids; how many."""
    candidates = {} if sheet.ids is None else {None: sheet.ids}
    for name, column in sheet.annotations.iloc[:, :_LEADING].items():
        if column.dtype.kind in "Oiu":
            candidates[name] = as_ids(column)
    ours = list(known)
    counts = {
        name: int(np.sum(positions(ours, values.tolist()) >= 0))
        for name, values in candidates.items()
    }
    return max(counts.items(), key=lambda item: item[1], default=(None, 0))


def _sorted_out(
    sheet: Sheet, id_column: str | None, samples: Array | None, known: Collection[str]
) -> Sheet:
    """With the features' names as the ids, and the samples' columns as X."""
    table = sheet.annotations
    if id_column is None and known:
        id_column, count = naming_column(sheet, known)
        id_column = id_column if count else None
    if id_column is None and sheet.ids is None:
        id_column = _likeliest_names(table if samples is None else _without(table, samples))
    if id_column is not None:
        sheet, id_column = with_ids(sheet, id_column)

    numbers = [name for name, values in table.items() if name != id_column and is_numeric(values)]
    if samples is None:
        columns = [name for name in numbers if not _ABOUT_A_GENE.fullmatch(name)]
    else:
        columns = [name for name in table.columns[samples] if name != id_column]
    if others := [name for name in numbers if name not in set(columns)]:
        sheet = sheet.noting(f"These columns were not taken for samples: {listing(others)}.")
    return _only_features(replace(with_features(sheet, columns), annotations=table[[]]))


def _only_features(sheet: Sheet) -> Sheet:
    """Without lines that have no numbers, or a last one that is the sum of the others."""
    X = sheet.X
    is_feature = ~np.isnan(X).all(axis=1)
    notes = []
    if len(X) > 2 and X[-1].any() and np.allclose(X[-1], np.nansum(X[:-1], axis=0)):
        is_feature[-1] = False
        notes.append("The last line is the sum of the others, and was left out.")
    return sheet.take(is_feature).noting(*notes) if X.size else sheet


def _without(table: pd.DataFrame, places: Array) -> pd.DataFrame:
    return table.iloc[:, np.setdiff1d(np.arange(table.shape[1]), places)]


def _likeliest_names(table: pd.DataFrame) -> str | None:
    """Of the columns whose values mostly differ, one named as ids, or else the most distinct."""
    ranks = {
        name: (is_id_name(name), not is_numeric(column), column.nunique())
        for name, column in table.iloc[:, :_LEADING].items()
        if column.nunique() > len(column) / 2
    }
    best = max(ranks, key=ranks.__getitem__, default=None)
    return best if best is not None and any(ranks[best][:2]) else None
