"""All the claims of a run, as a table and a verdict."""

from pathlib import Path

import pandas as pd

from common.judging import FAILS, HOLDS, MOST_CLAIMS, NOT_TESTED, Claim
from imblogit.core.errors import InputError
from imblogit.core.files import atomic_write

_ABSENT, _TOO_SMALL = "the data is absent", "too small at this size"


def as_table(
    claims: pd.DataFrame, figures: list[str], too_small: dict[str, list[str]]
) -> pd.DataFrame:
    """The claims in the order of `figures`, and a row for each figure that was left out.

    `too_small` lists, for a figure, how the claims begin that its settings are too small to test.
    """
    rows = []
    for figure in figures:
        if (found := claims[claims.figure == figure]).empty:
            rows.append({"figure": figure} | vars(Claim("All its claims")) | {"excuse": _ABSENT})
        for row in found.to_dict("records"):
            listed = row["claim"].startswith(tuple(too_small.get(figure, ())))
            rows.append(row | {"excuse": _TOO_SMALL * (listed and row["status"] == NOT_TESTED)})
    if len(rows) > MOST_CLAIMS:
        raise ValueError(f"Tolerances are set for {MOST_CLAIMS} claims, and there are {len(rows)}.")
    return pd.DataFrame(rows)


def write_claims(claims: pd.DataFrame, path: str | Path) -> None:
    with atomic_write(path) as draft:
        claims.to_csv(draft, index=False, float_format="%.6g")


def read_claims(path: str | Path) -> pd.DataFrame:
    return pd.read_csv(path)


def standing(claims: pd.DataFrame) -> list[str]:
    """The tally, and then a line for each claim that fails or goes untested without excuse."""
    holding, failing, untested = (sum(claims.status == s) for s in (HOLDS, FAILS, NOT_TESTED))
    unexcused = (claims.status == NOT_TESTED) & ~claims.excuse.isin([_ABSENT, _TOO_SMALL])
    lines = [f"Claims: {holding} hold, {failing} fail, {untested} not tested."] + [
        f"  {row.figure}: {row.claim} ({row.status}: measured {row.measured:.4g}, expected "
        f"{row.expected:.4g}, tolerance {row.tolerance:.2g})"
        for row in claims[(claims.status == FAILS) | unexcused].itertuples()
    ]
    if unexcused.any():
        lines.append("  Give an untested claim more runs or rows, or list it under too_small.")
    return lines


def verify(claims: pd.DataFrame) -> None:
    if len(lines := standing(claims)) > 1:
        raise InputError("\n".join(lines))
