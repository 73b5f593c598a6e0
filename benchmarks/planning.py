"""`plan` against real refits: python benchmarks/planning.py DATA.

For each task, real fits give the mean balanced error at several numbers of rare rows. Each such
error is then the target of `plan` on pilots of 20 rare rows, so the true count is known.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from common.seeds import stream
from honesty import true_errors
from imblogit import RebalancedClassifier
from imblogit.core.arrays import Array
from imblogit.forecasting.planning import plan
from imblogit.forecasting.rebalanced import RebalancedForecast
from imblogit.rebalanced.classifier import fit_in_detail
from kinds import Kind
from real_kinds import ifnb, pixels, public_arrays, reviews, sampled
from related_kinds import activations

COMMON = 300
PILOT = 20
GROWN = 40, 80, 160
REFITS = 12
PILOTS = 20


def tasks(data: Path) -> dict[str, Callable[[int], Kind]]:
    """Each gives the kind with so many rare rows."""

    def task(
        source: Callable, common: object, rare: object, features: int | None = None
    ) -> Callable:
        return lambda rows: sampled(source, {common: COMMON, rare: rows}, features)

    def words(name: str) -> tuple[Array, Array]:
        X, y = public_arrays(data / f"public/{name}.npz")
        return X[:, np.argsort(-np.count_nonzero(X, axis=0))[:1000]], y

    return {
        "imdb, layer 2": task(partial(activations, data, "imdb", 2), 0, 1),
        "imdb, layer 6": task(partial(activations, data, "imdb", 6), 0, 1),
        "sms, layer 1": task(partial(activations, data, "sms", 1), 0, 1),
        "sms, layer 5": task(partial(activations, data, "sms", 5), 0, 1),
        "ifnb: memory T": task(partial(ifnb, data), "CD4 Naive T", "CD4 Memory T", 3000),
        "ifnb: CD16 monocytes": task(partial(ifnb, data), "CD14 Mono", "CD16 Mono", 1000),
        "PCMAC": task(partial(words, "PCMAC"), 1, 2),
        "BASEHOCK": task(partial(words, "BASEHOCK"), 1, 2),
        "IMDb: word counts": task(lambda: reviews(data)[:2], "negative", "positive"),
        "CIFAR-10: ships": task(partial(pixels, data), None, "ship"),
    }


def truths(data: Path, name: str) -> dict[int, float]:
    def error(rows: int, run: int) -> float:
        drawn = tasks(data)[name](rows)(stream("planning", name, rows, run))
        return true_errors(RebalancedClassifier().fit(drawn.X, drawn.y), drawn).mean()

    return {rows: np.mean([error(rows, run) for run in range(REFITS)]) for rows in GROWN}


def pilot(data: Path, name: str, run: int) -> RebalancedForecast:
    drawn = tasks(data)[name](PILOT)(stream("planning", name, "pilot", run))
    classifier = RebalancedClassifier()
    return RebalancedForecast(classifier, fit_in_detail(classifier, drawn.X, drawn.y))


def judged(forecast: RebalancedForecast, rows: int, target: float) -> dict[str, object]:
    way = plan(forecast, np.array(["common", "rare"]), target)["rarest_first"]
    fewest, most = (np.inf if way[end] is None else way[end] for end in ("fewest", "most"))
    return {
        "rows": rows,
        "holds": fewest <= rows - PILOT <= most,
        "bounded": np.isfinite(most),
        "said not to help": np.isinf(fewest),
        "miss": abs(forecast.errors(np.array([COMMON, rows]))[0].mean() - target),
    }


def _task(data: Path, name: str) -> list[dict[str, object]]:
    targets = truths(data, name).items()
    pilots = (pilot(data, name, run) for run in range(PILOTS))
    return [{"task": name} | judged(each, *target) for each in pilots for target in targets]


def main(data: Path) -> None:
    by_task = Parallel(-1)(delayed(_task)(data, name) for name in tasks(data))
    table = pd.concat(map(pd.DataFrame, by_task))
    print(table.groupby("task", sort=False).mean().drop(columns="rows").round(3))
    print(table.drop(columns="task").groupby("rows").mean().round(3))
    print(table.drop(columns=["task", "rows"]).mean().round(3))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
