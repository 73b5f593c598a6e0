"""Intervals against new rows: python benchmarks/honesty.py DATA [RUNS [OBJECTIVE]]."""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import metrics
from sklearn.base import clone

from common.seeds import stream
from imblogit import RebalancedClassifier
from imblogit.core.arrays import Array
from kinds import CLEAN, LARGE, UGLY, Draw, Kind
from real_kinds import for_honesty

# A true error this far above its interval would mislead badly.
FAR = 0.15
RATES = {"recall": 0.8, "false_positive_rate": 0.1}
# Their columns say how often the rarest class's interval covers the truth.
SCORES = ["precision", "f1", "auc", "average_precision"]


def true_errors(model: RebalancedClassifier, data: Draw) -> Array:
    wrong = model.predict(data.X_test) != data.y_test
    return np.bincount(data.y_test, wrong) / np.bincount(data.y_test)


def true_scores(model: RebalancedClassifier, data: Draw) -> pd.DataFrame:
    """By scikit-learn, with the test rows weighted to the training shares."""
    y, weights = data.y_test, (model.prevalence_ / np.bincount(data.y_test))[data.y_test]
    precision, _, f1, _ = metrics.precision_recall_fscore_support(
        y, model.predict(data.X_test), sample_weight=weights, zero_division=np.nan
    )
    found = pd.DataFrame({"precision": precision, "f1": f1})
    if len(found) == 2:
        scores = model.decision_function(data.X_test)
        found["auc"] = metrics.roc_auc_score(y, scores)
        found["average_precision"] = [
            metrics.average_precision_score(y == k, (2 * k - 1) * scores, sample_weight=weights)
            for k in (0, 1)
        ]
    return found


def measure(
    name: str, kind: Kind, run: int, rates: bool = False, objective: str = "balanced"
) -> pd.DataFrame:
    """A row for each class of one fit. With `rates`, also what each requested rate gave."""
    data = kind(stream("honesty", name, run))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = RebalancedClassifier(objective=objective).fit(data.X, data.y, data.groups)
    found = model.class_errors_.reset_index().assign(
        kind=name, run=run, truth=true_errors(model, data), warned=len(caught)
    )
    for score, truth in true_scores(model, data).items():
        ends = (model.class_scores_[f"{score}_{end}"].to_numpy() for end in ("low", "high"))
        found[score] = truth.between(*ends).where(truth.notna()).astype(float)
    if data.clean:
        found["clean"] = true_errors(clone(model).fit(*data.clean), data)
    if rates and len(found) == 2:
        for (rate, value), code in zip(RATES.items(), (1, 0), strict=True):
            asked = RebalancedClassifier(**{rate: value}).fit(data.X, data.y, data.groups)
            error = true_errors(asked, data)[code]
            found[rate] = 1 - error if rate == "recall" else error
    return found


def summary(classes: pd.DataFrame) -> pd.DataFrame:
    """By kind. The `rarest` class is the last."""
    classes = classes.assign(
        covered=classes.truth.between(classes.low, classes.high),
        far=classes.truth > classes.high + FAR,
        width=classes.high - classes.low,
    )
    kinds = classes.groupby("kind", sort=False)
    rarest = classes.groupby(["kind", "run"], sort=False).last().groupby("kind", sort=False)
    table = (
        kinds[["error", "truth", "covered"]]
        .mean()
        .assign(
            rarest_covered=rarest.covered.mean(),
            width=kinds.width.mean(),
            far=classes.groupby(["kind", "run"]).far.any().groupby("kind").sum(),
            warned=rarest.warned.sum(),
        )
    )
    scores = rarest[[score for score in SCORES if score in classes]].mean()
    return table.join([scores, kinds[[c for c in ("clean", *RATES) if c in classes]].mean()])


def everything(data: Path) -> dict[str, Kind]:
    return CLEAN | UGLY | for_honesty(data) | LARGE


def _kind(data: Path, name: str, runs: int, objective: str) -> pd.DataFrame:
    kind = everything(data)[name]
    return pd.concat(measure(name, kind, run, run % 3 == 0, objective) for run in range(runs))


def main(data: Path, runs: int = 60, objective: str = "balanced") -> None:
    classes = pd.concat(
        Parallel(-1)(delayed(_kind)(data, name, runs, objective) for name in everything(data))
    )
    table = summary(classes)
    print(table.to_markdown(floatfmt=".3f").replace("nan", "   "))
    print(
        f"\n{runs * len(table):,} fits of {len(table)} kinds. Coverage is "
        f"{table.covered.mean():.1%} overall and at least {table.covered.min():.1%} in each. In "
        f"{table.far.sum()} fits a true error is more than {FAR:.0%} above its interval."
    )
    print(table[SCORES].agg(["mean", "min"]).round(3))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:3]), *sys.argv[3:])
