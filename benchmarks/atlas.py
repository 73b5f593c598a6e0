"""Simulated atlases: python benchmarks/atlas.py IFNB FOLDER PEER [--old IMBLOGIT].

PEER is the Python of an environment with CellTypist, and IMBLOGIT the command of another version.
The cells are written into FOLDER once, and take 5 GB.
"""

import json
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from commands import BIN
from common.seeds import stream
from timing import command_cost

_DONORS, _AT_A_TIME, _DEPTH = 20, 5000, 900
# What any tool must do once: read the file, normalise it and take logarithms. The better of two
# runs counts, since the first also compiles scanpy's code.
_PLAIN_PASS = """
import sys, timeit, scanpy as sc

def plain():
    cells = sc.read_h5ad(sys.argv[1])
    sc.pp.normalize_total(cells, target_sum=1e4)
    sc.pp.log1p(cells)

print(min(timeit.repeat(plain, number=1, repeat=2)))
"""


def simulate(ifnb: Path, path: Path, n: int) -> None:
    """Molecules drawn from the profiles of ifnb's 13 types, which each donor tilts a little.

    A fifth of the cells take a part of theirs from another type, so that there are errors.
    """
    real, rng = anndata.read_h5ad(ifnb), stream("atlas", n)
    types, names = pd.factorize(real.obs.seurat_annotations.astype(str), sort=True)
    profiles = sparse.csr_array(np.eye(len(names))[types].T) @ real.X
    profiles = profiles.toarray() * rng.lognormal(0, 0.3, (_DONORS, 1, real.n_vars))
    # A table of each donor's and type's molecules turns a draw into a look-up.
    levels = (np.arange(2**18) + 0.5) / 2**18
    flat = profiles.reshape(-1, real.n_vars)
    tables = np.array([np.searchsorted(p.cumsum() / p.sum(), levels) for p in flat], np.int16)
    codes, donors = rng.choice(types, n), rng.integers(_DONORS, size=n)
    obs = pd.DataFrame({"label": names[codes], "donor": donors.astype(str)}, dtype="category")
    anndata.AnnData(obs=obs.rename("cell{}".format), var=real.var[[]]).write_h5ad(path)
    with h5py.File(path, "r+") as root:
        for rows in np.array_split(np.arange(n), -(-n // _AT_A_TIME)):
            cell = np.repeat(
                np.arange(len(rows)), rng.lognormal(np.log(_DEPTH), 0.3, len(rows)).astype(int)
            )
            foreign = rng.uniform(0, 0.6, len(rows)) * (rng.random(len(rows)) < 0.2)
            kind = np.where(
                rng.random(len(cell)) < foreign[cell],
                rng.choice(types, len(rows))[cell],
                codes[rows][cell],
            )
            genes = tables[
                donors[rows][cell] * len(names) + kind, rng.integers(2**18, size=len(cell))
            ]
            X = sparse.csr_matrix(
                (np.ones(len(cell), "f4"), (cell, genes)), (len(rows), real.n_vars)
            )
            if rows[0]:
                anndata.io.sparse_dataset(root["X"]).append(X)
            else:
                anndata.io.write_elem(root, "X", X, dataset_kwargs={"indptr_dtype": np.int64})


def main(ifnb: Path, folder: Path, peer: str, old: str | None) -> pd.DataFrame:
    found, commands = {}, {"ours": BIN / "imblogit"} | ({"old": old} if old else {})
    for n in (30_000, 100_000, 300_000, 1_000_000):
        if not (cells := folder / f"{n}.h5ad").exists():
            simulate(ifnb, cells, n)
        plain = float(subprocess.check_output([sys.executable, "-c", _PLAIN_PASS, cells]))
        diagnose = "diagnose", cells, "--label", "label", "--out", folder / "out"
        jobs = {
            "diagnose, no search": (*diagnose, "--no-groups"),
            "diagnose": diagnose,
            "diagnose by donor": (*diagnose, "--groups", "donor"),
            "predict": ("predict", folder / "out", cells, "--out", folder / "predicted.csv"),
        }
        for name, arguments in jobs.items():
            cost = command_cost(commands["ours"], *arguments)
            found[n, name] = {
                "s": cost.seconds,
                "passes": cost.seconds / plain,
                "MB": cost.megabytes,
            }
        if n == 30_000:
            (folder / "reference.h5ad").unlink(missing_ok=True)
            (folder / "reference.h5ad").hardlink_to(cells)
            anndata.read_h5ad(cells)[:100].write_h5ad(folder / "query.h5ad")
            cost = command_cost(peer, Path(__file__).with_name("celltypist_peer.py"), folder)
            seconds = json.loads((folder / "peer.json").read_text())["seconds"]
            found[n, "CellTypist, without start-up"] = {"s": seconds, "MB": cost.megabytes}
        print(pd.DataFrame(found).T.loc[[n]].round(1), file=sys.stderr, flush=True)
    by_donor = "diagnose", ifnb, "--label", "seurat_annotations", "--groups", "donor"
    for name, command in commands.items():
        cost = command_cost(command, *by_donor, "--out", folder / "out")
        found["ifnb", name] = {"s": cost.seconds, "MB": cost.megabytes}
    return pd.DataFrame(found).T


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    for name in ("ifnb", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("peer")
    parser.add_argument("--old")
    print(main(**vars(parser.parse_args())).round(1).to_string())
