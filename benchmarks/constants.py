"""Fit the classifier's constants: python benchmarks/constants.py DATA [SPLITS].

It uses the development tasks and simulated mixtures, and never the public sets.
"""

import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse

from common.seeds import stream
from honesty import FAR, true_errors
from imblogit import RebalancedClassifier
from imblogit.core.arrays import Array
from imblogit.estimators.intervals import TUNING_VARIANCE, left_out_errors
from imblogit.estimators.linear import margins_of, per_class
from imblogit.estimators.robust import Units
from imblogit.rebalanced.candidates.families import candidates
from imblogit.rebalanced.ensemble import ensemble
from imblogit.rebalanced.hyperparameters import HYPERPARAMETERS, Hyperparameters
from imblogit.rebalanced.thresholds import balanced_threshold
from kinds import CLEAN, Kind
from peers import balanced_error
from real_kinds import for_fitting
from tasks import tasks

# A step that gains less than this share of the error is noise.
LEAST_GAIN = 0.005
VARIANCES = np.arange(0, 2.1, 0.25)


def development(data: Path) -> dict[str, Kind]:
    return tasks(data / "ifnb-subset.h5ad") | for_fitting(data)


def scored(data: Path, name: str, split: int) -> dict[str, Array]:
    """What the ensemble needs, and each candidate's logits on the test rows."""
    drawn = development(data)[name](stream("constants", name, split))
    X = drawn.X if sparse.issparse(drawn.X) else drawn.X.astype(float)
    found = candidates((units := Units.of(X)).apply(X), units, drawn.y)
    slopes, intercepts = (np.diff(a[0], axis=1)[:, 0] for a in (found.slopes, found.intercepts))
    test = (drawn.X_test @ slopes.T + intercepts).astype(np.float32)
    return vars(found) | {"slopes": None, "y": drawn.y, "test": test, "y_test": drawn.y_test}


def loss(fits: dict[str, list[dict[str, Array]]], hyperparameters: Hyperparameters) -> float:
    """The mean over tasks of log(balanced error + 0.005)."""

    def error(fit: dict[str, Array]) -> float:
        best = ensemble(
            fit["left_out"], fit["y"], fit["families"], fit["penalties"], None, hyperparameters
        )
        logits = fit["test"] @ best.factors + np.diff(best.factors @ best.midpoints)
        cut = balanced_threshold(best.left_out, fit["y"], hyperparameters)
        return balanced_error(fit["y_test"], logits > cut)

    return np.mean([np.log(np.mean(list(map(error, task))) + 0.005) for task in fits.values()])


def fit_hyperparameters(data: Path, splits: int) -> Hyperparameters:
    """Halve or double one constant at a time, from the present ones, while that gains."""
    fits = {
        name: Parallel(-1)(delayed(scored)(data, name, split) for split in range(splits))
        for name in development(data)
    }
    hyperparameters, least = HYPERPARAMETERS, loss(fits, HYPERPARAMETERS)
    while True:
        steps = {
            (name, factor): replace(hyperparameters, **{name: value * factor})
            for name, value in asdict(hyperparameters).items()
            for factor in (0.5, 2)
        }
        losses = pd.Series({key: loss(fits, step) for key, step in steps.items()})
        print(
            f"\n{hyperparameters}\nChange of the error:\n{(losses - least).unstack().round(4)}",
            flush=True,
        )
        if losses.min() > least - LEAST_GAIN:
            return hyperparameters
        hyperparameters, least = steps[losses.idxmin()], losses.min()


def covering(name: str, run: int) -> pd.DataFrame:
    """For each of `VARIANCES`: the share of one fit's classes covered, and whether any is far."""
    drawn = CLEAN[name](stream("constants", name, run))
    model = RebalancedClassifier().fit(drawn.X, drawn.y)
    decisions = (model.loo_decision_, model.decision_function(drawn.X))
    both = [margins_of(per_class(decision), drawn.y) for decision in decisions]
    truth, found = true_errors(model, drawn), []
    for variance in VARIANCES:
        errors = left_out_errors(drawn.y, *both, None, variance)
        covered = np.mean((errors.low <= truth) & (truth <= errors.high))
        found.append([name, variance, covered, np.any(truth > errors.high + FAR)])
    return pd.DataFrame(found, columns=["kind", "variance", "covered", "far"])


def fit_tuning_variance(runs: int) -> float:
    """The least at which each mixture is covered 95% of the time, but for two standard errors,
    and at most one fit in 500 has a true error far above its interval."""
    jobs = (delayed(covering)(name, run) for name in CLEAN for run in range(runs))
    fits = pd.concat(Parallel(-1)(jobs))
    table, far = (
        fits.pivot_table("covered", "variance", "kind"),
        fits.groupby("variance").far.mean(),
    )
    print(f"\nCoverage:\n{table.assign(far=far).T.round(4).to_string()}")
    enough = table.min(axis=1) >= 0.95 - 2 * np.sqrt(0.95 * 0.05 / runs)
    return table.index[enough & (far <= 1 / 500)].min()


if __name__ == "__main__":
    splits = int(sys.argv[2]) if sys.argv[2:] else 16
    print(f"\nFitted: {fit_hyperparameters(Path(sys.argv[1]), splits)}")
    print(f"\nFitted: TUNING_VARIANCE = {fit_tuning_variance(30 * splits)}, now {TUNING_VARIANCE}")
