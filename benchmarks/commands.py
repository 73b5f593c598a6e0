"""The command line and Snakemake, start-up included. These use every core."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from anndata import AnnData
from safetensors.numpy import save_file
from scipy import sparse

from layers import simulated_layers
from solver import mixture
from timing import Cost, command_cost

BIN = Path(sys.executable).parent


def _table(costs: dict[str, Cost]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: {"seconds": c.seconds, "MB": c.megabytes} for name, c in costs.items()}
    ).T


def command_line(ifnb: Path) -> pd.DataFrame:
    costs = {
        "--help": command_cost(BIN / "imblogit", "--help"),
        "theory": command_cost(
            BIN / "imblogit", *["theory", "--pi", "0.15", "--mu", "1.75", "--delta", "2.5"]
        ),
    }
    with TemporaryDirectory() as name:
        folder, rng = Path(name), np.random.default_rng(0)
        types = rng.choice(10, 100_000, p=np.arange(1, 11) / 55)
        rates = rng.gamma(2, 0.06, (10, 2000))
        counts = sparse.vstack(
            [sparse.csr_matrix(rng.poisson(rates[part])) for part in np.split(types, 50)]
        )
        AnnData(counts, pd.DataFrame({"y": types}).rename(str)).write_h5ad(folder / "tall.h5ad")
        X, y = mixture(500, 50_000, 0.1, 5)
        np.savez(folder / "wide.npz", X=X, y=y)
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(
            folder / "wide.csv", index=False, float_format="%.5f"
        )
        X, y = mixture(5000, 2000, 0.1, 2)
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(folder / "table.csv", index=False)
        inputs = {
            "sparse 100,000 × 2,000 .h5ad, 10 classes": [folder / "tall.h5ad", "--label", "y"],
            "500 × 50,000 .npz": [folder / "wide.npz", "--label", "y"],
            "500 × 50,000 CSV": [folder / "wide.csv", "--label", "y"],
            "5,000 × 2,000 CSV": [folder / "table.csv", "--label", "y"],
            "ifnb, 13 types, by donor": [
                ifnb,
                "--label",
                "seurat_annotations",
                "--groups",
                "donor",
            ],
        }
        for shape in ((520, 7, 768), (2000, 32, 4096)):
            X, y = simulated_layers(*shape, positives=shape[0] // 30)
            save_file({"X": X, "y": y}, folder / f"{shape[0]}.safetensors")
            layers = {
                "{:,} × {} × {:,} .safetensors".format(*shape): [
                    folder / f"{shape[0]}.safetensors",
                    "--label",
                    "y",
                ]
            }
            inputs = layers | inputs
        for what, arguments in inputs.items():
            costs[f"diagnose, {what}"] = command_cost(
                BIN / "imblogit", "diagnose", *arguments, "--out", folder / "out"
            )
        costs["predict, ifnb"] = command_cost(
            BIN / "imblogit", "predict", folder / "out", ifnb, "--out", folder / "p.csv"
        )
    return _table(costs)


def workflow(ifnb: Path) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        options = [
            "--cores",
            2,
            "--directory",
            folder,
            "--config",
            "offline=True",
            f"ifnb={ifnb.resolve()}",
        ]
        command = [
            BIN / "snakemake",
            "--snakefile",
            Path(__file__).parents[1] / "Snakefile",
            *options,
        ]
        costs = {"from nothing": command_cost(*command), "nothing to do": command_cost(*command)}
        Path(folder, "figures/error_vs_pi.pdf").unlink()
        costs["redrawing error_vs_pi"] = command_cost(*command)
    return _table(costs)
