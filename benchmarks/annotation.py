"""Cell annotation beside CellTypist and scikit-learn: python benchmarks/annotation.py DATA PYTHON.

PYTHON is that of an environment with `pip install celltypist 'scikit-learn<1.7'`.
"""

import json
import logging
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from anndata import AnnData
from joblib import Parallel, delayed
from sklearn.metrics import f1_score

import imblogit
from studies import TISSUES, balanced_error, between, within


def by_peers(reference: AnnData, query: AnnData, python: str) -> dict[str, list[str]]:
    with TemporaryDirectory() as folder:
        reference.write_h5ad(Path(folder, "reference.h5ad"))
        query.write_h5ad(Path(folder, "query.h5ad"))
        peer = [python, Path(__file__).with_name("celltypist_peer.py"), folder, "--weighted"]
        subprocess.run(peer, check=True, capture_output=True)
        answer = json.loads(Path(folder, "peer.json").read_text())
    return {"CellTypist": answer["predicted"], "weighted": answer["weighted"]}


def scores(reference: AnnData, query: AnnData, python: str) -> dict[tuple[str, str], float]:
    logging.disable(logging.WARNING)
    model = imblogit.diagnose(reference, label="label").model
    predictions = by_peers(reference.copy(), query.copy(), python)
    predictions["ours"] = model.predict(query).predicted
    predictions["ours, for F1"] = model.predict(query, objective="f1").predicted
    known = query.obs.label.isin(model.classes).to_numpy()
    truth = query.obs.label[known]
    results = {}
    for method, predicted in predictions.items():
        predicted = pd.Series(list(predicted))[known]
        results["balanced error", method] = balanced_error(truth, predicted)
        results["macro-F1", method] = f1_score(
            truth, predicted, labels=truth.unique(), average="macro"
        )
    return results


def main(data: Path, python: str) -> None:
    tasks = between(data) | {name: pair for name, pair in within(data).items() if name in TISSUES}
    rows = Parallel(-1)(delayed(scores)(*pair, python) for pair in tasks.values())
    table = pd.DataFrame(map(pd.Series, rows), list(tasks)).sort_index(axis=1)
    tissues = table.index.isin(TISSUES)
    for name, part in (("Other tissues", table[tissues]), ("Blood", table[~tissues])):
        print(f"\n{name}\n{pd.concat([part, part.agg(['mean'])]).round(3).to_string()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
