"""All the claims of a run, as a table, a page and a verdict."""

from dataclasses import asdict

import pandas as pd

from imblogit.claims.judging import FAILS, HOLDS, MOST_CLAIMS, NOT_TESTED, Claim

_ABSENT, _TOO_SMALL = "the data is absent", "too small at this size"
_STYLE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Claims</title><style>
body { font: 14px/1.4 system-ui, sans-serif; margin: 1.5rem }
table { border-collapse: collapse }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #ddd; text-align: left }
td:nth-child(n+3) { white-space: nowrap; font-variant-numeric: tabular-nums }
</style>"""


def as_table(
    claims: dict[str, list[Claim] | None], too_small: dict[str, list[str]]
) -> pd.DataFrame:
    """A figure that was left out has None for its claims.

    `too_small` lists, for a figure, how the claims begin that its settings are too small to test.
    """
    rows = []
    for figure, found in claims.items():
        if found is None:
            rows.append({"figure": figure} | asdict(Claim("All its claims")) | {"excuse": _ABSENT})
        for claim in found or []:
            listed = claim.claim.startswith(tuple(too_small.get(figure, ())))
            excuse = _TOO_SMALL if listed and claim.status == NOT_TESTED else ""
            rows.append({"figure": figure} | asdict(claim) | {"excuse": excuse})
    if len(rows) > MOST_CLAIMS:
        raise ValueError(f"Tolerances are set for {MOST_CLAIMS} claims, and there are {len(rows)}.")
    return pd.DataFrame(rows)


def as_page(claims: pd.DataFrame) -> str:
    table = claims.to_html(
        index=False, border=0, na_rep="", justify="left", float_format="{:.4g}".format
    )
    return f"{_STYLE}\n<h1>Claims</h1>\n<p>{_tally(claims)}</p>\n{table}\n</html>\n"


def verdict(claims: pd.DataFrame) -> str:
    """The tally, or a ValueError that lists the claims that fail or go untested without excuse."""
    untested = (claims.status == NOT_TESTED) & ~claims.excuse.isin([_ABSENT, _TOO_SMALL])
    lines = [
        f"{row.figure}: {row.claim} ({row.status}: measured {row.measured:.4g}, expected "
        f"{row.expected:.4g}, tolerance {row.tolerance:.2g})"
        for row in claims[(claims.status == FAILS) | untested].itertuples()
    ]
    if untested.any():
        lines.append("Give an untested claim more runs or rows, or list it under too_small.")
    if lines:
        raise ValueError("\n  ".join([_tally(claims), *lines]))
    return _tally(claims)


def _tally(claims: pd.DataFrame) -> str:
    holding, failing, untested = (sum(claims.status == s) for s in (HOLDS, FAILS, NOT_TESTED))
    return f"Claims: {holding} hold, {failing} fail, {untested} not tested."
