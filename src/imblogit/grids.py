"""Ranges of settings, as the config gives them."""

from itertools import product
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from imblogit.arrays import Array


class Grid(TypedDict):
    first: float
    last: float
    count: int


def even(grid: Grid, count: int | None = None) -> Array:
    return np.linspace(grid["first"], grid["last"], count or grid["count"])


def crossed(**axes: Any) -> pd.DataFrame:
    """Every combination of the values, with the last axis changing fastest."""
    return pd.DataFrame(product(*map(np.atleast_1d, axes.values())), columns=list(axes))
