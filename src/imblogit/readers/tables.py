"""Sort a table's columns into features, ids and the rest."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.options import option
from imblogit.readers.sheet import (
    MISSING,
    WIDE,
    Sheet,
    as_ids,
    as_text,
    distinct,
    loose,
)

# "ID2" is a gene, so a name must end in the word itself.
_ID = re.compile(
    r"(?i:|unnamed: \d+|index|row|row[ ._]?(names?|num(ber)?|no|id)|barcodes?"
    r"|(.*[ ._-])?id)|.*[a-z](Id|ID)"
)
_GROUP = re.compile(
    r"(?i)(donor|patient|subject|individual|participant|sample|batch|group|replicate|plate|site|fold)"
    r"([ ._-]?(id|no|num|number))?"
)
# Anything that was meant as a number, however a spreadsheet has dressed it.
_NUMERIC_LOOK = r"[-+−($€£\s]*[\d.,'\s]*\d[\d.,\s]*([eE][-+]?\d+)?[%)$€£\s-]*"
# Fewer whole numbers than this may be distinct and consecutive by chance.
_SHORTEST_COUNT = 10
_GLANCE = 50
# Text with more values than this, or with fewer rows for each, is of names or remarks. Both were
# chosen by hand.
_MOST_LEVELS = 50
_ROWS_PER_LEVEL = 4


def is_id_name(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def is_group_name(name: str) -> bool:
    return bool(_GROUP.fullmatch(name))


def with_ids(
    sheet: Sheet, id_column: str | None, taken: Collection[str] = ()
) -> tuple[Sheet, str | None]:
    """Take ids from the named column, or else from one that plainly holds them; and its name."""
    if id_column is not None:
        name = sheet.column_name(id_column)
        return replace(sheet, ids=as_ids(sheet.annotations[name])), name
    if sheet.ids is not None:
        return sheet, None
    frame = sheet.annotations
    free = [i for i, name in enumerate(frame.columns) if name not in taken]
    named = [i for i in free if is_id_name(frame.columns[i])]
    kinds = frame.dtypes.to_numpy()
    textual = [i for i in free if kinds[i].kind == "O" and not is_numeric(frame.iloc[:, i])]
    for i in named + textual:
        # A column that is named as an id may repeat one, but a group's id repeats most.
        if frame.iloc[:, i].nunique() > (0.5 if i in named else 0.99) * len(frame):
            return replace(sheet, ids=as_ids(frame.iloc[:, i])), frame.columns[i]
    return sheet, None


def with_distinct_columns(sheet: Sheet) -> Sheet:
    """A wide table's repeated names are numbered, as a matrix of genes' are."""
    names = pd.Index(sheet.annotations.columns if sheet.X is None else sheet.features)
    if not names.has_duplicates or not (sheet.holds_genes or len(names) >= WIDE):
        return sheet
    repeated = listing(names[names.duplicated()].unique())
    sheet = sheet.noting(f"Repeated names were numbered -1, -2 and so on: {repeated}.")
    if sheet.X is None:
        return replace(sheet, annotations=sheet.annotations.set_axis(distinct(names), axis=1))
    return replace(sheet, features=distinct(names))


def refuse_duplicates(path: Path | str, names: list[str]) -> None:
    index = pd.Index(names)
    repeated = index[index.duplicated()].unique()
    if len(repeated):
        raise InputError(
            f"{path}: {len(repeated):,} feature names are duplicated: {listing(repeated)}. "
            "Rename or remove them."
        )


def feature_columns(
    sheet: Sheet, labels: Array, taken: Collection[str], keep: Collection[str]
) -> tuple[list[str], list[str], list[str]]:
    """The columns of numbers and of categories that are features, and notes on the others."""
    table = sheet.annotations
    numbers: list[str] = []
    categories: list[str] = []
    reasons: dict[str, list[str]] = {}
    classes = pd.factorize(labels)[0]
    # A wide table has too many columns to look at one by one.
    are_plain = _plain_numbers(table, classes)
    for place, name in enumerate(table.columns):
        if name in taken:
            continue
        if are_plain[place] and not (is_id_name(name) or is_group_name(name)):
            numbers.append(name)
            continue
        values = table.iloc[:, place]
        is_number = is_numeric(values)
        why_not = _why_no_number if is_number else _why_no_category
        if name not in keep and (reason := why_not(name, values, classes)):
            reasons.setdefault(reason, []).append(name)
        else:
            (numbers if is_number else categories).append(name)
    notes = [f"Not used as features, {why}: {listing(names)}." for why, names in reasons.items()]
    return numbers, categories, notes


def _plain_numbers(table: pd.DataFrame, classes: Array) -> Array:
    """By column: whether a class's first rows have a fraction or a tie, which no count has."""
    are_numbers = np.array([kind.kind in "biuf" for kind in table.dtypes], bool)
    rows = np.flatnonzero(classes == np.bincount(classes).argmax())[:_GLANCE]
    values = np.sort(table.iloc[rows].loc[:, are_numbers].to_numpy(float, na_value=np.nan), axis=0)
    has_fraction = np.any(np.floor(values) < values, axis=0)
    are_numbers[are_numbers] = has_fraction | np.any(values[1:] == values[:-1], axis=0)
    return are_numbers


