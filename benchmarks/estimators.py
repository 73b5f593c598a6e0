"""RebalancedClassifier and loo_logits against cross-validation."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_predict

from common.seeds import stream
from data.ifnb import stimulated_cells
from imblogit import MaxMarginClassifier, RebalancedClassifier, loo_logits
from imblogit.core.arrays import Array
from solver import mixture
from timing import cost


def _data(ifnb: Path, sizes: list[tuple[int, int]]) -> Iterator[tuple[str, Array, Array]]:
    for n, d in sizes:
        yield f"{n:,} × {d:,}", *mixture(n, d, 0.1, 1.75, 0.5)
    X, types, _ = stimulated_cells(ifnb, 2000)
    cd4 = np.isin(types, ["CD4 Naive T", "CD4 Memory T"])
    yield f"ifnb, {cd4.sum():,} × 2,000", X[cd4], types[cd4] == "CD4 Memory T"


def _calls(model: Any, X: Array, y: Array) -> Array:
    return model.fit(X, y).predict(X[::10])


def rebalanced(ifnb: Path) -> pd.DataFrame:
    search = GridSearchCV(LogisticRegression(), {"C": np.logspace(-4, 4, 10)}, scoring="roc_auc")
    rows = {}
    for name, X, y in _data(
        ifnb, [(200, 400), (1000, 500), (5000, 1000), (50000, 100), (50000, 500)]
    ):
        mine = cost(partial(_calls, RebalancedClassifier(), X, y))
        tuned = cost(partial(_calls, TunedThresholdClassifierCV(LogisticRegression()), X, y))
        grid = cost(
            lambda X=X, y=y: _calls(
                TunedThresholdClassifierCV(search.fit(X, y).best_estimator_), X, y
            )
        )
        assert np.mean(mine.answer == grid.answer) > 0.8, name
        ratios = {
            "× tuned threshold": tuned.seconds / mine.seconds,
            "× grid search": grid.seconds / mine.seconds,
        }
        rows[name] = (
            {"seconds": mine.seconds}
            | ratios
            | {"MB": mine.megabytes, "MB, tuned": tuned.megabytes}
        )
    return pd.DataFrame(rows).T


def many_classes(_: Path) -> pd.DataFrame:
    rows = {}
    for count in (10, 100, 250, 500, 1000):
        rng, y = stream("speed", count), np.arange(5000) % count
        X = rng.normal(size=(5000, 100)) + 0.5 * rng.normal(size=(count, 100))[y]
        found = cost(partial(_calls, RebalancedClassifier(), X, y))
        rows[f"{count:,} classes"] = {"seconds": found.seconds, "MB": found.megabytes}
    return pd.DataFrame(rows).T


def leave_one_out(ifnb: Path) -> pd.DataFrame:
    rows: dict[str, dict[str, float]] = {}
    for name, X, y in _data(ifnb, [(200, 400), (1000, 500), (4000, 2000)]):
        for kind, model in (
            ("max-margin", MaxMarginClassifier()),
            ("logistic", LogisticRegression()),
        ):
            mine = cost(partial(loo_logits, model.fit(X, y), X, y))
            folds = cost(partial(cross_val_predict, model, X, y, method="decision_function"))
            assert np.corrcoef(mine.answer, folds.answer)[0, 1] > 0.8, name
            rows.setdefault(name, {}).update(
                {f"{kind}, s": mine.seconds, f"{kind}, × 5-fold": folds.seconds / mine.seconds}
            )
    return pd.DataFrame(rows).T
