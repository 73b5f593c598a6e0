"""From the user's data to rows that are ready to learn from, or to predict."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.matrices import evenly
from imblogit.core.options import option
from imblogit.readers.formats import read_sheet
from imblogit.readers.keys import row_key, sample_columns
from imblogit.readers.labels import lined_up, read_labels
from imblogit.readers.names import positions
from imblogit.readers.sheet import WIDE, Layout, Sheet, as_text, loose
from imblogit.readers.tables import (
    feature_columns,
    refuse_duplicates,
    with_distinct_columns,
    with_features,
    with_ids,
)
from imblogit.readers.transposed import naming_column, transposed

# What STAR and HTSeq list among the genes.
_TOTAL = re.compile(
    r"N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
)
# A table has a few ids at most. More columns of whole numbers than this are measurements.
_MOST_IDS = 5
_GLANCE = 60


@dataclass(frozen=True)
class Labelled:
    """The `described` columns came from a label file, or are its key, and are no features."""

    sheet: Sheet
    labels: Array
    groups: Array | None
    unlabelled: int
    label_type: str
    described: list[str]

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
    of_model: bool = False,
    is_one_of_several: bool = False,
) -> Labelled:
    """The rows that have a label. A table's columns are not yet sorted into features and others.

    The columns `not_ids` are features. They may be those `of_model`, which helps to find them.
    A lone column of `labels` serves under any name, unless the label `is_one_of_several`.
    """
    if label is None and labels is None:
        raise InputError(
            f"Name the labels' column with {option('label')}, or give them as {option('labels')}."
        )
    group_column = groups if isinstance(groups, str) else None
    named = [name for name in (label, group_column, layout.id_column) if name]
    source = None if labels is None else read_labels(labels, label, group_column, labels_header)
    if source and label and is_one_of_several:
        label = source.column_name(label)
    sheet = read_sheet(data, layout, named, not_ids)
    if not len(sheet.annotations):
        raise InputError(f"{sheet.path} has no rows.")
    not_keys = [loose(label or "label")]
    key = row_key(source, sheet, not_keys) if source and not layout.transpose else None
    samples = sample_columns(source, sheet, not_keys) if source and not key else None
    if layout.transpose or samples is not None:
        sheet = transposed(sheet, layout.id_column, samples, not_ids if of_model else ())
        key = row_key(source, sheet, not_keys) if source else None
        if source and not layout.transpose:
            sheet = sheet.noting(f"Each column is a sample, as {source.path} shows.")
    else:
        taken = [sheet.column_name(name) for name in named if _has(sheet, name)]
        is_unique = key is not None and key.ours not in taken and pd.Index(key.values).is_unique
        id_column = layout.id_column or (key.ours if key and is_unique else None)
        sheet = _with_ids_apart(sheet, id_column, {*taken, *not_ids})
    sheet = with_distinct_columns(sheet)

    described = []
    if source:
        source = lined_up(source, sheet, key, label, group_column)
        # The label file's other columns describe the rows too.
        others = source.annotations.drop(columns=sheet.annotations.columns, errors="ignore")
        others = others.set_axis(sheet.annotations.index)
        table = pd.concat([sheet.annotations, others], axis=1)
        sheet = replace(sheet, annotations=table).noting(*source.notes)
        described = [*others, *([key.ours] if key and key.ours else [])]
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
        described=described,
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


def _with_ids_apart(sheet: Sheet, id_column: str | None, taken: Collection[str]) -> Sheet:
    sheet, name = with_ids(sheet, id_column, taken)
    if name is not None:
        sheet = replace(sheet, annotations=sheet.annotations.drop(columns=name))
    return sheet.noting(f"Row ids come from the column {name!r}.") if name else sheet


def with_all_features(
    rows: Labelled, named: Collection[str | None], drop: Collection[str], keep: Collection[str]
) -> tuple[Labelled, list[str]]:
    """With X, which has not been checked; and the columns of categories.

    Every column that can be a feature is one, but for those `named` as the label or the groups.
    """
    sheet = rows.sheet
    categories: list[str] = []
    if sheet.X is None:
        taken = [sheet.column_name(name) for name in named if name and _has(sheet, name)]
        taken += [sheet.column_name(name) for name in drop]
        kept = [sheet.column_name(name) for name in keep]
        not_features = {*taken, *rows.described} - set(kept).difference(taken)
        columns, categories, notes = feature_columns(sheet, rows.labels, not_features, kept)
        sheet = with_features(sheet, columns).noting(*notes)
        if len(columns) >= WIDE:
            # X holds them now, and only whole numbers may still turn out to be groups.
            table = sheet.annotations
            is_copy = table.columns.isin(columns) & (table.dtypes == "float64")
            sheet = replace(sheet, annotations=table.loc[:, ~is_copy].copy())
    elif drop:
        everything = replace(sheet, annotations=pd.DataFrame(columns=sheet.features))
        dropped = [everything.column_name(name) for name in drop]
        sheet = sheet.only(np.flatnonzero(~pd.Index(sheet.features).isin(dropped)))
    refuse_duplicates(sheet.path, sheet.features)
    return replace(rows, sheet=_without_totals(sheet)), categories


def _without_totals(sheet: Sheet) -> Sheet:
    is_total = np.array([bool(_TOTAL.fullmatch(name)) for name in sheet.features], bool)
    if not is_total.any():
        return sheet
    totals = listing(np.array(sheet.features, object)[is_total])
    sheet = sheet.noting(f"Not used as features, since they count reads of no gene: {totals}.")
    return sheet.only(np.flatnonzero(~is_total))


def read_unlabelled(
    data: Any, layout: Layout, usual_id: str, features: Collection[str], sample: str | None = None
) -> Sheet:
    """The column `usual_id` holds the ids, if the file has it and the layout names no other."""
    named = [name for name in (layout.id_column, usual_id, sample) if name]
    sheet = read_sheet(data, layout, named, features)
    if layout.transpose or _has_features_in_rows(sheet, features):
        return with_distinct_columns(transposed(sheet, layout.id_column, known=features))
    id_column = layout.id_column or (usual_id if usual_id and _has(sheet, usual_id) else None)
    samples = [sheet.column_name(sample)] if sample and _has(sheet, sample) else []
    return with_distinct_columns(with_ids(sheet, id_column, {*features, *samples})[0])


def _has_features_in_rows(sheet: Sheet, features: Collection[str]) -> bool:
    if sheet.X is not None or all(map(str.isdigit, features)):
        return False
    in_columns = np.sum(positions(list(features), list(sheet.annotations)) >= 0)
    return bool(in_columns <= len(features) / 2 and naming_column(sheet, features)[1] > in_columns)


def _has(sheet: Sheet, column: str) -> bool:
    return loose(column) in map(loose, sheet.annotations)


def possible_ids(sheet: Sheet, added: int) -> list[str]:
    """A few columns of whole numbers among other kinds may be ids or groups under any name.

    The last features were `added` to the table's own.
    """
    X = sheet.surveyed.sample
    own = len(sheet.features) - added
    if sheet.holds_genes or not isinstance(X, np.ndarray) or not own:
        return []
    rows = np.sort(X[evenly(len(X), _GLANCE), :own], axis=0)
    integers = np.all(rows == np.round(rows), axis=0) & (np.ptp(rows, axis=0) > 0)
    serial = integers & (np.count_nonzero(np.diff(rows, axis=0), axis=0) > len(rows) / 2)
    for odd, how in (
        (integers, "hold whole numbers"),
        (serial, "have a number for nearly each row"),
    ):
        if 0 < odd.sum() <= min(_MOST_IDS, own / 2):
            names = listing(np.array(sheet.features[:own], object)[odd])
            remedy = f"Remove any id or group with {option('drop')}."
            return [f"Used as features, though only they {how}: {names}. {remedy}"]
    return []
