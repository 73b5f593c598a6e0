"""Forecasts from one half of a data set, and real fits to rows of the other half."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.base import clone

from common import steps
from common.dataset import Dataset
from common.tables import stacked
from forecasts.plug_in import PlugIn
from imblogit import MaxMarginClassifier, RebalancedClassifier, forecast
from imblogit.core.arrays import Array
from imblogit.estimators.forecasting.margins import PilotTheory

_MODELS = {"max-margin": MaxMarginClassifier(), "rebalanced": RebalancedClassifier()}
_NAMES = ["majority", "minority"]


def real_learning_curves(
    rng: Generator, *sets: Dataset, largest: list[int], fractions: list[float]
) -> pd.DataFrame:
    parts, facts = [], []
    for data in sets:
        data = data.halved(rng).capped([2 * rows for rows in largest])
        # At least a third of the other half is left to test on.
        most = np.minimum(largest, 2 * np.bincount(data.test()[1]) // 3)
        grown = np.maximum(np.round(np.outer(fractions, most)), 3).astype(int)
        sweeps = {"rare rows": np.maximum(grown, [most[0], 0]), "all rows": grown}
        sizes = np.unique(np.vstack(list(sweeps.values())), axis=0)
        found = pd.concat(_errors(rng, data, sizes)).assign(panel=data.classes[1])
        for sweep, counts in sweeps.items():
            parts.append(found.merge(pd.DataFrame(counts, columns=_NAMES)).assign(sweep=sweep))
        facts.append(data.facts())
    return stacked(*parts, pilots=facts)


def _errors(rng: Generator, data: Dataset, sizes: Array) -> Iterator[pd.DataFrame]:
    """Each table has a row for each size and class."""
    pilot, (X, codes) = data.train(), data.test()
    cells = pd.DataFrame(sizes.repeat(2, axis=0), columns=_NAMES).assign(
        quantity=_NAMES * len(sizes)
    )
    for method, model in _MODELS.items():
        said = forecast(model, *pilot, dict(enumerate(sizes.T))).reset_index()
        ends = {"value": said.error, "low": said.low, "high": said.high}
        yield cells.assign(method=method, series="forecast", **ends)
        errors = [_fitted(rng, clone(model), X, codes, size) for size in sizes]
        yield cells.assign(method=method, series="fit", value=np.ravel(errors))
    plain = PilotTheory(*pilot, kinds=[PlugIn])
    limits = [plain.limit(_MODELS["max-margin"], size, first=0) for size in sizes]
    errors = [limit.errors if limit else np.full(2, np.nan) for limit in limits]
    yield cells.assign(method="max-margin", series="plug-in", value=np.ravel(errors))


def _fitted(
    rng: Generator, model: MaxMarginClassifier, X: Array, codes: Array, size: Array
) -> Array:
    rows = [rng.permutation(np.flatnonzero(codes == k))[:n] for k, n in enumerate(size)]
    training = np.isin(np.arange(len(codes)), np.concatenate(rows))
    wrong = model.fit(X[training], codes[training]).predict(X[~training]) != codes[~training]
    return np.bincount(codes[~training], wrong) / np.bincount(codes[~training])


if __name__ == "__main__":
    steps.fit(globals())
