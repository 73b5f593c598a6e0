"""The rows of a figure's table: settings, a `series`, a `quantity` and its `value`.

A `simulation` row is a mean over `runs`, with its standard error `se` and the theory's `limit` for
it. A `theory` row is a point on a curve. A `check` row is for the claims alone, and is not drawn.
"""

from collections.abc import Mapping
from itertools import product
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array, Numbers

CLASSES = {1: "minority", -1: "majority"}


def simulation(
    settings: pd.DataFrame, measured: Mapping[str, Any], limits: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Average over runs; the three arguments have a row for each run of each setting."""
    rows = pd.concat(
        settings.assign(quantity=name, value=np.asarray(v), limit=(limits or {}).get(name, np.nan))
        for name, v in measured.items()
    )
    cells = rows.groupby([*settings, "quantity"], sort=False)
    summary = cells.value.agg(value="mean", se="sem", runs="count").assign(limit=cells.limit.mean())
    return summary.reset_index().assign(series="simulation")


def curves(
    settings: pd.DataFrame, values: Mapping[str, Any], series: str = "theory"
) -> pd.DataFrame:
    """Values that are exact, and so have no standard error."""
    exact = settings.assign(series=series, se=0.0)
    return pd.concat(exact.assign(quantity=name, value=v) for name, v in values.items())


def check(quantity: str, value: float, se: float, limit: float, runs: float = np.inf) -> dict:
    """Infinite `runs` mean that the standard error is known."""
    numbers = {"value": value, "se": se, "runs": runs, "limit": limit}
    return {"series": "check", "quantity": quantity} | numbers


def errors(signal: Numbers, beta0: Numbers, pi: Numbers, spread: Numbers = 1.0) -> dict[str, Any]:
    """Exact test errors, so a simulation needs no test set."""
    # Importing SciPy would add a tenth to the time of every plot.
    from imblogit.theory.gaussian import class_errors

    found = {k.removeprefix("err_"): e for k, e in class_errors(signal, beta0, spread).items()}
    return found | {"total": pi * found["minority"] + (1 - pi) * found["majority"]}


def stacked(*parts: pd.DataFrame, **facts: Any) -> pd.DataFrame:
    """The facts travel with the table, down to its figure's caption."""
    table = pd.concat(parts, ignore_index=True)
    table.attrs = facts
    return table


def drawn(table: pd.DataFrame) -> pd.DataFrame:
    """What a plot is given and its CSV holds: one value a row, with `limit` as a series."""
    rows = table[table.series != "check"].assign(limit=table.get("limit"), se=table.get("se"))
    limits = rows[rows.limit.notna()].assign(series="limit", value=lambda r: r.limit, se=0.0)
    unused = ["runs", "limit"] + ["se"] * (not rows.se.any())
    tidy = pd.concat([rows, limits] if len(limits) else [rows]).drop(
        columns=unused, errors="ignore"
    )
    return stacked(values_last(tidy.dropna(axis=1, how="all")), **table.attrs)


def values_last(table: pd.DataFrame) -> pd.DataFrame:
    last = [name for name in ("series", "quantity", "value", "se", "half_width") if name in table]
    return table[[*table.columns.drop(last), *last]]


def logit_rows(logits: Array, y: Array, rows: str, **labels: Any) -> pd.DataFrame:
    """`rows` says which they are: training, test or left-out. A positive y is the minority."""
    return pd.DataFrame({**labels, "rows": rows, "y": 2 * (y > 0) - 1, "logit": logits})


def where(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """The rows whose columns have these values; a list means any of its values."""
    for column, value in wanted.items():
        table = table[table[column].isin(value if isinstance(value, list) else [value])]
    return table


class Grid(TypedDict):
    first: float
    last: float
    count: int


def even(grid: Grid, count: int | None = None) -> Array:
    return np.linspace(grid["first"], grid["last"], count or grid["count"])


def crossed(**axes: Any) -> pd.DataFrame:
    """Every combination of the values, with the last axis changing fastest."""
    return pd.DataFrame(product(*map(np.atleast_1d, axes.values())), columns=list(axes))
