"""Max-margin and logistic regression, on the mixture and on real features."""

from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression

from common import steps
from common.dataset import Dataset, Split
from common.simulation import Noise, labels, logistic, max_margin
from common.tables import logit_rows, stacked
from imblogit import MaxMarginClassifier
from imblogit.core.arrays import Array
from imblogit.core.errors import NotSeparableError
from imblogit.estimators.forecasting.margins import PilotTheory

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
    """Logistic regression on the first split, and max-margin on each that is separable."""
    X, y = data.X.astype(float), 2.0 * data.codes - 1
    drawn = data.cut(pi) if pi else data
    parts, separable = [], []
    for number, split in enumerate(data.splits(rng, splits, drawn.counts())):
        training = X[split["training"]], y[split["training"]]
        if number == 0:
            slope, intercept = logistic(*training, l2)
            parts.append(_rows(X @ slope + intercept, y, split, 0, panel="logistic regression"))
        with suppress(NotSeparableError):
            slope, intercept, kappa = max_margin(*training)
            logits = X @ slope + intercept
            parts.append(_rows(logits, y, split, number, panel="max-margin", kappa=kappa))
            separable.append(number)
        if not separable:
            break
    forecasts = _forecasts(*data.test(), np.array(drawn.counts()), l2)
    return stacked(*parts, **drawn.facts(), separable=bool(separable), forecasts=forecasts)


def _forecasts(X: Array, codes: Array, counts: Array, l2: float) -> dict[str, dict]:
    """The limit for these counts on the geometry of the pilot X, wherever that can tell."""
    pilot, found = PilotTheory(X, codes), {}
    models = {
        "logistic regression": LogisticRegression(C=1 / l2 / counts.sum()),
        "max-margin": MaxMarginClassifier(),
    }
    for method, model in models.items():
        if limit := pilot.limit(model, counts, first=1):
            found[method] = {name: np.asarray(v).tolist() for name, v in vars(limit).items()}
    return found


def _rows(logits: Array, y: Array, split: Split, number: int, **labels: object) -> pd.DataFrame:
    return pd.concat(
        logit_rows(logits[rows], y[rows], kind, row=rows, split=number, **labels)
        for kind, rows in split.items()
    )


ifnb_logits = pbmc_logits = cifar_logits = imdb_logits = real_logits


if __name__ == "__main__":
    steps.fit(globals())
