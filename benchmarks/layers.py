"""Probes on every layer: python benchmarks/layers.py DATA MADE honesty|error|noise|time [DRAWS].

MADE is the folder of make_activations.py. The recipe is standardised logistic regression with a
tuned threshold, on the layer that cross-validation prefers.
"""

import logging
import sys
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from common.seeds import stream
from imblogit import diagnose
from imblogit.core.arrays import Array
from kinds import Draw
from peers import balanced_error
from timing import cost

POSITIVES = 10, 20, 50
NEGATIVES = 500
# The same as scikit-learn's balanced accuracy, without its slow checks.
QUICK_SCORING = make_scorer(balanced_error, greater_is_better=False)
# Long enough for a second run of the small case, since a new process's first one is slower.
warm_cost = partial(cost, seconds=15)


def activations(path: Path) -> tuple[Array, Array]:
    with np.load(path) as saved:
        return saved["X"], saved["y"].astype(int)


def drawn(path: Path, positives: int, rng: Generator) -> Draw:
    """The two statements about a city are a group, and stay on one side."""
    X, y = activations(path)
    groups = np.arange(len(y)) // (2 if path.stem == "cities" else 1)
    place = rng.permutation(len(y))[groups]
    negatives, others = (np.flatnonzero(y == k)[np.argsort(place[y == k])] for k in (0, 1))
    training = np.append(negatives[: min(NEGATIVES, len(negatives) // 2)], others[:positives])
    training = rng.permutation(training)
    test = ~np.isin(groups, groups[training])
    own_groups = groups[training] if path.stem == "cities" else None
    return Draw(X[training], y[training], X[test], y[test], own_groups)


def recipe(X: Array, y: Array, **options: Any) -> tuple[int, Any]:
    """The chosen layer, and its classifier."""
    plain = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    fits = {
        layer: TunedThresholdClassifierCV(plain, **options).fit(X[:, layer].astype(np.float32), y)
        for layer in range(X.shape[1])
        # scikit-learn refuses a layer that is the same in every row.
        if np.any(X[:, layer] != X[0, layer])
    }
    best = max(fits, key=lambda layer: fits[layer].best_score_)
    return best, fits[best]


def stated_and_true(draw: Draw) -> dict[str, float]:
    """In points."""
    result = diagnose(draw.X, labels=draw.y, groups=draw.groups)
    best = int(result.summary["best_view"]["view"])
    measures = {"least left-out": 100 * result.views.error[best]}
    for name, stated, rows in (
        ("blend", result.summary["balanced_error"], draw.X_test),
        ("best", result.summary["best_view"], {best: draw.X_test[:, best]}),
    ):
        true = balanced_error(draw.y_test, result.model.predict(rows).predicted.to_numpy())
        measures[f"{name}: true"] = 100 * true
        measures[f"{name}: stated − true"] = 100 * (stated["error"] - true)
        measures[f"{name}: covered"] = 100 * (stated["low"] <= true <= stated["high"])
    measures["least left-out"] -= measures["best: true"]
    return measures | {"some view is worse": 100 * result.views.dropna().worse.any()}


def honesty(path: Path, positives: int, number: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    logging.disable()
    return stated_and_true(drawn(path, positives, stream("probes", path.stem, positives, number)))


def error(path: Path, positives: int, number: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    logging.disable()
    draw = drawn(path, positives, stream("probes", path.stem, positives, number))
    model = diagnose(draw.X, labels=draw.y, groups=draw.groups).model
    predictions = {"ours": model.predict(draw.X_test).predicted.to_numpy()}
    # Thresholds are tried on an even grid, which in probability skips most of a wide margin.
    for name, response in (("recipe", "auto"), ("recipe on logits", "decision_function")):
        layer, fit = recipe(draw.X, draw.y, scoring=QUICK_SCORING, response_method=response)
        predictions[name] = fit.predict(draw.X_test[:, layer].astype(np.float32))
    return {name: 100 * balanced_error(draw.y_test, each) for name, each in predictions.items()}


def noise(grouped: bool, positives: int, number: int) -> dict[str, float]:
    """Fifty views that say nothing of the label, so every true error is one half."""
    warnings.simplefilter("ignore")
    rng = stream("probes", "noise", positives, number)
    y = rng.permutation(np.arange(200 + positives) < positives).astype(int)
    groups = np.arange(len(y)) % 10 if grouped else False
    result = diagnose(rng.normal(size=(len(y), 50, 64)), labels=y, groups=groups)
    measures = {"least left-out": 100 * result.views.error.min()}
    for name, key in (("blend", "balanced_error"), ("best", "best_view")):
        stated = result.summary[key]
        measures[f"{name}: stated"] = 100 * stated["error"]
        measures[f"{name}: covered"] = 100 * (stated["low"] <= 0.5 <= stated["high"])
    return measures | {"some view is worse": 100 * result.views.worse.any()}


def simulated_layers(n: int, layers: int, d: int, positives: int) -> tuple[Array, Array]:
    """Each layer has some hundreds of factors of falling size, and noise."""
    rng = stream("probes", "large")
    y = rng.permutation(np.arange(n) < positives).astype(int)
    X = np.empty((n, layers, d), np.float16)
    for layer in range(layers):
        factors = rng.standard_normal((256, d), np.float32) / np.sqrt(np.arange(9, 265))[:, None]
        values = rng.standard_normal((n, 256)) @ factors + rng.standard_normal((n, d))
        X[:, layer] = values + 0.08 * np.outer(y, rng.standard_normal(d))
    return X, y


def timed(X: Array, y: Array) -> dict[str, float]:
    diagnose(X[:200, :5, :20], labels=np.arange(200) % 2)
    ours = warm_cost(lambda: diagnose(X, labels=y).summary)
    concepts = {f"concept {k}": np.roll(y, k) for k in range(5)}
    five = warm_cost(lambda: len(diagnose(X, labels=concepts, label=list(concepts))))
    measures = {"seconds": ours.seconds, "MB": ours.megabytes}
    for name, scoring in (("recipe", "balanced_accuracy"), ("with a quick score", QUICK_SCORING)):
        theirs = warm_cost(lambda scoring=scoring: recipe(X, y, scoring=scoring)[0])
        measures[f"{name} ÷ ours"] = theirs.seconds / ours.seconds
    return measures | {"five labels ÷ one": five.seconds / ours.seconds}


def main(data: Path, made: Path, part: str, draws: int) -> None:
    paths = [*sorted(data.glob("activations/*.npz")), *sorted(made.glob("*.npz"))]
    if part == "time":
        small = drawn(data / "activations/sms.npz", 20, stream("probes", "time"))
        sizes = {"sms": (small.X, small.y), "simulated": simulated_layers(2000, 32, 4096, 50)}
        table = pd.DataFrame({f"{name} {X.shape}": timed(X, y) for name, (X, y) in sizes.items()})
        print(table.T.to_markdown(floatfmt=".2f"))
        return
    measure = {"honesty": honesty, "error": error, "noise": noise}[part]
    kinds = {"rows": False, "groups": True} if part == "noise" else {p.stem: p for p in paths}
    keys = [(name, size, number) for name in kinds for size in POSITIVES for number in range(draws)]
    runs = pd.DataFrame(Parallel(-1)(delayed(measure)(kinds[name], *rest) for name, *rest in keys))
    table = runs.groupby([name for name, *_ in keys], sort=False).mean()
    if part == "error":
        for name in ("recipe", "recipe on logits"):
            table[f"ours ÷ {name}"] = table.ours / table[name]
        table.loc["geometric mean"] = np.exp(np.log(table).mean())
    else:
        by_size = runs.groupby([f"{size} positives" for _, size, _ in keys]).mean()
        table = pd.concat([table, by_size, runs.mean().to_frame("all").T])
    print(table.to_markdown(floatfmt=".2f"))


if __name__ == "__main__":
    main(
        Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]) if sys.argv[4:] else 12
    )
