"""Forecasts against real fits to other rows.

    python benchmarks/forecast.py DATA RESULTS [SECTION ...]

RESULTS is the workflow's results/data after `snakemake embeddings`. Only `margins` reads it.
"""

import re
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, learning_curve

import real_kinds as real
from common.seeds import stream
from common.simulation import labels, power_law, sample
from imblogit import MaxMarginClassifier, RebalancedClassifier, forecast
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, evenly

SIZES = [(100, 10), (100, 30), (100, 60), (200, 10), (200, 25), (200, 50), (200, 100)]
PILOTS = 3
_EMBEDDED = re.compile("ResNet|BERT")
_VEHICLES = ["airplane", "automobile", "ship", "truck"]


def tasks(data: Path, results: Path) -> dict[str, Callable[[], tuple[Matrix, Array]]]:
    """Each gives its rows, and 1 for the class that is made rare."""

    def pair(
        X: Matrix, names: Array, common: object, rare: object, top: int = 1000
    ) -> tuple[Matrix, Array]:
        rows = np.flatnonzero(np.isin(names, [common, rare]))
        rows = rows[evenly(len(rows), 4000)]
        X = dense(X[rows])
        X = X[:, np.argsort(-X.var(axis=0))[:top]]
        distinct = np.sort(np.unique(X, axis=0, return_index=True)[1])
        return X[distinct], (names[rows[distinct]] == rare).astype(int)

    def saved(path: Path, key: str, common: int, rare: int) -> tuple[Matrix, Array]:
        with np.load(path) as arrays:
            return pair(arrays["X"], arrays[key], common, rare)

    def tfidf(X: Matrix, names: Array, *_: object) -> tuple[Matrix, Array]:
        return 10 * TfidfTransformer().fit_transform(X), names

    def pixels() -> tuple[Matrix, Array]:
        return real.pixels(data)[0] / 255, real.pixels(data)[1]

    return {
        "cells: naive, memory T": lambda: pair(*real.ifnb(data), "CD4 Naive T", "CD4 Memory T"),
        "cells: CD14, CD16": lambda: pair(*real.ifnb(data), "CD14 Mono", "CD16 Mono"),
        "cells: memory, CD8 T": lambda: pair(*real.ifnb(data), "CD4 Memory T", "CD8 T"),
        "text: sentiment": lambda: pair(*tfidf(*real.reviews(data)), "negative", "positive"),
        "text: horror, comedy": lambda: pair(*tfidf(*real.topics(data)), 0, 3),
        "text: BASEHOCK": lambda: saved(data / "public/BASEHOCK.npz", "y", 1, 2),
        "text: PCMAC": lambda: saved(data / "public/PCMAC.npz", "y", 1, 2),
        "pixels: truck, ship": lambda: pair(*pixels(), "truck", "ship"),
        "pixels: frog, airplane": lambda: pair(*pixels(), "frog", "airplane"),
        "ResNet: dog, deer": lambda: saved(results / "cifar_logits.npz", "codes", 0, 1),
        "ResNet: bird, cat": lambda: saved(results / "multiclass_cifar.npz", "codes", 1, 2),
        "BERT: sentiment": lambda: saved(results / "imdb_reliability.npz", "codes", 0, 1),
        # The tasks above were in use while the forecasts were designed, and these were not.
        "new cells: naive, activated T": lambda: pair(
            *real.ifnb(data), "CD4 Naive T", "T activated"
        ),
        "new text: episode, war": lambda: pair(*tfidf(*real.topics(data)), 2, 1),
        "new pixels: cat, horse": lambda: pair(*pixels(), "cat", "horse"),
        "new pixels: animals, vehicles": lambda: pair(
            pixels()[0], np.isin(pixels()[1], _VEHICLES), 0, 1
        ),
        "new ResNet: automobile, bird": lambda: saved(
            results / "multiclass_cifar.npz", "codes", 0, 1
        ),
    }


def fitted_errors(
    model: object, X: Array, pools: list[Array], size: tuple, rng: Generator, fits: int
) -> Array:
    """Mean errors of fits to `size` rows of the pools, on the rest of them."""
    found = []
    for _ in range(fits):
        parts = [np.split(rng.permutation(pool), [n]) for pool, n in zip(pools, size, strict=True)]
        rows = np.concatenate([training for training, _ in parts])
        fit = clone(model).fit(X[rows], np.repeat([0, 1], size))
        found.append([np.mean(fit.predict(X[test]) != k) for k, (_, test) in enumerate(parts)])
    return np.mean(found, axis=0)


