"""What a step depends on, read from the package's source without importing it."""

import ast
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def modules(*names: str) -> list[str]:
    """The files of these modules of the package, and of all of its modules that they import."""
    found: set[Path] = set()
    waiting = [f"imblogit.{name}" for name in names]
    while waiting:
        if (path := _file(waiting.pop())) and path not in found:
            found.add(path)
            waiting += _imports(path)
    return sorted(str(path) for path in found)


def parameters(module: str, function: str) -> list[str] | None:
    """The names that a function takes, or None if there is no such function."""
    path = _file(f"imblogit.{module}")
    for node in _tree(path).body if path else []:
        if isinstance(node, ast.FunctionDef) and node.name == function:
            return [argument.arg for argument in node.args.args + node.args.kwonlyargs]
    return None


@cache
def _file(name: str) -> Path | None:
    """None for other packages, and for the top level, which imports nothing until it is asked."""
    package, *parts = name.split(".")
    if package != "imblogit" or not parts:
        return None
    stem = _PACKAGE.joinpath(*parts)
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)


@cache
def _tree(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes(), path)


@cache
def _imports(path: Path) -> list[str]:
    names = []
    for node in ast.walk(_tree(path)):
        if isinstance(node, ast.ImportFrom):
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names
