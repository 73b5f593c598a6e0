"""Recentring against none, on queries of every make-up: python benchmarks/shift.py DATA.

It then sweeps each fault from none to extreme, in search of a cliff.
"""

import logging
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData, concat
from joblib import Parallel, delayed

import imblogit
from common.seeds import stream
from imblogit.annotation.model import Model
from imblogit.annotation.prediction import Settings
from imblogit.readers.sheet import Layout
from studies import balanced_error, barcodes, between, thinned, within

# More points than this lost to recentring count as harm.
HARM = 0.03
# In a smaller query a single cell is over 3 points.
FEWEST_JUDGED = 34


def make_ups(query: AnnData, rng: np.random.Generator) -> Iterator[tuple[str, AnnData]]:
    labels = query.obs.label
    sizes = labels.value_counts()
    types = sizes.index[sizes >= 15]
    yield "mixed", query
    for count, name in enumerate(["one type", "two types", "three types"], 1):
        choices = list(combinations(types, count))
        for choice in rng.permutation(len(choices))[: len(types) if count == 1 else 6]:
            yield name, query[labels.isin(choices[choice])]
    for _ in range(4):
        shares = pd.Series(rng.dirichlet(np.full(len(sizes), 0.3)), sizes.index)
        chances = labels.map(shares / sizes).to_numpy()
        yield "skewed", query[rng.uniform(size=len(labels)) < chances / np.quantile(chances, 0.9)]
    for size in (5, 20, 50, 100):
        yield "tiny", query[rng.permutation(len(labels))[:size]]
    usual = np.median(np.ravel(query.X.sum(axis=1)))
    if query.X.max() > 20:
        yield "with debris", concat([query, barcodes(query, 2 * query.n_obs, int(usual / 30))])


def compared(kind: str, name: str, reference: AnnData, query: AnnData) -> pd.DataFrame:
    logging.disable(logging.WARNING)
    model = imblogit.diagnose(reference, label="label").model
    rows = []
    for make_up, cells in make_ups(query, stream("shift", kind, name)):
        known = cells.obs.label.isin(model.classes).to_numpy()
        row = {"kind": kind, "task": name, "make-up": make_up, "cells": known.sum()}
        for column, recentre in (("error", True), ("without", False)):
            predicted = model.predict(cells, recentre=recentre).predicted
            row[column] = np.mean((predicted != cells.obs.label)[known])
        rows.append(row)
    return pd.DataFrame(rows)


def faults(query: AnnData) -> Iterator[tuple[str, float, AnnData]]:
    rng = stream("shift", "faults")
    for share in (0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97):
        count = min(int(300 * share / (1 - share)), 10_000)
        for molecules in (20, 150):
            debris = barcodes(query, count, molecules)
            yield f"debris of {molecules} counts", share, concat([query[::4][:300], debris])
    for rate in (1, 0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02):
        yield "depth", rate, thinned(query, rate)
    order = rng.uniform(size=query.n_vars)
    for share in (0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5, 0.8):
        zeroed = query.X.multiply(order >= share).tocsr()
        yield "genes zeroed", share, AnnData(zeroed, query.obs, query.var)
    for size in (1, 2, 5, 15, 16, 30, 100):
        for _ in range(10):
            yield "cells", size, query[rng.permutation(query.n_obs)[:size]]


def swept(model: Model, query: AnnData) -> pd.DataFrame:
    rows = []
    for fault, strength, cells in faults(query):
        prediction = model.apply(model.source.read(cells, Layout()), Settings())
        table, (sample,) = prediction.table, prediction.samples
        real = cells.obs.label.isin(model.classes)
        rows.append(
            {
                "fault": fault,
                "strength": strength,
                "wrong": np.mean((table.predicted != cells.obs.label)[real]),
                "balanced": balanced_error(cells.obs.label[real], table.predicted[real]),
                "stated": np.nan if sample.doubts("cell") else sample.error["error"],
                "cells flagged": table.unfamiliar[real].mean(),
                "debris flagged": table.unfamiliar[cells.obs.label == "empty"].mean(),
            }
        )
    return pd.DataFrame(rows).groupby(["fault", "strength"]).mean()


def main(data: Path) -> None:
    same = within(data)
    shallow = {name: (same[name][0], thinned(same[name][1], 0.3)) for name in ("CTRL", "kidney")}
    kinds = {"between": between(data), "within": same, "thinned": shallow}
    jobs = [(kind, name, *pair) for kind, pairs in kinds.items() for name, pair in pairs.items()]
    table = pd.concat(Parallel(-1)(delayed(compared)(*job) for job in jobs), ignore_index=True)
    table["loss"] = table.error - table.without
    print(table.groupby(["kind", "make-up"]).loss.agg(["size", "mean", "max"]).round(3))
    judged = table[table.cells >= FEWEST_JUDGED]
    print(f"{np.sum(judged.loss > HARM)} of {len(judged)} queries lose over {HARM:.0%}:")
    print(judged.nlargest(5, "loss").round(3).to_string())

    logging.disable(logging.WARNING)
    for name, (reference, query) in [
        ("CTRL", same["CTRL"]),
        ("STIM", kinds["between"]["CTRL to STIM"]),
    ]:
        model = imblogit.diagnose(reference, label="label").model
        print(f"\nCTRL to {name}\n{swept(model, query).round(3).to_string()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
