"""Unseen types, and false alarms: python benchmarks/novelty.py DATA [fit].

Each type is left out of the reference in turn. With `fit`, the script fits `novelty.WEIGHTS`
instead, and shows what weights that were fitted without a tissue flag in it.
"""

import logging
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression

import imblogit
from common.seeds import stream
from imblogit.annotation.annotator import Annotator
from imblogit.annotation.conversion import converted
from imblogit.annotation.mixture.depth import depth_level
from imblogit.annotation.mixture.laws import LawsByDepth
from imblogit.annotation.mixture.novelty import Signs
from imblogit.annotation.mixture.pool import Pool
from imblogit.annotation.mixture.sample import evidence_of
from imblogit.core.matrices import dense
from imblogit.readers.sheet import Layout
from studies import between, studies, within

# An unseen type needs about a neighbourhood of cells to be seen.
FEWEST = 15
# The share of known cells that the fitted weights flag between studies.
FALSE_ALARMS = 0.04
TISSUES = {"CTRL|STIM|protocols|3'": "blood", "Tasic": "interneurons", "human": "pancreas"}


def references(reference: AnnData, query: AnnData) -> Iterator[tuple[str, AnnData]]:
    """With no type left out, and then with each in turn."""
    yield "", reference
    sizes = query.obs.label.value_counts()
    for name in sizes.index[sizes >= FEWEST].intersection(reference.obs.label):
        yield name, reference[reference.obs.label != name]


def tasks(data: Path) -> dict[tuple[str, str], tuple[AnnData, AnnData]]:
    kinds = {"between": between(data), "within": within(data)}
    return {(kind, name): pair for kind, pairs in kinds.items() for name, pair in pairs.items()}


def flagged(kind: str, name: str, reference: AnnData, query: AnnData) -> list[dict[str, object]]:
    logging.disable(logging.WARNING)
    rows = []
    for left_out, cells in references(reference, query):
        model = imblogit.diagnose(cells, label="label").model
        flags = model.predict(query).unfamiliar
        labels = query.obs.label
        known = flags[labels.isin(model.classes)].mean()
        shares = {"unseen": flags[labels == left_out].mean(), "known": known}
        rows.append({"kind": kind, "task": name} | (shares if left_out else {"no type out": known}))
    return rows


def signs(kind: str, name: str, reference: AnnData, query: AnnData) -> pd.DataFrame:
    """For whole queries, for sorted and tiny ones, and for small references."""
    rng = stream("novelty", kind, name)
    labels = query.obs.label.to_numpy()
    small = [("", reference[rng.permutation(reference.n_obs)[:size]]) for size in (50, 50, 150)]
    tables = []
    for number, (left_out, cells) in enumerate([*references(reference, query), *small]):
        model = imblogit.diagnose(cells, label="label").model
        known = np.isin(labels, model.classes)
        sorted_type = left_out or rng.choice(labels[known])
        queries = {
            "whole": rng.permutation(np.flatnonzero(known | (labels == left_out)))[:1500],
            "sorted": rng.permutation(np.flatnonzero(labels == sorted_type))[
                : rng.choice([15, 200])
            ],
            "tiny": rng.permutation(np.flatnonzero(known))[: rng.choice([5, 10, 30])],
        }
        for make_up, rows in queries.items():
            table = _signs_of(model, query[rows]).assign(unseen=labels[rows] == left_out)
            tables.append(table.assign(kind=kind, task=name, run=number, make_up=make_up))
    return pd.concat(tables)


def _signs_of(model: Annotator, query: AnnData) -> pd.DataFrame:
    sheet = model.source.read(query, Layout())
    parts = model.source, model.preprocessing, model.linear, model.record.reference
    new = converted(sheet, *parts, adapt=True)
    by_depth = LawsByDepth(model.linear, model.record, new.present, are_counts=True)
    X = new.X.load()
    pool = Pool.of(dense(X), by_depth.at(depth_level(X, by_depth)))
    return pd.DataFrame(evidence_of(pool, by_depth).signs()._asdict())


