"""Kinds of tables with gaps and categories, in the form of `related_kinds`."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

from imblogit.core.arrays import Array
from related_kinds import NEW_ROWS, Kind, Tables, rows, table

ROWS = 240
# (random stream, complete table, classes, strength) -> the table as it was recorded
Recording = Callable[[Generator, pd.DataFrame, Array, float], pd.DataFrame]


def recorded(record: Recording, d: int) -> Kind:
    def draw(rng: Generator, strength: float) -> Tables:
        y = np.append(np.arange(ROWS) % 8 == 0, np.arange(NEW_ROWS) % 2).astype(int)
        features = table(rows(rng, y, d, 1.3), y).drop(columns="label")
        whole = record(rng, features, y, strength).assign(label=y)
        return whole[:ROWS], whole[ROWS:]

    return draw


def at_random(rng: Generator, X: pd.DataFrame, y: Array, strength: float) -> pd.DataFrame:
    return X.mask(rng.uniform(size=X.shape) < 0.15 * strength)


def below_a_limit(rng: Generator, X: pd.DataFrame, y: Array, strength: float) -> pd.DataFrame:
    return X.mask(X.rank(pct=True) < 0.15 * strength)


def with_the_class(rng: Generator, X: pd.DataFrame, y: Array, strength: float) -> pd.DataFrame:
    return X.assign(x0=X.x0.mask(rng.uniform(size=len(y)) < 0.1 + 0.2 * strength * y))


def in_blocks(rng: Generator, X: pd.DataFrame, y: Array, strength: float) -> pd.DataFrame:
    """A whole panel was skipped for some rows."""
    skipped = rng.uniform(size=len(y)) < 0.2 * strength
    return X.mask(np.outer(skipped, np.arange(X.shape[1]) % 2 == 0))


def categories(rng: Generator, X: pd.DataFrame, y: Array, strength: float) -> pd.DataFrame:
    """One category goes with the class, and one is idle with many rare levels."""
    smoker = np.where(rng.uniform(size=len(y)) < 0.2 + 0.15 * strength * y, "yes", "no")
    job = [f"job {number}" for number in np.minimum(rng.zipf(1.6, len(y)), 45)]
    return X.assign(smoker=np.where(rng.uniform(size=len(y)) < 0.05, None, smoker), job=job)


INCOMPLETE: dict[str, Kind] = {
    "gaps at random, 10 features": recorded(at_random, 10),
    "gaps at random, 150 features": recorded(at_random, 150),
    "gaps below a limit": recorded(below_a_limit, 60),
    "a gap that goes with the class": recorded(with_the_class, 20),
    "a panel skipped": recorded(in_blocks, 40),
    "categories": recorded(categories, 10),
}
