"""All the claims of a run, as a table, a page and a verdict."""

from dataclasses import asdict

import pandas as pd

from imblogit.claims.judging import FAILS, HOLDS, MOST_CLAIMS, NOT_TESTED, Claim

_STYLE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Claims</title><style>
body { font: 14px/1.4 system-ui, sans-serif; margin: 1.5rem }
table { border-collapse: collapse }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #ddd; text-align: left }
td:nth-child(n+3) { white-space: nowrap; font-variant-numeric: tabular-nums }
</style>"""


def as_table(claims: dict[str, list[Claim] | None]) -> pd.DataFrame:
    """A figure that was left out has None for its claims."""
    table = pd.DataFrame(
        {"figure": figure} | asdict(claim)
        for figure, found in claims.items()
        for claim in found or [Claim("All its claims: the data is absent")]
    )
    if len(table) > MOST_CLAIMS:
        raise ValueError(
            f"Tolerances are set for {MOST_CLAIMS} claims, and there are {len(table)}."
        )
    return table


def as_page(claims: pd.DataFrame) -> str:
    table = claims.to_html(
        index=False, border=0, na_rep="", justify="left", float_format="{:.4g}".format
    )
    return f"{_STYLE}\n<h1>Claims</h1>\n<p>{_tally(claims)}</p>\n{table}\n</html>\n"


def verdict(claims: pd.DataFrame) -> str:
    """The tally, or a ValueError that lists the claims that fail."""
    failures = [
        f"{row.figure}: {row.claim} (measured {row.measured:.4g}, expected {row.expected:.4g}, "
        f"tolerance {row.tolerance:.2g})"
        for row in claims[claims.status == FAILS].itertuples()
    ]
    if failures:
        raise ValueError("\n  ".join([_tally(claims), *failures]))
    return _tally(claims)


def _tally(claims: pd.DataFrame) -> str:
    holding, failing, untested = (sum(claims.status == s) for s in (HOLDS, FAILS, NOT_TESTED))
    return f"Claims: {holding} hold, {failing} fail, {untested} not tested."
