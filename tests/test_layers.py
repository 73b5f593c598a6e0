"""Imports point one way, whatever their form."""

import ast
import re
from importlib.util import resolve_name

import pytest

import imblogit
from helpers import ROOT, python

LIBRARY, SCRIPTS = ROOT / "src", ROOT / "workflow/scripts"
# A part may import those on earlier lines, and no other on its own line.
LAYERS = [
    ["imblogit.core"],
    ["imblogit.theory", "imblogit.solvers", "imblogit.metrics"],
    ["imblogit.estimators"],
    ["imblogit.rebalanced"],
    ["imblogit.forecasting", "imblogit.readers"],
    ["imblogit.preprocessing"],
    ["imblogit.annotation"],
    ["imblogit.diagnosis"],
    ["imblogit.report"],
    ["imblogit.pipelines"],
    ["imblogit.cli", "snakemake"],
    ["common"],
    ["steps"],
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}
LEVELS |= {path.stem: len(LAYERS) for path in SCRIPTS.iterdir() if path.name not in LEVELS}

PURE_MODULES = (
    *(
        f"{name}."
        for name in ("numpy", "scipy", "numba", "threadpoolctl", "lazy_loader", "abc", "math")
    ),
    *(f"{name}." for name in ("collections", "contextlib", "dataclasses", "functools", "typing")),
    *(f"imblogit.core.{name}." for name in ("arrays", "errors", "matrices", "memory")),
    *(f"imblogit.{name}." for name in ("theory", "solvers")),
)
# Python's, NumPy's and SciPy's own ways in and out.
INPUT_OR_OUTPUT = re.compile(
    r"open|print|input|io|datasets|dump|(save|load)\w*|\w*memmap|\w*(to|from)(file|txt|regex)"
)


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
    for root, pattern in ((LIBRARY, "*/*/**/*.py"), (SCRIPTS, "*/*.py")):
        for path in root.glob(pattern):
            package = ".".join(path.parent.relative_to(root).parts)
            assert not upward(path.read_bytes(), package), path


@pytest.mark.parametrize(
    "source",
    [
        "import imblogit.estimators.linear",
        "import numpy, imblogit.estimators as e",
        "from imblogit.estimators.linear import margins_of",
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


def side_effects(source):
    """The imports and names through which the source could reach a file, a plot or the screen."""
    names = imported(source, "")
    effects = {name for name in names if not f"{name}.".startswith(PURE_MODULES)}
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name):
                effects |= set(filter(INPUT_OR_OUTPUT.fullmatch, name.split(".")))
            case ast.ImportFrom(str(module)):
                effects |= set(filter(INPUT_OR_OUTPUT.fullmatch, module.split(".")))
    return effects


@pytest.mark.parametrize("part", ["theory", "solvers"])
def test_the_theory_and_the_solvers_touch_no_files_or_plots(part):
    paths = list(LIBRARY.glob(f"imblogit/{part}/**/*.py"))
    assert paths
    assert {path.name: found for path in paths if (found := side_effects(path.read_bytes()))} == {}


@pytest.mark.parametrize(
    "planted",
    [
        "open('losses.txt', 'w').write('1')",
        "from pathlib import Path; Path('losses.txt').touch()",
        "import os; os.mkdir('losses')",
        "np.save('losses.npy', 1)",
        "np.ones(1).tofile('losses')",
        "from numpy import savetxt as keep",
        "from scipy.io import mmwrite",
        "from imblogit.core.files import atomic_write",
        "import matplotlib.pyplot",
        "print(1)",
    ],
)
def test_a_planted_side_effect_is_seen(planted):
    assert side_effects((LIBRARY / "imblogit/solvers/losses.py").read_text("utf-8") + planted)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("imblogit.cli", {"numpy"}),
        ("imblogit.cli.explain", {"pandas", "sklearn", "matplotlib"}),
        ("rebalancing.fit", {"sklearn", "scanpy", "matplotlib"}),
        ("rebalancing.plot", {"scipy", "numba"}),
        ("covariance.theory", {"numba", "matplotlib"}),
        ("steps.config", {"numpy"}),
        ("imblogit.pipelines", {"snakemake", "torch", "scanpy"}),
    ],
)
def test_slow_imports_are_deferred(module, unwanted):
    assert not unwanted & set(python(f"import sys, {module}; print(*sys.modules)").split())
