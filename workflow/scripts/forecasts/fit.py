"""Forecasts from one half of a data set, and real fits to rows of the other half."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.base import clone

from common.dataset import Dataset
from common.tables import stacked
from forecasts.plug_in import PlugIn
from imblogit import MaxMarginClassifier, RebalancedClassifier, forecast
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.forecasting.margins import PilotTheory
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_NAMES = ["majority", "minority"]
# `RebalancedClassifier` needs this many rows of a class.
_FEWEST = 3


def real_learning_curves(
    rng: Generator, *sets: Dataset, largest: list[int], fractions: list[float]
) -> pd.DataFrame:
    parts, facts = [], []
    for data in sets:
        halves = data.halved(rng).capped([2 * rows for rows in largest])
        parts.append(_curves(rng, halves, _most_rows(halves, largest), fractions))
        facts.append(halves.facts())
    return stacked(*parts, pilots=facts)


def repeated_learning_curves(
    rng: Generator, data: Dataset, *, largest: list[int], fractions: list[float], splits: int
) -> pd.DataFrame:
    """All the runs at once, at sizes that every split allows; halves of the groups vary in size."""
    seeds = rng.integers(2**32, size=splits)

    def halves(run: int) -> Dataset:
        return data.halved(np.random.default_rng(seeds[run])).capped([2 * n for n in largest])

    most = np.min([_most_rows(halves(run), largest) for run in range(splits)], axis=0)
    if most.min() <= _FEWEST:
        raise InputError(
            f"{data.classes[most.argmin()]!r} has too few rows for a curve: after the pilot "
            f"and the test rows, {most.min()} are left to train on, and {_FEWEST + 1} are needed."
        )
    parts = [_curves(rng, halves(run), most, fractions).assign(run=run) for run in range(splits)]
    return stacked(*parts, pilots=[halves(0).facts()], runs=splits)


def _most_rows(halves: Dataset, largest: list[int]) -> Array:
    """At least a third of the half that is fitted is left to test on."""
    return np.minimum(largest, 2 * np.bincount(halves.codes[~halves.training]) // 3)


def _curves(rng: Generator, halves: Dataset, most: Array, fractions: list[float]) -> pd.DataFrame:
    grown = np.maximum(np.round(np.outer(fractions, most)), _FEWEST).astype(int)
    sweeps = {"rare rows": np.maximum(grown, [most[0], 0]), "all rows": grown}
    sizes = np.unique(np.vstack(list(sweeps.values())), axis=0)
    errors = pd.concat(_errors(rng, halves, sizes)).assign(panel=halves.classes[1])
    return pd.concat(
        errors.merge(pd.DataFrame(counts, columns=_NAMES).drop_duplicates()).assign(sweep=sweep)
        for sweep, counts in sweeps.items()
    )


def _errors(rng: Generator, halves: Dataset, sizes: Array) -> Iterator[pd.DataFrame]:
    """Each table has a row for each size and class."""
    pilot = halves.train()
    cells = pd.DataFrame(sizes.repeat(2, axis=0), columns=_NAMES)
    cells["quantity"] = _NAMES * len(sizes)
    models = {"max-margin": MaxMarginClassifier(C=halves.C), "rebalanced": RebalancedClassifier()}
    for method, model in models.items():
        said = forecast(model, *pilot, dict(enumerate(sizes.T))).reset_index()
        ends = {"value": said.error, "low": said.low, "high": said.high}
        yield cells.assign(method=method, series="forecast", **ends)
        errors = [_fitted(rng, clone(model), halves, size) for size in sizes]
        yield cells.assign(method=method, series="fit", value=np.ravel(errors))
    plain = PilotTheory(*pilot, kinds=[PlugIn])
    limits = [plain.limit(models["max-margin"], size, first=0) for size in sizes]
    errors = [limit.errors if limit else np.full(2, np.nan) for limit in limits]
    yield cells.assign(method="max-margin", series="plug-in", value=np.ravel(errors))


def _fitted(rng: Generator, model: MaxMarginClassifier, halves: Dataset, size: Array) -> Array:
    """Each class's test error. The rest of a fit's own groups would be too easy a test."""
    X, codes = halves.test()
    rows = [rng.permutation(np.flatnonzero(codes == k))[:n] for k, n in enumerate(size)]
    training = np.isin(np.arange(len(codes)), np.concatenate(rows))
    model.fit(X[training], codes[training])
    X_test, truth = (X[~training], codes[~training]) if halves.groups is None else halves.train()
    return np.bincount(truth, model.predict(X_test) != truth) / np.bincount(truth)


FITS: run.Functions = {
    "real_learning_curves": real_learning_curves,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
