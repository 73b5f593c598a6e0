"""Imports point one way, whatever their form."""

import ast
import sys
from importlib.util import resolve_name

import pytest

import imblogit
from helpers import ROOT, python

LIBRARY, SCRIPTS = ROOT / "src", ROOT / "workflow/scripts"
# A part may import those on earlier lines, and no other on its own line.
LAYERS = [
    ["imblogit.core"],
    ["imblogit.theory", "imblogit.solvers", "imblogit.metrics"],
    ["imblogit.estimators", "imblogit.readers"],
    ["imblogit.diagnosis"],
    ["imblogit.cli", "snakemake"],
    ["common"],
    ["steps"],
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}
LEVELS |= {path.stem: len(LAYERS) for path in SCRIPTS.iterdir() if path.name not in LEVELS}


def imported(source, package):
    """Every dotted name that the source imports, or reaches through a lazy `imblogit`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                base = resolve_name("." * level + (module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in names)
            case ast.Attribute(ast.Name("imblogit"), name):
                yield f"imblogit.{name}"
            case ast.Call(function, [first, *_]) if ast.unparse(function).endswith(
                ("import_module", "__import__")
            ):
                assert isinstance(first, ast.Constant), "a computed import cannot be checked"
                yield resolve_name(first.value, package)


def part_of(name):
    first, second, *_ = *name.split("."), ""
    if first == "imblogit" and second in imblogit.__all__ and f"imblogit.{second}" not in LEVELS:
        return part_of(getattr(imblogit, second).__module__)
    return f"imblogit.{second}" if first == "imblogit" else first


def upward(source, package):
    own, found = part_of(package), map(part_of, imported(source, package))
    # Topics may share code with each other.
    if LEVELS[own] == len(LAYERS):
        return set()
    return {part for part in found if part != own and LEVELS[own] <= LEVELS.get(part, -1)}


def test_imports_point_downwards():
    for root in (LIBRARY, SCRIPTS):
        for path in root.glob("*/*/**/*.py" if root == LIBRARY else "*/*.py"):
            assert not upward(path.read_bytes(), ".".join(path.parent.relative_to(root).parts)), (
                path
            )


@pytest.mark.parametrize(
    "source",
    [
        "import imblogit.estimators.linear",
        "import numpy, imblogit.estimators as e",
        "from imblogit.estimators.linear import leads",
        "from imblogit import estimators",
        "from imblogit import loo_logits",
        "from ..estimators import linear",
        "from .. import theory",
        "def f():\n    from common import seeds",
        "import imblogit; imblogit.RebalancedClassifier",
        "importlib.import_module('..readers', __package__)",
        "__import__('snakemake')",
    ],
)
def test_every_form_of_import_is_seen(source):
    assert upward(source, "imblogit.solvers")


def test_the_theory_and_the_solvers_touch_no_files_or_plots():
    allowed = {"imblogit", "numpy", "scipy", "numba", "threadpoolctl", "lazy_loader"}
    allowed |= sys.stdlib_module_names
    for path in (*LIBRARY.glob("*/theory/*.py"), *LIBRARY.glob("*/solvers/*.py")):
        assert {name.split(".")[0] for name in imported(path.read_bytes(), "")} <= allowed, path


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("imblogit.cli", {"numpy"}),
        ("imblogit.cli.explain", {"pandas", "sklearn", "matplotlib"}),
        ("rebalancing.fit", {"sklearn", "scanpy", "matplotlib"}),
        ("rebalancing.plot", {"scipy", "numba"}),
        ("covariance.theory", {"numba", "matplotlib"}),
        ("steps.config", {"numpy"}),
        ("imblogit.diagnosis.run", {"snakemake", "torch", "scanpy"}),
    ],
)
def test_slow_imports_are_deferred(module, unwanted):
    assert not unwanted & set(python(f"import sys, {module}; print(*sys.modules)").split())
