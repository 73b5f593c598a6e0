"""What each artifact was made from, noted beside it, so that no file's date decides a rerun."""

import json
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from platform import python_version
from typing import Any

from imblogit.files import whole
from imblogit.receipts import recorded_hash, sha256

_PACKAGES = [
    *("anndata", "imbalanced-learn", "matplotlib", "numba", "numpy", "pandas", "scanpy"),
    *("scikit-learn", "scipy", "snakemake", "torch", "transformers"),
]


def recipe(settings: Mapping[str, Any], inputs: Iterable[str], checkout: Path) -> dict[str, Any]:
    """A job's settings and the hashes of its inputs, as they read back from JSON."""
    hashes = {str(path).removeprefix(f"{checkout}/"): _hash(str(path)) for path in inputs}
    return json.loads(json.dumps({"settings": dict(settings), "inputs": hashes}, default=str))


def is_current(outputs: Iterable[str], present: dict[str, Any]) -> bool:
    return all(present.items() <= noted(path).items() for path in outputs)


def noted(path: str | Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return json.loads(_note(path).read_bytes())
    return {}


def forget(outputs: Iterable[str]) -> None:
    for path in outputs:
        _note(path).unlink(missing_ok=True)


def remember(outputs: Iterable[str], made_from: dict[str, Any], checkout: Path) -> None:
    """A job that draws nothing at random has the seed of its inputs, if they have one."""
    seeds = [made_from["settings"], *map(noted, made_from["inputs"])]
    seed = next((each["seed"] for each in seeds if each.get("seed") is not None), None)
    software = {"commit": _commit(checkout), "python": python_version()} | dict(_versions())
    for path in outputs:
        with whole(_note(path)) as draft:
            draft.write_text(json.dumps({"seed": seed} | made_from | {"software": software}))


def _note(path: str | Path) -> Path:
    return Path(path).with_name(f".{Path(path).name}.recipe")


@cache
def _hash(path: str) -> str | None:
    """An artifact goes by its receipt; whoever reads it checks that."""
    if noted(path):
        return recorded_hash(path)
    return sha256(path) if Path(path).is_file() else None


def _versions() -> Iterator[tuple[str, str]]:
    for name in _PACKAGES:
        with suppress(PackageNotFoundError):
            yield name, version(name)


def _commit(checkout: Path) -> str | None:
    command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=40"]
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return None
