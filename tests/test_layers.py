import subprocess
import sys
from pathlib import Path

import pytest

from helpers import ROOT
from imblogit.workflow.source_code import modules

PACKAGE = ROOT / "src/imblogit"
LAYERS = [
    {"arrays", "errors", "memory", "theory", "solvers"},
    {"estimators", "readers", "sources", "simulation", "covariances", "metrics"}
    | {"files", "grids", "receipts", "seeds", "selection"},
    {"plots", "diagnosis", "experiments", "tables", "claims"},
    {"cli", "explain", "workflow", "__init__"},
]


def layer(path):
    part = Path(path).relative_to(PACKAGE).parts[0].removesuffix(".py")
    return next(level for level, parts in enumerate(LAYERS) if part in parts)


def test_imports_point_downwards():
    for path in PACKAGE.rglob("[!_]*.py"):
        name = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        assert max(map(layer, modules(name))) == layer(path), name


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("imblogit.cli", {"numpy"}),
        ("imblogit.explain", {"pandas", "sklearn", "matplotlib", "scipy.optimize"}),
        ("imblogit.experiments.sweeps", {"sklearn", "scanpy", "matplotlib"}),
        ("imblogit.diagnosis.run", {"snakemake", "torch", "scanpy"}),
    ],
)
def test_slow_imports_are_deferred(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    assert not unwanted & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