def _why_no_number(name: str, values: pd.Series, classes: Array) -> str | None:
    if is_id_name(name) or is_group_name(name):
        return _named_like(name)
    if _counts_the_rows(values, classes):
        return f"since they count the rows ({option('keep')} overrides this)"
    return None


def _why_no_category(name: str, values: pd.Series, classes: Array) -> str | None:
    codes, levels = pd.factorize(as_text(values))
    if len(levels) < 2:
        return "since they never vary"
    # New rows come from new donors and batches, but from the same few sites.
    if is_id_name(name) or (is_group_name(name) and loose(name) != "site"):
        return _named_like(name)
    override = f"({option('keep')} overrides this)"
    if len(levels) > min(_MOST_LEVELS, len(codes) / _ROWS_PER_LEVEL):
        return f"since their text has too many values to be categories {override}"
    if len(pd.unique(codes * (classes.max() + 1) + classes)) == len(levels):
        return f"since each of their values has only one class, as another label would {override}"
    return None


def _named_like(name: str) -> str:
    kind = "ids" if is_id_name(name) else "groups"
    return f"since they are named like {kind} ({option('keep')} overrides this)"


def _counts_the_rows(values: pd.Series, classes: Array) -> bool:
    """The count may run through the table, or start anew in each class."""
    numbers = values.to_numpy()
    if numbers.dtype.kind not in "iuf" or len(numbers) < _SHORTEST_COUNT:
        return False
    if not np.all(numbers == np.round(numbers)):
        return False
    order = np.lexsort((numbers, classes))
    steps = np.diff(numbers[order])[np.diff(classes[order]) == 0]
    counts_each_class = len(steps) > 0 and np.median(steps) == 1
    counts_the_table = np.median(np.diff(np.sort(numbers))) == 1
    is_in_order = counts_each_class or counts_the_table or values.is_monotonic_increasing
    return bool(np.all(steps > 0) and is_in_order)


def is_numeric(values: pd.Series) -> bool:
    if values.dtype.kind in "biuf":
        return bool(values.notna().any())
    if values.dtype.kind != "O" or isinstance(values.dtype, pd.CategoricalDtype):
        return False
    cells = values.dropna().astype(str).str.strip()
    cells = cells[~cells.isin(MISSING)]
    return bool(cells.str.fullmatch(f"{_NUMERIC_LOOK}|(?i:true|false)").mean() > 0.5)


def with_features(sheet: Sheet, features: list[str]) -> Sheet:
    """These columns as X; a cell that is no number is named."""
    wanted = set(features)
    refuse_duplicates(sheet.path, [name for name in sheet.annotations if name in wanted])
    frame = sheet.annotations[features]
    mixed = [name for name, kind in frame.dtypes.items() if kind.kind not in "biuf"]
    if mixed:
        frame = frame.assign(**{name: _numbers(sheet, name) for name in mixed})
    return replace(sheet, X=frame.to_numpy(np.float64, na_value=np.nan), features=features)


def _numbers(sheet: Sheet, name: str) -> Array:
    cells = pd.Series(as_text(sheet.annotations[name])).str.replace("−", "-")
    truth = cells.str.casefold().map({"true": 1.0, "false": 0.0})
    numbers = pd.to_numeric(cells, errors="coerce").fillna(truth)
    stray = np.flatnonzero(numbers.isna() & (cells != ""))
    if len(stray):
        # In a column of decimal commas, the cell to blame is the one that kept it from parsing.
        worst = stray[np.argmin(cells[stray].str.fullmatch(_NUMERIC_LOOK))]
        raise InputError(
            f"{sheet.place(worst, name)} holds {cells[worst]!r}, which is not a plain number. "
            f"Correct it, or leave the column out with {option('drop')}."
        )
    return numbers.to_numpy(float)
