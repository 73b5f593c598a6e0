"""How honest class_errors_ is: python benchmarks/intervals.py IFNB [RUNS]."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from imblogit import RebalancedClassifier, metrics
from imblogit.arrays import Array
from imblogit.diagnosis.preprocessing import Preprocessing
from imblogit.readers.labelled import read_labelled
from imblogit.seeds import stream
from imblogit.sources.cells import stimulated_cells
from tasks import Task, halves, mixture, tasks

COLUMNS = ["estimate", "truth", "mean difference", "majority covered", "minority covered"]
COLUMNS += ["majority, allowing", "minority, allowing", "minority width"]
DONOR_PAIRS = [
    ("CD4 Naive T", "CD4 Memory T"),
    ("CD4 Memory T", "CD8 T"),
    ("CD14 Mono", "CD16 Mono"),
]


def scored(
    errors: pd.DataFrame, truth: Array, test: pd.DataFrame | None = None
) -> dict[str, float]:
    """A test set's error is itself uncertain, so `allowing` adds its own interval in quadrature."""
    low, error, high = errors.low, errors.error, errors.high
    covered = (low <= truth) & (truth <= high)
    found = {"estimate": error.mean(), "truth": truth.mean(), "minority width": (high - low)[1]}
    found |= {"majority covered": covered[0], "minority covered": covered[1]}
    if test is not None:
        below, above = (
            np.hypot(error - low, test.high - truth),
            np.hypot(high - error, truth - test.low),
        )
        allowing = (error - below <= truth) & (truth <= error + above)
        found |= {"majority, allowing": allowing[0], "minority, allowing": allowing[1]}
    return found


def by_row(name: str, task: Task, run: int) -> dict[str, float]:
    split = task(stream("intervals", name, run))
    (X, y), (X_test, y_test) = split.data.train(), split.data.test()
    model = RebalancedClassifier().fit(X, y)
    if split.exact is None:
        test = metrics.class_errors(y_test, model.predict(X_test) != y_test)
        return scored(model.class_errors_, test.error.to_numpy(), test)
    found = scored(model.class_errors_, split.exact(model.coef_[0], model.intercept_[0]))
    # The ideal threshold is midway between the true means, which is the origin.
    return found | {"mean difference": split.exact(X[y == 1].mean(0) - X[y == 0].mean(0), 0).mean()}


def by_donor(X: Array, y: Array, donors: Array, run: int) -> dict[str, float]:
    out = np.isin(donors, stream("donors", run).permutation(np.unique(donors))[:3])
    model = RebalancedClassifier().fit(X[~out], y[~out], donors[~out])
    test = metrics.class_errors(y[out], model.predict(X[out]) != y[out], groups=donors[out])
    return scored(model.class_errors_, test.error.to_numpy(), test)


def main(ifnb: Path, runs: int) -> None:
    groups = tasks(ifnb)
    everything = groups["tuned on"] | groups["not tuned on"]
    everything |= {f"10 rare rows, mu = {mu}": mixture(100, 100, 0.1, mu) for mu in (0, 1, 2)}
    cells, types, _ = stimulated_cells(ifnb, 2000)
    cells = cells[types == "CD4 Naive T"]
    everything["ifnb, shuffled labels"] = lambda rng: halves(
        cells, rng.permutation(len(cells)) % 2, 0, 1, 0.05
    )(rng)
    jobs = {
        name: [delayed(by_row)(name, task, run) for run in range(runs)]
        for name, task in everything.items()
    }
    rows = read_labelled(ifnb, label="seurat_annotations", groups="donor")
    X = Preprocessing.choose(rows.sheet, None, 500).apply(rows.sheet)
    for pair in DONOR_PAIRS:
        mine = np.isin(rows.labels, pair)
        arguments = X[mine], (rows.labels[mine] == pair[1]).astype(int), rows.groups[mine]
        jobs[f"3 held-out donors: {pair[1]} in {pair[0]}"] = [
            delayed(by_donor)(*arguments, run) for run in range(runs // 4)
        ]
    table = pd.DataFrame(
        {name: pd.DataFrame(Parallel(-1)(calls)).mean() for name, calls in jobs.items()}
    )
    print(table.T[COLUMNS].to_markdown(floatfmt=".4f").replace("nan", "   "))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 400)
