"""Labels that come in a file of their own."""

import csv
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from imblogit.core.errors import InputError, listing
from imblogit.core.files import reading
from imblogit.readers.binary import read_parquet
from imblogit.readers.delimited import read_delimited, read_text, separator_of
from imblogit.readers.formats import PARQUET
from imblogit.readers.sheet import Sheet, loose, numbered
from imblogit.readers.tables import with_ids


def join_labels(sheet: Sheet, path: Path, label: str | None, groups: str | None) -> Sheet:
    """The label file's rows, lined up with the sheet's: by id if both have ids, or else in order.

    If `label` is None, the file's only column comes back under the name "label".
    """
    rows, wanted = len(sheet.annotations), [name for name in (label, groups) if name]
    labels = _read(path, rows, wanted)
    if labels.annotations.shape[1] > 1:
        taken = [name for name in labels.annotations if loose(name) in map(loose, wanted)]
        labels, id_column = with_ids(labels, None, taken)
        labels = replace(
            labels, annotations=labels.annotations.drop(columns=[id_column], errors="ignore")
        )
    frame = labels.annotations
    if label is None:
        others = [name for name in frame if loose(name) != loose(groups or "\0")]
        if len(others) != 1:
            raise InputError(f"{path} has the columns {listing(frame)}; name one with --label.")
        frame = frame.rename(columns={others[0]: "label"})

    if (
        labels.ids is not None
        and sheet.ids is not None
        and not np.array_equal(labels.ids, sheet.ids)
    ):
        frame = frame.set_axis(labels.ids)
        if frame.index.has_duplicates:
            raise InputError(
                f"{path} repeats the ids {listing(frame.index[frame.index.duplicated()])}."
            )
        if not np.isin(sheet.ids, labels.ids).any():
            raise InputError(
                f"{path} and {sheet.path} have no id in common: {listing(labels.ids, 2)} against "
                f"{listing(sheet.ids, 2)}. To pair the rows in order, remove the labels' ids."
            )
        # R counts rows from 1 and pandas from 0; matching those would shift every label.
        if {tuple(labels.ids), tuple(sheet.ids)} == {
            tuple(str(row + first) for row in range(rows)) for first in (0, 1)
        }:
            raise InputError(
                f"One of {path} and {sheet.path} numbers its rows from 0 and the other from 1. "
                "To pair the rows in order, remove the labels' numbers."
            )
        frame = frame.reindex(sheet.ids)
    elif len(frame) != rows:
        raise InputError(
            f"{path} has {len(frame):,} labels, and {sheet.path} has {rows:,} rows. "
            "Is one missing, or is there a title above them?"
        )
    return Sheet(path, numbered(frame), sheet.ids)


def _read(path: Path, rows: int, wanted: list[str]) -> Sheet:
    name = wanted[0] if wanted else "label"
    if path.suffix.lower() in PARQUET:
        return read_parquet(path)
    if path.suffix.lower() == ".npy":
        with reading(path, "a vector of numbers or strings"):
            return Sheet(path, numbered(pd.DataFrame({name: np.squeeze(np.load(path))})))
    text = read_text(path)
    # A space separates columns only where it cannot be part of a label.
    first = text.lstrip().partition("\n")[0]
    spaced = first.startswith('"') or (
        set(wanted) & set(first.split()) and first.strip() not in wanted
    )
    if separator := separator_of(text, "\t;, " if spaced else "\t;,"):
        return read_delimited(path, text, separator, wanted, wanted)
    cells = ["".join(cells) for cells in csv.reader(text.split("\n"), delimiter="\t")]
    return Sheet(path, numbered(pd.DataFrame({name: _one_column(cells, rows, wanted)})))


def _one_column(cells: list[str], rows: int, wanted: Collection[str]) -> list[str]:
    """A blank line is a missing label if the count then comes out right, and otherwise padding."""
    cells = cells[:-1] if cells[-1] == "" else cells
    filled = [cell for cell in cells if cell.strip()]
    for column in (filled, cells):
        named = column and (loose(column[0]) in map(loose, wanted) or column[0] not in column[1:])
        if len(column) == rows + 1 and named:
            return column[1:]
        if len(column) == rows and not named:
            return column
    return cells