def _margins(data: Path, results: Path, name: str) -> list[dict[str, object]]:
    """The pilot is half of each class, up to 700 rows."""
    (X, y), found = tasks(data, results)[name](), []
    for pilot_number in range(PILOTS):
        rng = stream("forecast", name, pilot_number)
        members = [rng.permutation(np.flatnonzero(y == k)) for k in (0, 1)]
        pilots, pools = zip(
            *(np.split(own, [min(len(own) // 2, 700)]) for own in members), strict=True
        )
        sizes, pilot = (
            [s for s in SIZES if s[0] < len(pools[0]) - 50 and s[1] <= len(pools[1]) / 2],
            np.concatenate(pilots),
        )
        for model in (MaxMarginClassifier(), LogisticRegression(C=0.1, max_iter=500)):
            said = forecast(model, X[pilot], y[pilot], [dict(enumerate(size)) for size in sizes])
            for number, size in enumerate(sizes):
                truth = fitted_errors(model, X, list(pools), size, rng, 24)
                refits = fitted_errors(model, X, list(pilots), size, rng, 12)
                cell = {
                    "task": name,
                    "model": type(model).__name__,
                    "pilot": pilot_number,
                    "size": size,
                }
                found += [
                    cell
                    | {"class": k, "truth": truth[k], "refits": refits[k]}
                    | dict(said.loc[number, k])
                    for k in (0, 1)
                ]
    return found


def _rebalanced(data: Path, results: Path, name: str) -> list[dict[str, object]]:
    """From 160 + 20 rows to 160 + 80, beside a power law through subsamples of the pilot."""
    (X, y), model, found = tasks(data, results)[name](), RebalancedClassifier(), []
    rng = stream("forecast", name)
    members = [rng.permutation(np.flatnonzero(y == k)) for k in (0, 1)]
    repeats = 2 * PILOTS
    for number in range(repeats):
        parts = [
            np.split(np.roll(own, number * n), [n])
            for own, n in zip(members, (160, 20), strict=True)
        ]
        (pilots, pools), rare = zip(*parts, strict=True), [5, 10, 15, 20]
        pilot = np.concatenate(pilots)
        said = forecast(model, X[pilot], y[pilot], {1: 80})
        curve = [
            np.mean(
                [
                    _left_out(X, pilots[0], rng.permutation(pilots[1])[:n])
                    for _ in range(1 if n == 20 else 3)
                ]
            )
            for n in rare
        ]
        slope, level = np.polyfit(np.log(rare), np.log(np.array(curve) + 1e-3), 1)
        law = np.clip(np.exp(level + min(slope, 0) * np.log(80)), 0, 0.5)
        truth = fitted_errors(model, X, list(pools), (160, 80), rng, 3)
        covered = np.mean((said.low <= truth) & (truth <= said.high))
        answers = {
            "now": curve[-1],
            "ours": said.error.mean(),
            "power law": law,
            "truth": truth.mean(),
            # No forecast is likely to know the error at 80 better than the pilot knows its own.
            "miss at 20": abs(
                curve[-1] - fitted_errors(model, X, list(pools), (160, 20), rng, 3).mean()
            ),
        }
        found.append({"task": name, "covered": covered} | answers)
    return found


def _left_out(X: Array, common: Array, rare: Array) -> float:
    y = np.repeat([0, 1], [len(common), len(rare)])
    return RebalancedClassifier().fit(X[np.append(common, rare)], y).class_errors_.error.mean()


def _over_tasks(job: Callable, data: Path, results: Path, embeddings: bool) -> pd.DataFrame:
    names = [name for name in tasks(data, results) if embeddings or not _EMBEDDED.search(name)]
    parts = Parallel(-1)(delayed(job)(data, results, name) for name in names)
    return pd.DataFrame(row for part in parts for row in part)


def margins(data: Path, results: Path) -> pd.DataFrame:
    rows = _over_tasks(_margins, data, results, embeddings=True)
    rows = rows.assign(
        told=rows.error.notna(), bias=rows.error - rows.truth, width=rows.high - rows.low
    )
    rows = rows.assign(
        miss=rows.bias.abs(), covered=rows.truth.between(rows.low, rows.high).where(rows.told)
    )
    # What even real fits to the pilot's own rows miss by: the two halves differ.
    rows["miss, refits"] = (rows.refits - rows.truth).abs()
    columns, rare = (
        ["told", "bias", "miss", "miss, refits", "covered", "width"],
        rows[rows["class"] == 1],
    )
    parts = [
        each.groupby(["model", "task"])[columns].mean()
        for each in (
            rare,
            rare.assign(task="all"),
            rare[rare.task.str.startswith("new")].assign(task="all new"),
        )
    ]
    return pd.concat(
        [
            *parts,
            rows[rows["class"] == 0]
            .assign(task="all, majority")
            .groupby(["model", "task"])[columns]
            .mean(),
        ]
    ).astype(float)


def rebalanced(data: Path, results: Path) -> pd.DataFrame:
    rows = _over_tasks(_rebalanced, data, results, embeddings=False)
    rows = rows.assign(
        **{
            f"miss, {name}": (rows[name] - rows.truth).abs()
            for name in ("now", "ours", "power law")
        }
    )
    return (
        pd.concat(
            [
                rows,
                rows[rows.task.str.startswith("new")].assign(task="all new"),
                rows.assign(task="all"),
            ]
        )
        .groupby("task", sort=False)
        .mean()
    )


def speed(*_: Path) -> pd.DataFrame:
    """20 sizes from 1,000 × 2,000 rows, on one thread each."""
    found, eigenvalues, shares = [], power_law(2000, 0.5), np.linspace(0.1, 0.8, 20)
    for pi in (0.1, 0.5):
        y = labels(1000, pi)
        X = sample(stream("speed"), y, 2.5 * np.sqrt(eigenvalues / 2000), eigenvalues)
        counts = {1: (shares * 1000 * pi).round(), -1: (shares * 1000 * (1 - pi)).round()}
        for model in (MaxMarginClassifier().fit(X, y), LogisticRegression()):
            times = [time.perf_counter()]
            assert forecast(model, X, y, counts).error.notna().all()
            times.append(time.perf_counter())
            splits = ShuffleSplit(20, test_size=0.2, random_state=0)
            learning_curve(
                model, X, y, train_sizes=shares / 0.8, cv=splits, scoring="balanced_accuracy"
            )
            ours, theirs = np.diff([*times, time.perf_counter()])
            found.append(
                {
                    "pi": pi,
                    "model": type(model).__name__,
                    "s": ours,
                    "learning_curve, s": theirs,
                    "×": theirs / ours,
                }
            )
    return pd.DataFrame(found)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for section in [
        each
        for each in (margins, rebalanced, speed)
        if each.__name__ in (sys.argv[3:] or [each.__name__])
    ]:
        print(section(Path(sys.argv[1]), Path(sys.argv[2])).round(3).to_string(), flush=True)
