"""Class shares beside counting and QuaPy: python benchmarks/shares.py DATA PYTHON.

PYTHON is that of an environment with `pip install quapy abstention`. A sample is 1,000 of the
query's cells, drawn at shares that are uniform at random or near the natural ones.
"""

import logging
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from anndata import AnnData
from joblib import Parallel, delayed
from scipy.stats import gmean, ttest_ind

import imblogit
from common.seeds import stream
from imblogit.annotation.annotator import Annotator
from imblogit.annotation.prediction import Settings
from imblogit.core.matrices import dense
from imblogit.readers.sheet import Layout
from studies import between, halves, studies, within

CELLS = 1000
SAMPLES = 10
# A type needs this many cells in the query, or a sample would be copies of a few.
FEWEST = 15


def drawn(labels: pd.Series, shares: pd.Series, rng: np.random.Generator) -> np.ndarray:
    chances = labels.map(shares / labels.value_counts()).fillna(0).to_numpy(float)
    return rng.choice(len(labels), CELLS, p=chances / chances.sum())


def estimated(model: Annotator, query: AnnData, samples: list[np.ndarray]) -> pd.DataFrame:
    """A line for each sample and class, with the true share and that of the calls."""
    cells = query[np.concatenate(samples)]
    names = np.repeat(np.arange(len(samples)), CELLS)
    result = imblogit.predict(model, cells, sample=names)
    table = result.shares.set_index(["sample", "class"]).drop(index="unfamiliar", level="class")
    for column, labels in (("truth", cells.obs.label), ("counted", result.predictions.predicted)):
        table[column] = pd.DataFrame({"s": names, "c": labels.to_numpy()}).value_counts() / CELLS
    familiar = result.predictions.predicted.mask(result.predictions.unfamiliar).to_numpy()
    table["familiar"] = pd.DataFrame({"s": names, "c": familiar}).value_counts() / CELLS
    return table.fillna(0).assign(said=result.notes[0].startswith("The stated errors do not"))


def by_quapy(
    model: Annotator, reference: AnnData, query: AnnData, samples: list[np.ndarray], python: str
) -> dict[str, np.ndarray]:
    """On the same normalised genes."""

    def values(cells: AnnData) -> np.ndarray:
        sheet = model.source.read(cells, Layout())
        return dense(model.apply(sheet, Settings(recentre=False)).X.load())

    y = pd.Index(model.classes).get_indexer(reference.obs.label)
    with TemporaryDirectory() as folder:
        arrays = {"X": values(reference), "y": y, "query": values(query), "samples": samples}
        np.savez(Path(folder, "data.npz"), **arrays)
        peer = [python, Path(__file__).with_name("quapy_peer.py"), folder]
        subprocess.run(peer, check=True, capture_output=True)
        return dict(np.load(Path(folder, "peer.npz")))


def measured(
    kind: str, name: str, reference: AnnData, query: AnnData, rows: int | None, python: str
) -> dict[str, object]:
    logging.disable(logging.WARNING)
    rng = stream("shares", kind, name, rows)
    sizes = query.obs.label.value_counts()
    sizes = sizes[(sizes >= FEWEST) & sizes.index.isin(reference.obs.label)]
    if rows:
        ranks = pd.Series(rng.uniform(size=reference.n_obs), reference.obs_names)
        few = ranks.groupby(reference.obs.label).rank() <= rows
        reference = reference[few & reference.obs.label.isin(sizes.index)]
    model = imblogit.diagnose(reference, label="label").model

    concentrations = [np.ones(len(sizes)), len(sizes) * sizes / sizes.sum()] * (SAMPLES // 2)
    populations = [pd.Series(rng.dirichlet(each), sizes.index) for each in concentrations]
    samples = [drawn(query.obs.label, shares, rng) for shares in populations]
    table = estimated(model, query, samples)
    population = pd.concat(populations, keys=range(SAMPLES)).reindex(table.index, fill_value=0)
    error = np.mean(np.abs(table.share - table.truth))
    result = {
        "kind": f"{rows} rows a class" if rows else kind,
        "task": name,
        "error": error,
        "over counting": error / np.mean(np.abs(table.counted - table.truth)),
        "over counting the familiar": error / np.mean(np.abs(table.familiar - table.truth)),
        "covered": population.between(table.low, table.high).mean(),
        "said not to hold": table.said.mean(),
    }
    if rows:
        peers = by_quapy(model, reference, query, samples, python).values()
        best = min(np.mean(np.abs(np.ravel(shares) - table.truth)) for shares in peers)
        result["over QuaPy"] = error / best
    return result


def false_changes(data: Path, run: int, repeats: int = 10) -> pd.Series:
    """OD Mature 1 stays at 1% while its neighbour goes from 5% to 15%, in 6 samples against 6."""
    logging.disable(logging.WARNING)
    rng = stream("shares", "false changes", run)
    reference, query = halves(studies(data)["MERFISH"], run)
    model = imblogit.diagnose(reference, label="label").model
    others = query.obs.label.value_counts().drop(["OD Mature 1", "OD Mature 2"])

    def shares(neighbour: float) -> pd.Series:
        fixed = pd.Series({"OD Mature 1": 0.01, "OD Mature 2": neighbour})
        return pd.concat([fixed, others / others.sum() * (1 - fixed.sum())])

    samples = [drawn(query.obs.label, shares(each), rng) for each in [0.05, 0.15] * 6 * repeats]
    table = estimated(model, query, samples).xs("OD Mature 1", level="class")
    values = table[["share", "counted"]].to_numpy().reshape(repeats, 6, 2, 2)
    significant = ttest_ind(values[:, :, 0], values[:, :, 1], axis=1).pvalue < 0.05
    change = np.abs(np.mean(values[:, :, 1] - values[:, :, 0], axis=(0, 1)))
    index = pd.MultiIndex.from_product([["significant", "change"], ["shares", "counting"]])
    return pd.Series([*significant.mean(axis=0), *change], index)


def main(data: Path, python: str) -> None:
    jobs = [("between", name, *pair, None) for name, pair in between(data).items()]
    for name, pair in within(data).items():
        jobs += [("within", name, *pair, rows) for rows in (None, 15, 50, 200)]
    table = pd.DataFrame(Parallel(-1)(delayed(measured)(*job, python) for job in jobs))
    print(table.sort_values("kind", kind="stable").round(3).to_string(index=False))
    means = {name: gmean for name in table if name.startswith("over")} | {"covered": "mean"}
    print(table.groupby("kind").agg(means).round(3).to_string())
    runs = pd.DataFrame(Parallel(-1)(delayed(false_changes)(data, run) for run in range(20)))
    print(f"False changes, in 200 repeats on 20 references:\n{runs.mean()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
