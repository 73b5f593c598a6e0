"""A probe on every layer, from a few positive rows; and its errors on all the other rows."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator

import imblogit
from common.dataset import Dataset
from common.tables import stacked
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def probe_layers(rng: Generator, data: Dataset, *, rows: list[int], **_: object) -> pd.DataFrame:
    split = data.halved(rng).capped(rows)
    X, y = split.X[split.training], split.codes[split.training]
    X_test, y_test = split.X[~split.training], split.codes[~split.training]
    result = imblogit.diagnose(X, labels=y, groups=False, test=X_test, test_labels=y_test)
    views = result.views
    assert views is not None
    best = int(result.summary["best_view"]["view"])
    errors = {
        "layer": views.index,
        "training": views.training_error,
        "left-out": views.error,
        "test": views.test_error,
        "is_best": views.index == best,
        "corrected": np.full(len(views), result.summary["best_view"]["error"]),
        "blend stated": result.summary["balanced_error"]["error"],
        "blend test": result.summary["balanced_error"]["test"],
    }
    facts = split.facts() | {"layers": X.shape[1], "d": X.shape[2]}
    return stacked(pd.DataFrame(errors).dropna(), data=facts)


FITS: run.Functions = {"probe_layers": probe_layers}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
