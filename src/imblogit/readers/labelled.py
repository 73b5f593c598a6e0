"""From files to rows that are ready to learn from, or to predict."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.readers.formats import read_sheet
from imblogit.readers.labels import join_labels
from imblogit.readers.sheet import Sheet, loose, positional, refuse_duplicates
from imblogit.readers.tables import feature_columns, with_features, with_ids


@dataclass(frozen=True)
class Labelled:
    sheet: Sheet
    labels: Array
    groups: Array | None
    notes: list[str]
    unlabelled: int


def read_labelled(
    path: Path,
    *,
    label: str | None,
    labels: Path | None = None,
    groups: str | None = None,
    id_column: str | None = None,
    matrix: str | None = None,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    features: list[str] | None = None,
) -> Labelled:
    """The rows that have a label. Unless `features` are given, every column that can be is one."""
    if label is None and labels is None:
        raise InputError("Name the labels' column with --label, or their file with --labels.")
    named = [name for name in (label, groups, id_column) if name]
    sheet = read_sheet(path, matrix, named, features or ())
    if not len(sheet.annotations):
        raise InputError(f"{path} has no rows.")
    present = {loose(name) for name in sheet.annotations}
    taken = [sheet.column_name(name) for name in named if loose(name) in present]
    sheet, id_name = with_ids(sheet, id_column, [*taken, *keep, *(features or ())])
    notes = [f"Row ids come from the column {id_name!r}."] if id_name else []

    source = sheet if labels is None else join_labels(sheet, labels, label, groups)
    names = source.text(label or "label")
    if not (known := names != "").any():
        raise InputError(f"{source.path}: every label is missing.")
    if unlabelled := int(np.sum(~known)):
        notes.append(f"Rows dropped because their label is missing: {unlabelled:,}.")
    sheet, members = sheet.take(known), None
    if groups is not None:
        members = sheet.text(groups) if loose(groups) in present else source.text(groups)[known]
        if np.any(members == ""):
            raise InputError(f"{sheet.place(int(np.argmax(members == '')), groups)} has no group.")

    if features is not None:
        sheet = matched(sheet, features)
    elif sheet.X is None:
        taken += [sheet.column_name(name) for name in drop]
        taken += [] if id_name is None else [id_name]
        columns, left_out = feature_columns(
            sheet, taken, [sheet.column_name(name) for name in keep]
        )
        sheet, notes = with_features(sheet, columns).checked(), notes + left_out
    elif drop:
        everything = replace(sheet, annotations=pd.DataFrame(columns=sheet.features))
        dropped = {everything.column_name(name) for name in drop}
        sheet = _subset(sheet, [name for name in sheet.features if name not in dropped])
    else:
        sheet = sheet.checked()
    if features is None:
        notes += _suspects(sheet)
    return Labelled(sheet, names[known], members, notes, unlabelled)


def _suspects(sheet: Sheet) -> list[str]:
    """A few columns of whole numbers among measurements may be ids or groups under any name."""
    if sheet.holds_genes or not isinstance(sheet.X, np.ndarray):
        return []
    rows = sheet.X[:: len(sheet.X) // 500 + 1]
    whole = np.all(rows == np.round(rows), axis=0) & (np.ptp(rows, axis=0) > 0)
    if not 0 < whole.mean() <= 0.5:
        return []
    names = listing(np.array(sheet.features)[whole])
    return [
        f"Used as features, though only they hold whole numbers: {names}. --drop any id or group."
    ]


def read_unlabelled(
    path: Path, features: list[str], *, id_column: str | None, usual_id: str, matrix: str | None
) -> Sheet:
    """The column `usual_id` holds the ids if the file has it and `id_column` names no other."""
    sheet = read_sheet(path, matrix, [name for name in (id_column, usual_id) if name], features)
    if id_column is None and usual_id and loose(usual_id) in map(loose, sheet.annotations):
        id_column = usual_id
    return matched(with_ids(sheet, id_column, set(features))[0], features)


def matched(sheet: Sheet, features: list[str]) -> Sheet:
    """Exactly these features in this order, found by name; letter case counts only if it must."""
    available = list(sheet.annotations) if sheet.X is None else sheet.features
    if (
        features == positional(len(features))
        and available == positional(len(available)) != features
    ):
        raise InputError(
            f"{sheet.path} has {len(available):,} features, and the model has {len(features):,}."
        )
    exact, wanted = set(available), set(features)
    spellings: dict[str, list[str]] = {}
    for name in available:
        if name not in wanted:
            spellings.setdefault(loose(name), []).append(name)
    found = [[name] if name in exact else spellings.get(loose(name), []) for name in features]
    if missing := [
        name for name, options in zip(features, found, strict=True) if len(options) != 1
    ]:
        raise InputError(
            f"{sheet.path} lacks {len(missing):,} of the model's {len(features):,} features: "
            f"{listing(missing)}."
        )
    names = [options[0] for options in found]
    return with_features(sheet, names).checked() if sheet.X is None else _subset(sheet, names)


def _subset(sheet: Sheet, names: list[str]) -> Sheet:
    if names == sheet.features:
        return sheet.checked()
    wanted = set(names)
    refuse_duplicates(sheet.path, [name for name in sheet.features if name in wanted])
    positions = {name: position for position, name in enumerate(sheet.features)}
    return replace(
        sheet, X=sheet.X[:, [positions[name] for name in names]], features=names
    ).checked()
