"""CSV, TSV and R's write.table, plain or gzipped."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from pathlib import Path

import pandas as pd

from imblogit.core.errors import InputError
from imblogit.core.files import reading
from imblogit.readers.sheet import Sheet, loose, numbered
from imblogit.readers.tables import is_id_name

_SAMPLE_LINES = 40
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


def read_text(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    remedy = "Text must be UTF-8: in a spreadsheet, save as CSV UTF-8."
    with reading(path, "text", remedy), opener(path, "rt", encoding="utf-8-sig") as file:
        text = file.read()
        if "\0" in text[:1000]:
            raise InputError("it is binary or UTF-16")
    return text


def separator_of(text: str, candidates: str = "\t;,| ") -> str | None:
    """The one that splits the most lines alike; of equals, the one least likely inside a cell."""

    def agreement(separator: str) -> int:
        widths = Counter(
            len(cells) for _, cells in _sample(text, separator, strict=True) if len(cells) > 1
        )
        # R's header is one field short.
        return max(
            (count + min(widths[width - 1], 1) for width, count in widths.items()), default=0
        )

    scores = {separator: agreement(separator) for separator in candidates}
    lines = len(_sample(text, "\t"))
    enough = [
        s for s, score in scores.items() if score >= max(scores.values()) - 1 and 2 * score >= lines
    ]
    return enough[0] if enough and lines else None


def read_delimited(
    path: Path, text: str, separator: str, wanted: Collection[str], as_text: Collection[str]
) -> Sheet:
    """`wanted` names help to tell the header from a title; `as_text` columns stay as written."""
    sample = _sample(text, separator)
    if not sample:
        raise InputError(f"{path} is empty.")
    start = _header_row(sample, {loose(name) for name in wanted})
    line, header = sample[start]
    body = [cells for _, cells in sample[start + 1 :]]
    if _is_data(header):
        line, body, header = line - 1, [header, *body], [str(i) for i in range(len(header))]
    elif body and all(len(cells) == len(header) + 1 for cells in body) and any(c[-1] for c in body):
        header = ["", *header]

    literal = {loose(name) for name in as_text}
    width = max(len(cells) for cells in [header, *body])
    header += [""] * (width - len(header))
    strings = [i for i, name in enumerate(header) if loose(name) in literal or is_id_name(name)]
    with reading(path, "a table"):
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            names=range(width),
            skiprows=line,
            dtype=dict.fromkeys(strings, str),
            decimal=_decimal_mark(
                path,
                [[c for i, c in enumerate(row) if i not in strings] for row in body],
                separator,
            ),
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            escapechar="\\" if separator == " " else None,
            low_memory=False,
        )
    empty = frame.isna()
    unnamed = [i for i, name in enumerate(header) if not name and empty[i].all()]
    frame = frame[~empty.all(axis=1)].drop(columns=unnamed)
    return Sheet(path, numbered(frame.set_axis([header[i] for i in frame.columns], axis=1)))


def _sample(text: str, separator: str, strict: bool = False) -> list[tuple[int, list[str]]]:
    """The first rows that hold anything, each with its record's number."""
    lines = (line[0].rstrip("\n") for line in re.finditer(r"[^\n]*\n|[^\n]+", text))
    spaces = separator == " "
    records = csv.reader(
        (line.strip() if spaces else line for line in lines),
        delimiter=separator,
        strict=strict,
        skipinitialspace=True,
        escapechar="\\" if spaces else None,
    )
    filled = (
        (n, [c.strip() for c in cells])
        for n, cells in enumerate(records, 1)
        if "".join(cells).strip()
    )
    try:
        return list(islice(filled, _SAMPLE_LINES))
    except csv.Error:
        # Under the wrong separator, quotes fall inside fields, and a wide line is one huge field.
        return []


def _header_row(sample: list[tuple[int, list[str]]], wanted: set[str]) -> int:
    """The first row that names the columns, past any title."""
    rows = [cells for _, cells in sample]
    filled = [sum(map(bool, cells)) for cells in rows]
    typical = sorted(filled)[len(filled) // 2]

    def heads_table(i: int) -> bool:
        if filled[i] != typical - 1 or i + 1 == len(rows):
            return filled[i] >= typical
        # One name short is a header without the ids' name, unless a full header follows.
        later = {cell for cells in rows[i + 2 :] for cell in cells}
        return any(_NUMBER.fullmatch(cell) or cell in later for cell in rows[i + 1] if cell)

    first = next(filter(heads_table, range(len(rows))))
    if _is_data(rows[first]):
        return first
    named = (
        i
        for i in range(min(first + 5, len(rows)))
        if filled[i] >= typical / 2 and wanted & set(map(loose, rows[i]))
    )
    return next(named, first)


def _is_data(cells: list[str]) -> bool:
    """Numbers alone are data, unless they run upwards like positions or wavelengths."""
    if not all(_NUMBER.fullmatch(cell) for cell in cells):
        return False
    values = [float(cell.replace(",", ".")) for cell in cells]
    rising = len(values) >= 8 and values == sorted(set(values))
    return not (rising or cells == [str(i) for i in range(len(cells))])


def _decimal_mark(path: Path, body: list[list[str]], separator: str) -> str:
    numbers = [cell for cells in body for cell in cells if _NUMBER.fullmatch(cell)]
    commas = [cell for cell in numbers if "," in cell]
    if len(commas) <= sum("." in cell for cell in numbers):
        return "."
    if separator != ";" and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise InputError(
            f"{path}: the comma in {commas[0]!r} may mark decimals or thousands. Save the numbers "
            "with a decimal point and without thousands separators."
        )
    return ","