def fitted(table: pd.DataFrame) -> np.ndarray:
    """Logistic regression, with the constant then set for `FALSE_ALARMS`."""
    names = list(Signs._fields[:-1])
    regression = LogisticRegression(C=np.inf)
    slopes = regression.fit(table[names], table.unseen, table.weight).coef_[0]
    known = table.query("kind == 'between' and make_up == 'whole' and not unseen")
    scores = known[names] @ slopes
    cut = np.quantile(scores, 1 - FALSE_ALARMS, weights=known.weight, method="inverted_cdf")
    return np.append(slopes, -cut)


def fit(data: Path) -> None:
    jobs = (delayed(signs)(*key, *pair) for key, pair in tasks(data).items())
    table = pd.concat(Parallel(-1)(jobs), ignore_index=True)
    # Each task has one say, which whole queries dominate, and a fifth of it is for unseen cells.
    keys = ["kind", "task", "make_up", "unseen"]
    cells = table.groupby([*keys, "run"]).run.transform("size")
    runs = table.groupby(keys).run.transform("nunique")
    table["weight"] = np.where(table.make_up == "whole", 1, 0.15) / cells / runs
    table["weight"] *= np.where(table.unseen, 0.2, 0.8) * 1000
    tissue = table.task.replace({f".*({key}).*": name for key, name in TISSUES.items()}, regex=True)
    tissue = tissue.str.removesuffix(", a new mouse")

    for name in tissue.unique():
        own = tissue == name
        table.loc[own, "flagged"] = table.loc[own, list(Signs._fields)] @ fitted(table[~own]) > 0
    by_run = table.query("make_up == 'whole'").groupby([*keys, "run"]).flagged.mean()
    print("With weights that were fitted to the other tissues, by the signs alone:")
    print(by_run.groupby(keys).mean().groupby(["kind", "unseen"]).mean())
    print(Signs(*fitted(table).round(1).tolist()))


def few_rows(data: Path, name: str, rows: int, run: int) -> dict[str, object]:
    """The share flagged among more rows of the same kind as a small training set."""
    logging.disable(logging.WARNING)
    rng = stream("novelty", "few rows", name, rows, run)
    groups = None
    if name.startswith("mixture"):
        y = np.arange(rows + 500) % 4 == 0
        X = rng.normal(size=(len(y), 300)) + y[:, None] * 2 / np.sqrt(300)
        donors = rng.integers(6, size=len(y)) + 6 * (np.arange(len(y)) >= rows)
        if name.endswith("groups"):
            X += 0.3 * rng.normal(size=(12, 300))[donors]
            groups = "donor"
        cells = AnnData(
            X, pd.DataFrame({"label": y.astype(str), "donor": donors}).rename(index=str)
        )
    else:
        cells = studies(data)[name.removesuffix(" with groups")]
        cells = cells[rng.permutation(cells.n_obs)[: rows + 500]]
        groups = "donor" if name.endswith("groups") else None
    model = imblogit.diagnose(cells[:rows], label="label", groups=groups).model
    query = cells[rows:][cells.obs.label[rows:].isin(model.classes)]
    return {"data": name, "rows": rows, "flagged": model.predict(query).unfamiliar.mean()}


def main(data: Path) -> None:
    jobs = (delayed(flagged)(*key, *pair) for key, pair in tasks(data).items())
    table = pd.DataFrame(chain(*Parallel(-1)(jobs))).groupby(["kind", "task"], sort=False).mean()
    print(table.round(3), table.groupby("kind").mean().round(3), sep="\n")

    names = [
        "CTRL",
        "CTRL with groups",
        "kidney",
        "MERFISH",
        "STARmap with groups",
        "endocrinogenesis",
    ]
    names += ["mixture", "mixture with groups"]
    keys = [(name, rows, run) for name in names for rows in (50, 100, 400) for run in range(12)]
    draws = pd.DataFrame(Parallel(-1)(delayed(few_rows)(data, *key) for key in keys))
    print(draws.groupby(["data", "rows"]).flagged.agg(["mean", "max"]).unstack().round(3))
    over = np.sum(draws.flagged > 0.15)
    print(f"{draws.flagged.mean():.1%} are flagged, and over 15% in {over} of {len(draws)} draws.")


if __name__ == "__main__":
    (fit if sys.argv[2:] == ["fit"] else main)(Path(sys.argv[1]))
