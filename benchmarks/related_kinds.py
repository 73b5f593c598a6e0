"""Kinds of related rows. Each gives a table as a user would have it, and rows of new subjects.

A kind takes a strength, at which 0 leaves the rows independent and 1 is plain to see.
"""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter

from imblogit.core.arrays import Array
from real_kinds import ifnb

NEW_ROWS = 4000
Tables = tuple[pd.DataFrame, pd.DataFrame]
Kind = Callable[[Generator, float], Tables]


def table(X: Array, y: Array, **columns: object) -> pd.DataFrame:
    return pd.DataFrame(X).add_prefix("x").assign(label=y, **columns)


def rows(rng: Generator, y: Array, d: int, mu: float) -> Array:
    return rng.normal(size=(len(y), d)) + mu / np.sqrt(d) * (2 * y[:, None] - 1)


def with_offsets(
    rng: Generator, y: Array, groups: Array, offset: float, d: int = 60, mu: float = 0.8
) -> tuple[Array, pd.DataFrame]:
    """Each group has its own offset, and each new row is of a new group."""
    X = rows(rng, y, d, mu) + offset * rng.normal(size=(groups.max() + 1, d))[groups]
    new = np.arange(NEW_ROWS) % 2
    return X, table(rows(rng, new, d, mu) + offset * rng.normal(size=(NEW_ROWS, d)), new)


