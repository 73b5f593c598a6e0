"""What each artifact was made from, noted beside it, so that no file's date decides a rerun.

A job's code is whatever of ours it had imported when it ended, as in a compiler's dependency file.
"""

import hashlib
import json
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from platform import python_version
from typing import Any

import imblogit
from common.receipts import recorded_hash, recorded_hashes, sha256
from imblogit.core.files import whole

_ROOTS = Path(imblogit.__file__).resolve().parent, Path(__file__).resolve().parents[1]
_PACKAGES = [
    *("anndata", "imbalanced-learn", "matplotlib", "numba", "numpy", "pandas", "scanpy"),
    *("scikit-learn", "scipy", "snakemake", "torch", "transformers"),
]
_used: set[Path] = set()


def used(path: Path) -> Path:
    """Count a file that is not Python among the job's code."""
    _used.add(path.resolve())
    return path


@contextmanager
def noting(outputs: Sequence[str], params: dict[str, Any], inputs: Sequence[str]) -> Iterator[None]:
    """A job without a seed has that of its inputs, and one without settings those of its input."""
    recipe, sources, earlier = _recipe(params, inputs), _sources(), [noted(p) for p in inputs]
    for path in outputs:
        _note(path).unlink(missing_ok=True)
    yield
    # Resolving every library's paths would take a tenth of a second.
    names = {path.name for path, _ in sources.values()}
    files = (
        getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())
    )
    loaded = _used | {Path(file).resolve() for file in files if file and Path(file).name in names}
    inherited = earlier[0].get("settings") if len(earlier) == 1 else None
    settings = recipe["params"].get("settings", inherited) or {}
    seed = next(
        (each["seed"] for each in [settings, *earlier] if each.get("seed") is not None), None
    )
    code = {name: digest for name, (path, digest) in sources.items() if path in loaded}
    note = {
        "seed": seed,
        "settings": settings,
        **recipe,
        "code": code,
        "software": dict(_software()),
    }
    for path in outputs:
        with whole(_note(path)) as draft:
            draft.write_text(json.dumps(note))


def is_current(outputs: Iterable[str], params: dict[str, Any], inputs: Iterable[str]) -> bool:
    recipe, code = _recipe(params, inputs), {name: s[1] for name, s in _sources().items()}
    notes = map(noted, outputs)
    return all(recipe.items() <= n.items() and n["code"].items() <= code.items() for n in notes)


def noted(path: str | Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return json.loads(_note(path).read_bytes())
    return {}


def write_manifest(path: Path, folders: list[Path]) -> None:
    """One list of the folders' artifacts, each with its hash and its recipe."""
    found = (pair for folder in folders for pair in recorded_hashes(folder))
    artifacts = {str(artifact): {"sha256": digest} | noted(artifact) for artifact, digest in found}
    with whole(path) as draft:
        draft.write_text(json.dumps({"artifacts": artifacts}, indent=1) + "\n")


def _recipe(params: dict[str, Any], inputs: Iterable[str]) -> dict[str, Any]:
    """As it reads back from JSON."""
    hashes = {str(path): _hash(str(path)) for path in inputs}
    return json.loads(json.dumps({"params": params, "inputs": hashes}, default=str))


def _note(path: str | Path) -> Path:
    return Path(path).with_name(f".{Path(path).name}.recipe")


@cache
def _hash(path: str) -> str | None:
    """An artifact goes by its receipt; whoever reads it checks that."""
    if noted(path):
        return recorded_hash(path)
    # A .zarr is a folder.
    parts = [(str(file), sha256(file)) for file in sorted(Path(path).rglob("*")) if file.is_file()]
    return (
        sha256(path) if Path(path).is_file() else hashlib.sha256(repr(parts).encode()).hexdigest()
    )


@cache
def _sources() -> dict[str, tuple[Path, str]]:
    """The path and hash of each file of the library and of the scripts, by a portable name."""
    return {
        path.relative_to(root.parent).as_posix(): (path, sha256(path))
        for root in _ROOTS
        for path in sorted(root.rglob("[!.]*.*"))
        if path.parent.name != "__pycache__" and path.is_file()
    }


def _software() -> Iterator[tuple[str, str]]:
    yield "python", python_version()
    command = ["git", "-C", str(_ROOTS[1]), "describe", "--always", "--dirty", "--abbrev=40"]
    with suppress(OSError, subprocess.CalledProcessError):
        yield (
            "commit",
            subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True).strip(),
        )
    for name in _PACKAGES:
        with suppress(PackageNotFoundError):
            yield name, version(name)
