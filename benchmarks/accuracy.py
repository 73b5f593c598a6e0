"""RebalancedClassifier against the usual remedies: python benchmarks/accuracy.py DATA [SPLITS]."""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from common.seeds import stream
from imblogit import RebalancedClassifier
from kinds import Kind
from peers import balanced_error, predictions
from real_kinds import public
from tasks import tasks


def groups(data: Path) -> dict[str, dict[str, Kind]]:
    return {"Public sets": public(data), "Development tasks": tasks(data / "ifnb-subset.h5ad")}


def measure(data: Path, group: str, name: str, split: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    drawn = groups(data)[group][name](stream("accuracy", name, split))
    X, y, X_test, y_test = drawn.X, drawn.y, drawn.X_test, drawn.y_test
    ours, theirs = RebalancedClassifier().fit(X, y), dict(predictions(X, y, X_test))
    # Test rows are weighted to the training prevalence, which both sets of probabilities assume.
    weights = (np.bincount(y) / np.bincount(y_test))[y_test]
    confidences = {"ours": ours.predict_proba(X_test)[:, 1], "peer": theirs.pop("calibrated")}
    return {
        method: balanced_error(y_test, predicted)
        for method, predicted in ({"ours": ours.predict(X_test)} | theirs).items()
    } | {
        f"Brier {k}": np.average((p - y_test) ** 2, weights=weights) for k, p in confidences.items()
    }


def ratios(means: pd.DataFrame) -> pd.DataFrame:
    """Half a point is added to each error, so that an easy task does not decide a mean ratio."""
    errors = means.drop(columns=["Brier ours", "Brier peer"]) + 0.005
    peers = errors.drop(columns="ours")
    table = peers.assign(**{"best of these": peers.min(axis=1)}).rdiv(errors.ours, axis=0)
    table["Brier"] = means["Brier ours"] / means["Brier peer"]
    table.loc["geometric mean"] = np.exp(np.log(table).mean())
    table.insert(0, "balanced error", means.ours)
    return table


def main(data: Path, splits: int) -> None:
    for group, kinds in groups(data).items():
        # The public sets have as few as three rare test rows, and so need more splits.
        count = splits * (3 if group == "Public sets" else 1)
        keys = [(name, split) for name in kinds for split in range(count)]
        runs = pd.DataFrame(Parallel(-1)(delayed(measure)(data, group, *key) for key in keys))
        means = runs.groupby([name for name, _ in keys], sort=False).mean()
        print(
            f"\n{group}, {count} splits\n\n{ratios(means).to_markdown(floatfmt='.3f')}", flush=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 16)