def shuffled(rng: Generator, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sample(frac=1, random_state=rng, ignore_index=True)


def donors(rng: Generator, strength: float, spoil: str = "", name: str = "donor") -> Tables:
    groups = np.repeat(np.arange(24), 10)
    y = (groups % 3 == 0).astype(int)
    X, new = with_offsets(rng, y, groups, 0.4 * strength)
    values = pd.Series(groups).map("D{}".format)
    if spoil == "flipped":
        y[0] = 1 - y[0]
    elif spoil == "missing":
        values = values.mask(rng.uniform(size=len(y)) < 0.05)
    elif spoil == "floats":
        values = groups + 0.5
    elif spoil == "numbers":
        values = rng.permutation(100)[groups]
    return shuffled(rng, table(X, y, **{name: values})), new


def scans(rng: Generator, strength: float, spelling: str) -> Tables:
    groups = np.repeat(np.arange(50), 3)
    y = groups % 2
    X, new = with_offsets(rng, y, groups, strength, mu=0.8 * np.hypot(1, strength))
    ids = [spelling.format(group, "abc"[row % 3]) for row, group in enumerate(groups)]
    return shuffled(rng, table(X, y, id=ids)), new


def adjacent_scans(rng: Generator, strength: float) -> Tables:
    groups = np.repeat(np.arange(60), 3)
    y = (groups >= 40).astype(int)
    X, new = with_offsets(rng, y, groups, strength, mu=0.8 * np.hypot(1, strength))
    return table(X, y), new


def pairs(rng: Generator, strength: float, named: bool) -> Tables:
    groups = np.repeat(np.arange(25 if named else 75), 2)
    y = np.arange(len(groups)) % 2
    X, new = with_offsets(rng, y, groups, 1.5 * strength, d=200, mu=2.5)
    return shuffled(rng, table(X, y, patient=groups)) if named else table(X, y), new


def plates(rng: Generator, strength: float, count: int, agreeing: float) -> Tables:
    y = np.arange(120) % 2
    side = np.where(np.arange(120) < 120 * agreeing, y, 1 - y)
    groups = 2 * rng.integers(count // 2, size=120) + side
    X, new = with_offsets(rng, y, groups, 0.4 * strength, mu=0.5)
    return shuffled(rng, table(X, y, plate=groups)), new


def sites(rng: Generator, strength: float) -> Tables:
    """The classes differ in another direction at each site."""
    groups = rng.integers(8, size=320)
    y = (rng.uniform(size=320) < 0.3).astype(int)
    X, new = with_offsets(rng, y, 2 * groups + y, 0.3 * strength, mu=1.2)
    return table(X, y, town=np.array(list("ABCDEFGH"))[groups]), new


def families(rng: Generator, strength: float) -> Tables:
    """Of very unequal size, with a label that runs in each."""
    groups = np.repeat(np.arange(70), np.minimum(rng.zipf(1.7, 70), 25))
    y = ((groups % 3 == 0) ^ (rng.uniform(size=len(groups)) < 0.1)).astype(int)
    X, new = with_offsets(rng, y, groups, 0.6 * strength)
    return shuffled(rng, table(X, y, kin=[f"F{each}" for each in groups])), new


def drift(rng: Generator, strength: float, dated: bool) -> Tables:
    """Noise that wanders over about 20 rows, with faults in runs of ten."""
    y = np.repeat(rng.permutation(60) < 12, 10).astype(int)
    wander = lfilter([np.sqrt(1 - 0.95**2)], [1, -0.95], rng.normal(size=(800, 40)), axis=0)[200:]
    X, new = with_offsets(rng, y, np.arange(600), 0.7 * strength, d=40)
    X = rows(rng, y, 40, 0.8) + 0.7 * strength * wander
    if not dated:
        return table(X, y), new
    times = pd.date_range("2020-01-01", periods=600, freq="7h").astype(str)
    return shuffled(rng, table(X, y, taken=times)), new


def adjusted(rng: Generator, strength: float) -> Tables:
    """An unbalanced batch was regressed out, with the label in the model."""
    y = np.arange(120) % 2
    batch = np.where(np.arange(120) < 60 + min(30 * strength, 56), y, 1 - y)
    X, new = with_offsets(rng, y, batch, 0, d=300, mu=0.5)
    effects = np.linalg.lstsq(np.column_stack([batch, y, np.ones(120)]), X)[0][0]
    return shuffled(rng, table(X - np.outer(batch - batch.mean(), effects), y, batch=batch)), new


@cache
def _monocytes(data: Path) -> tuple[Array, Array]:
    obs = anndata.read_h5ad(data / "ifnb-subset.h5ad").obs
    X, types = ifnb(data)
    own = (types == "CD14 Mono") & (obs.stim == "CTRL").to_numpy()
    X = X[own].toarray()
    return X[:, np.argsort(-X.var(axis=0))[:300]], pd.factorize(obs.donor[own])[0]


def real_donors(data: Path, rng: Generator, strength: float) -> Tables:
    """Case or control is set by donor at random, so on new donors any classifier guesses.

    The strength scales the donors' real differences. New rows are the same cells, relabelled.
    """
    X, donor = _monocytes(data)
    if not strength:
        donor = rng.permutation(donor)
    X = X + max(strength - 1, 0) * (pd.DataFrame(X).groupby(donor).transform("mean") - X.mean(0))
    y = (rng.permutation(8) % 2)[donor]
    kept = rng.permutation(len(y))[:300]
    new = table(np.vstack([X, X]), np.repeat([0, 1], len(X)))
    return table(np.asarray(X)[kept], y[kept], donor=donor[kept]), new


@cache
def activations(data: Path, name: str, layer: int) -> tuple[Array, Array]:
    with np.load(data / f"activations/{name}.npz") as saved:
        return saved["X"][:, layer].astype(float), saved["y"].astype(int)


def cities(data: Path, rng: Generator, strength: float) -> Tables:
    """A true and a false statement about each city, in order. The strength is a layer."""
    X, y = activations(data, "cities", min(int(3 * strength), 6))
    own = np.repeat(rng.permutation(400) < 150, 2)
    return table(X[own], y[own]), table(X[~own], y[~own])


def independent(rng: Generator, strength: float) -> Tables:
    """With idle columns of every sort, and two sexes that differ by the strength."""
    n = 200
    y = np.sort(rng.uniform(size=n) < 0.2).astype(int)
    sex = rng.integers(2, size=n)
    X, new = with_offsets(rng, y, sex, 0, mu=1.2)
    difference = 0.3 * strength * rng.normal(size=60)
    new.iloc[:, :60] += np.outer(rng.integers(2, size=len(new)), difference)
    columns = {
        "id": [f"{'ABCD'[row % 4]}_{row}" for row in rng.permutation(n)],
        "sex": np.array(["F", "M"])[sex],
        "batch": rng.integers(5, size=n),
        "donor": rng.integers(40, size=n),
        "town": rng.choice(list("abcdefghijkl"), n),
        "taken": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(300, size=n), "D"),
    }
    return table(X + np.outer(sex, difference), y, **columns), new


def related(data: Path) -> dict[str, Kind]:
    return {
        "donors": donors,
        "donors, one label flipped": partial(donors, spoil="flipped"),
        "donors, some missing": partial(donors, spoil="missing"),
        "donors as floats": partial(donors, spoil="floats"),
        "donors among the features": partial(donors, spoil="numbers", name="code"),
        "scans, ids like leaf0_a": partial(scans, spelling="leaf{}_{}"),
        "scans, ids like b-17": partial(scans, spelling="{1}-{0}"),
        "adjacent scans, sorted by class": adjacent_scans,
        "pairs by patient": partial(pairs, named=True),
        "adjacent pairs": partial(pairs, named=False),
        "two plates that nearly give the label": partial(plates, count=2, agreeing=112 / 120),
        "two plates that give the label": partial(plates, count=2, agreeing=1),
        "eight unbalanced plates": partial(plates, count=8, agreeing=0.85),
        "sites with their own signal": sites,
        "families of unequal size": families,
        "drift in the file's order": partial(drift, dated=False),
        "drift by a column of dates": partial(drift, dated=True),
        "a batch regressed out": adjusted,
        "ifnb: monocytes by donor": partial(real_donors, data),
        "cities: adjacent pairs": partial(cities, data),
    }
