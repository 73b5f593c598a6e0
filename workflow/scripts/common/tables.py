"""The rows of a figure's table, whose column `part` says what each row is.

A `simulation` row has the mean `value` of a `quantity` over `runs`, its standard error `se`, and
the theory's `limit` for it. A `theory` row is a point on a curve.
"""

from collections.abc import Mapping
from itertools import product
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array, Numbers
from imblogit.theory.gaussian import class_errors

CLASSES = {1: "minority", -1: "majority"}


def simulation(
    settings: pd.DataFrame, measured: Mapping[str, Any], limits: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Average over runs; the three arguments have a row for each run of each setting."""
    rows = pd.concat(
        settings.assign(
            quantity=name, value=np.asarray(values), limit=(limits or {}).get(name, np.nan)
        )
        for name, values in measured.items()
    )
    summary = rows.groupby([*settings, "quantity"], sort=False).agg(
        value=("value", "mean"),
        se=("value", "sem"),
        runs=("value", "count"),
        limit=("limit", "mean"),
    )
    return summary.reset_index().assign(part="simulation")


def curves(settings: pd.DataFrame, values: Mapping[str, Any], part: str = "theory") -> pd.DataFrame:
    return pd.concat(
        settings.assign(part=part, quantity=name, value=v) for name, v in values.items()
    )


def errors(
    signal: Numbers, beta0: Numbers, pi: Numbers, spread: Numbers = 1.0
) -> dict[str, Numbers]:
    """Exact test errors, so a simulation needs no test set."""
    found = {
        name.removeprefix("err_"): e for name, e in class_errors(signal, beta0, spread).items()
    }
    return found | {"total": pi * found["minority"] + (1 - pi) * found["majority"]}


def stacked(*parts: pd.DataFrame, **facts: Any) -> pd.DataFrame:
    table = pd.concat(parts, ignore_index=True)
    table.attrs = facts
    return table[["part", *table.columns.drop("part")]]


def logit_rows(logits: Array, y: Array, rows: str, **labels: Any) -> pd.DataFrame:
    """`rows` says which they are: training, test or left-out. A positive y is the minority."""
    return pd.DataFrame({**labels, "rows": rows, "y": 2 * (y > 0) - 1, "logit": logits})


def with_facts(table: pd.DataFrame, facts: dict[str, Any]) -> pd.DataFrame:
    """Facts travel with a table, down to its figure's caption."""
    table.attrs.update(facts)
    return table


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
