"""All the claims of a run, as a table, a page and a verdict."""

import pandas as pd

from common.judging import FAILS, HOLDS, MOST_CLAIMS, NOT_TESTED, Claim
from imblogit.core.errors import InputError

_ABSENT, _TOO_SMALL = "the data is absent", "too small at this size"
_STYLE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Claims</title><style>
body { font: 14px/1.4 system-ui, sans-serif; margin: 1.5rem }
table { border-collapse: collapse }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #ddd; text-align: left }
td:nth-child(n+3) { white-space: nowrap; font-variant-numeric: tabular-nums }
</style>"""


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


def as_page(claims: pd.DataFrame) -> str:
    table = claims.to_html(
        index=False, border=0, na_rep="", justify="left", float_format="{:.4g}".format
    )
    return f"{_STYLE}\n<h1>Claims</h1>\n<p>{standing(claims)[0]}</p>\n{table}\n</html>\n"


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
