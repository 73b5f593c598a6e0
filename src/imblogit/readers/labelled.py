"""From the user's data to rows that are ready to learn from, or to predict."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.options import option
from imblogit.readers.formats import read_sheet
from imblogit.readers.labels import lined_up, name_the_columns, read_labels
from imblogit.readers.sheet import Layout, Sheet, as_text, loose
from imblogit.readers.tables import (
    feature_columns,
    refuse_duplicates,
    transposed,
    with_distinct_columns,
    with_features,
    with_ids,
)


@dataclass(frozen=True)
class Labelled:
    sheet: Sheet
    labels: Array
    groups: Array | None
    unlabelled: int
    label_type: str

    def take(self, rows: Array, *notes: str) -> Self:
        groups = None if self.groups is None else self.groups[rows]
        sheet = self.sheet.take(rows).noting(*notes)
        return replace(self, sheet=sheet, labels=self.labels[rows], groups=groups)


def read_labelled(
    data: Any,
    layout: Layout,
    *,
    label: str | None,
    labels: Any = None,
    labels_header: bool | None = None,
    groups: Any = None,
    not_ids: Collection[str] = (),
) -> Labelled:
    """The rows that have a label. A table's columns are not yet sorted into features and others."""
    if label is None and labels is None:
        raise InputError(
            f"Name the labels' column with {option('label')}, or give them as {option('labels')}."
        )
    group_column = groups if isinstance(groups, str) else None
    named = [name for name in (label, group_column, layout.id_column) if name]
    sheet = with_distinct_columns(read_sheet(data, layout, named, not_ids))
    if not len(sheet.annotations):
        raise InputError(f"{sheet.path} has no rows.")
    source = None if labels is None else read_labels(labels, label, group_column, labels_header)
    if source and not layout.transpose and name_the_columns(source, sheet):
        sheet = with_distinct_columns(transposed(sheet, layout.id_column))
        sheet = sheet.noting(f"Each column is a sample, as {source.path} shows.")
    elif not layout.transpose:
        taken = [sheet.column_name(name) for name in named if _has(sheet, name)]
        sheet, id_name = with_ids(sheet, layout.id_column, {*taken, *not_ids})
        if id_name is not None:
            sheet = replace(sheet, annotations=sheet.annotations.drop(columns=id_name))
        if id_name:
            sheet = sheet.noting(f"Row ids come from the column {id_name!r}.")

    if source:
        source = lined_up(source, sheet)
        # The label file's other columns describe the rows too.
        others = source.annotations.drop(columns=sheet.annotations.columns, errors="ignore")
        others = others.astype("category").set_axis(sheet.annotations.index)
        sheet = replace(sheet, annotations=sheet.annotations.join(others)).noting(*source.notes)
    names = (source or sheet).text(label or "label")
    known = names != ""
    if not known.any():
        raise InputError(f"{(source or sheet).path}: every label is missing.")
    rows = Labelled(
        sheet=sheet,
        labels=names,
        groups=None if groups is None else as_text(sheet.by_row(groups, "groups")),
        unlabelled=int(np.sum(~known)),
        label_type=(source or sheet).type_of(label or "label"),
    )
    if rows.unlabelled:
        rows = rows.take(
            known, f"Rows dropped because their label is missing: {rows.unlabelled:,}."
        )
    ungrouped = rows.groups == ""
    if np.any(ungrouped):
        place = rows.sheet.place(int(np.argmax(ungrouped)), group_column or "groups")
        raise InputError(f"{place} has no group.")
    return rows


def with_all_features(
    rows: Labelled, named: Collection[str | None], drop: Collection[str], keep: Collection[str]
) -> Labelled:
    """Every column that can be a feature, but for those `named` as the label or the groups."""
    sheet = rows.sheet
    if sheet.X is None:
        taken = [sheet.column_name(name) for name in named if name and _has(sheet, name)]
        taken += [sheet.column_name(name) for name in drop]
        kept = [sheet.column_name(name) for name in keep]
        columns, notes = feature_columns(sheet, rows.labels, taken, kept)
        sheet = with_features(sheet, columns).noting(*notes)
    elif drop:
        everything = replace(sheet, annotations=pd.DataFrame(columns=sheet.features))
        dropped = [everything.column_name(name) for name in drop]
        sheet = sheet.only(np.flatnonzero(~pd.Index(sheet.features).isin(dropped)))
    refuse_duplicates(sheet.path, sheet.features)
    sheet = sheet.checked()
    return replace(rows, sheet=sheet.noting(*_suspects(sheet)))


def read_unlabelled(
    data: Any, layout: Layout, usual_id: str, features: Collection[str], sample: str | None = None
) -> Sheet:
    """The column `usual_id` holds the ids, if the file has it and the layout names no other."""
    named = [name for name in (layout.id_column, usual_id, sample) if name]
    sheet = read_sheet(data, layout, named, features)
    if not layout.transpose:
        id_column = layout.id_column or (usual_id if usual_id and _has(sheet, usual_id) else None)
        columns = sheet.annotations.columns
        known = set(features)
        samples = [sheet.column_name(sample)] if sample and _has(sheet, sample) else []
        with_names = with_ids(sheet, id_column, {*known, *samples})[0]
        ids = with_names.ids
        in_rows = 0 if sheet.X is not None or ids is None else len(known & set(ids))
        turned = in_rows > len(known.intersection(columns)) and not all(map(str.isdigit, known))
        sheet = transposed(sheet) if turned else with_names
    return with_distinct_columns(sheet)


def _has(sheet: Sheet, column: str) -> bool:
    return loose(column) in map(loose, sheet.annotations)


def _suspects(sheet: Sheet) -> list[str]:
    """A few columns of whole numbers among other kinds may be ids or groups under any name."""
    X = sheet.surveyed.sample
    if sheet.holds_genes or not isinstance(X, np.ndarray):
        return []
    rows = np.sort(X[:: len(X) // 500 + 1], axis=0)
    integers = np.all(rows == np.round(rows), axis=0) & (np.ptp(rows, axis=0) > 0)
    serial = integers & (np.count_nonzero(np.diff(rows, axis=0), axis=0) > len(rows) / 2)
    for odd, how in (
        (integers, "hold whole numbers"),
        (serial, "have a number for nearly each row"),
    ):
        if 0 < odd.mean() <= 0.5:
            names = listing(np.array(sheet.features, object)[odd])
            remedy = f"Remove any id or group with {option('drop')}."
            return [f"Used as features, though only they {how}: {names}. {remedy}"]
    return []
