"""RebalancedClassifier against the usual remedies: python benchmarks/accuracy.py IFNB [SPLITS]."""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from joblib import Parallel, delayed
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV

from imblogit import RebalancedClassifier
from imblogit.seeds import stream
from tasks import Task, tasks

USUAL = ["weights", "SMOTE", "undersampling", "LogisticRegressionCV", "tuned threshold"]
SLOW = ["shrinkage LDA", "grid and threshold"]


def classifiers() -> dict[str, Any]:
    plain = LogisticRegression(max_iter=1000)
    search = GridSearchCV(plain, {"C": np.logspace(-4, 4, 10)}, scoring="roc_auc")
    return {
        "ours": RebalancedClassifier(),
        "weights": LogisticRegression(class_weight="balanced", max_iter=1000),
        "SMOTE": make_pipeline(SMOTE(random_state=0), plain),
        "undersampling": make_pipeline(RandomUnderSampler(random_state=0), plain),
        "LogisticRegressionCV": LogisticRegressionCV(max_iter=1000),
        "tuned threshold": TunedThresholdClassifierCV(plain),
        "shrinkage LDA": LinearDiscriminantAnalysis("lsqr", "auto", priors=[0.5, 0.5]),
        "grid and threshold": search,
        "calibrated": CalibratedClassifierCV(plain),
    }


def measure(name: str, task: Task, split: int) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    data = task(stream("accuracy", name, split)).data
    (X, y), (X_test, y_test) = data.train(), data.test()
    # Test rows are weighted to the training prevalence, which both sets of probabilities assume.
    weights = (np.bincount(y) / np.bincount(y_test))[y_test]
    found: dict[str, Any] = {"task": name}
    for method, model in classifiers().items():
        # These two take most of the time, so they meet only every third split.
        if method in SLOW and split % 3:
            continue
        model.fit(X, y)
        if method == "grid and threshold":
            model = TunedThresholdClassifierCV(model.best_estimator_).fit(X, y)
        found[method] = np.mean(
            np.bincount(y_test, model.predict(X_test) != y_test) / np.bincount(y_test)
        )
        if method in ("ours", "calibrated"):
            found[f"Brier {method}"] = np.average(
                (model.predict_proba(X_test)[:, 1] - y_test) ** 2, weights=weights
            )
    return found


def main(ifnb: Path, splits: int) -> None:
    for title, group in tasks(ifnb).items():
        jobs = (
            delayed(measure)(name, task, split)
            for name, task in group.items()
            for split in range(splits)
        )
        runs = pd.DataFrame(Parallel(-1)(jobs))
        means, paired = (r.groupby("task", sort=False).mean() for r in (runs, runs.dropna()))
        table = pd.DataFrame({"÷ best usual": means.ours / means[USUAL].min(axis=1)})
        table = table.assign(**{f"÷ {name}": paired.ours / paired[name] for name in SLOW})
        table["Brier ÷ calibrated"] = means["Brier ours"] / means["Brier calibrated"]
        table.loc["geometric mean"] = np.exp(np.log(table).mean())
        table.insert(0, "balanced error", means.ours)
        print(
            f"\nTasks {title}, {splits} splits\n\n{table.to_markdown(floatfmt='.3f')}", flush=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 30)
