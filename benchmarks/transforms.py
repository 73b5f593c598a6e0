"""What the default transforms gain: python benchmarks/transforms.py DATA tables|panels [DRAWS]."""

import logging
import sys
import warnings
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator

from common.seeds import stream
from imblogit import diagnose, metrics
from imblogit.core.arrays import Array
from imblogit.core.matrices import dense
from peers import balanced_error
from real_kinds import public

PANELS = "merfish_poa", "starmap_mpfc"
SCALES = {"default": {}, "total of 10,000": {"normalise": True}, "as given": {"normalise": False}}


def table(data: Path, name: str, split: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    logging.disable()
    drawn = public(data)[name](stream("transforms", name, split))
    measures = {}
    for label, transforms in (("with", True), ("without", False)):
        result = diagnose(drawn.X, labels=drawn.y, transforms=transforms)
        predicted = result.model.predict(drawn.X_test).predicted.to_numpy()
        true = balanced_error(drawn.y_test, predicted)
        stated = result.summary["balanced_error"]
        measures[label] = 100 * true
        measures[f"stated − true, {label}"] = 100 * (stated["error"] - true)
        # A test set has as few as three rare rows, so its own doubt is added in quadrature.
        tested = metrics.balanced_error(
            metrics.class_errors(drawn.y_test, predicted != drawn.y_test)
        )
        near, far = ("high", "low") if true > stated["error"] else ("low", "high")
        reach = np.hypot(stated[near] - stated["error"], tested[far] - true)
        measures[f"covered, {label}"] = 100 * (abs(true - stated["error"]) <= reach)
    return measures


def at_other_depths(X: Array, rng: Generator) -> dict[str, Array]:
    depths = {f"times {factor:g}": factor * X for factor in (0.1, 0.5, 0.8, 1.25, 2, 10)}
    for spread in (0.1, 0.25, 0.5):
        depths[f"by cell, ±{spread:g}"] = X * rng.lognormal(0, spread, (len(X), 1))
    depths["one total"] = 1e4 * X / np.maximum(X.sum(axis=1, keepdims=True), 1)
    return {"as it is": X} | depths


def panel(data: Path, name: str, split: int) -> pd.DataFrame:
    """Half of the cells, at random, for training; and the others at several depths."""
    warnings.simplefilter("ignore")
    logging.disable()
    cells = anndata.read_h5ad(data / f"cells/{name}.h5ad")
    sizes = cells.obs.cell_type.value_counts().drop("Ambiguous", errors="ignore")
    cells = cells[cells.obs.cell_type.isin(sizes.index[sizes >= 20])]
    rng = stream("transforms", name, split)
    is_new = rng.permutation(len(cells)) % 2 == 0
    new = cells[is_new].copy()
    queries = at_other_depths(dense(new.X), rng)
    errors = {}
    for scale, options in SCALES.items():
        result = diagnose(cells[~is_new].copy(), label="cell_type", groups=False, **options)
        errors[scale] = {"stated": result.summary["balanced_error"]["error"]}
        for depth, X in (
            queries.items() if scale != "as given" else [("as it is", queries["as it is"])]
        ):
            new.X = X
            wrong = result.model.predict(new).predicted != new.obs.cell_type.astype(str)
            errors[scale][depth] = wrong.groupby(new.obs.cell_type, observed=True).mean().mean()
    return 100 * pd.DataFrame(errors)


def main(data: Path, part: str, draws: int) -> None:
    if part == "panels":
        for name in PANELS:
            runs = Parallel(-1)(delayed(panel)(data, name, split) for split in range(draws))
            print(f"\n{name}\n\n{(sum(runs) / draws).to_markdown(floatfmt='.1f')}")
        return
    keys = [(name, split) for name in public(data) for split in range(draws)]
    runs = pd.DataFrame(Parallel(-1)(delayed(table)(data, *key) for key in keys))
    means = runs.groupby([name for name, _ in keys], sort=False).mean()
    # Half a point is added to each error, so that an easy task does not decide the mean ratio.
    ratios = (means["with"] + 0.5) / (means.without + 0.5)
    means.loc["all"] = means.mean()
    means["ratio"] = ratios
    means.loc["all", "ratio"] = np.exp(np.log(ratios).mean())
    print(means.to_markdown(floatfmt=".2f"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 24)
