"""Max-margin and logistic regression, on the mixture and on real features."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression

from common.dataset import Dataset, Split
from common.simulation import Noise, labels, logistic, max_margin
from common.tables import logit_rows, stacked
from imblogit import MaxMarginClassifier
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, NotSeparableError
from imblogit.forecasting.margins import PilotTheory
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_PILOT_RUNS = 60
_PILOT_FEATURES = 200


def gmm_logits(rng: Generator, data: Dataset, *, mu: float) -> pd.DataFrame:
    X, codes = data.train()
    slope, beta0, kappa = max_margin(X, 2.0 * codes - 1)
    # One fit cannot show its own Monte Carlo error; small ones can, and it shrinks as 1 / √n.
    shrink = min(1, _PILOT_FEATURES / X.shape[1])
    n, d = (round(shrink * size) for size in X.shape)
    y = labels(n, codes.mean())
    pilot = pd.DataFrame(Noise(rng, n, d).max_margin(y, mu) for _ in range(_PILOT_RUNS))
    fit = {"rho": slope[0], "beta0": beta0, "kappa": kappa}
    errors = {name: pilot[name].std() * np.sqrt(shrink) for name in fit}
    facts = data.facts() | {"fit": fit, "fit_se": errors, "pilot_runs": _PILOT_RUNS}
    return stacked(logit_rows(X @ slope + beta0, codes, "training"), **facts)


def real_logits(
    rng: Generator, data: Dataset, *, l2: float, splits: int, pi: float | None = None
) -> pd.DataFrame:
    """Max-margin on each split that is separable, and logistic regression on the first.

    If the first is not separable, logistic regression is fitted to them all.
    """
    X, y = data.X.astype(float), 2.0 * data.codes - 1
    drawn = data.cut(pi) if pi else data
    parts = []
    separable = True
    for number, split in enumerate(data.splits(rng, splits, drawn.counts())):
        training = X[split["training"]], y[split["training"]]
        try:
            margin = max_margin(*training) if separable else None
        except NotSeparableError:
            margin = None
            separable = number > 0
        if number == 0 or not separable:
            slope, intercept = logistic(*training, l2)
            logits = X @ slope + intercept
            parts.append(_rows(logits, data, split, split=number, panel="logistic regression"))
        if margin:
            slope, intercept, kappa = margin
            logits = X @ slope + intercept
            parts.append(_rows(logits, data, split, split=number, panel="max-margin", kappa=kappa))
    forecasts = _forecasts(*data.test(), np.array(drawn.counts()), l2)
    return stacked(*parts, **drawn.facts(), separable=separable, forecasts=forecasts)


def _forecasts(X: Array, codes: Array, counts: Array, l2: float) -> dict[str, dict]:
    """The limit for these counts on the geometry of the pilot X, wherever that can tell."""
    try:
        pilot = PilotTheory(X, codes)
    except InputError:
        return {}
    found = {}
    models = {
        "logistic regression": LogisticRegression(C=1 / l2 / counts.sum()),
        "max-margin": MaxMarginClassifier(),
    }
    for method, model in models.items():
        if limit := pilot.limit(model, counts, first=1):
            found[method] = {name: np.asarray(v).tolist() for name, v in vars(limit).items()}
    return found


def _rows(logits: Array, data: Dataset, sides: Split, **labels: object) -> pd.DataFrame:
    return pd.concat(
        logit_rows(logits[rows], data.codes[rows], kind, **data.identify(rows), **labels)
        for kind, rows in sides.items()
    )


FITS: run.Functions = {
    "gmm_logits": gmm_logits,
    "ifnb_logits": real_logits,
    "pbmc_logits": real_logits,
    "cifar_logits": real_logits,
    "imdb_logits": real_logits,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
