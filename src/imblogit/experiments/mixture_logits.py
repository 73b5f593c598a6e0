"""One large max-margin fit to the mixture."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from imblogit.experiments.rows import logit_rows, with_facts
from imblogit.simulation import Noise, labels, max_margin
from imblogit.sources.dataset import Dataset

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
    return with_facts(logit_rows(X @ slope + beta0, codes, "training"), facts)
