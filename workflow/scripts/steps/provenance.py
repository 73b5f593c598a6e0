"""What each artifact holds and was made from, in one hidden file beside it.

A job's code is whatever of ours it had imported when it ended, as in a compiler's dependency file.
"""

import hashlib
import json
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

import imblogit
from imblogit.core.errors import InputError
from imblogit.core.files import atomic_write

Record = dict[str, Any]

_SUFFIX = ".provenance.json"
_LIBRARY = Path(imblogit.__file__).resolve().parent
_SCRIPTS = Path(__file__).resolve().parents[1]
# The modules whose versions are noted if a job loaded them, and their packages' names.
_PACKAGES = {
    "anndata": "anndata",
    "imblearn": "imbalanced-learn",
    "matplotlib": "matplotlib",
    "numba": "numba",
    "numpy": "numpy",
    "pandas": "pandas",
    "scanpy": "scanpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "snakemake": "snakemake",
    "torch": "torch",
    "transformers": "transformers",
}
_used_files: set[Path] = set()


def sha256(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def used(path: Path) -> Path:
    """Count a file that is not Python among the job's code."""
    _used_files.add(path.resolve())
    return path


def location(artifact: str | Path) -> Path:
    return Path(artifact).with_name(f".{Path(artifact).name}{_SUFFIX}")


def read(artifact: str | Path) -> Record:
    """Empty for a file that no job has finished writing."""
    with suppress(OSError, ValueError):
        return json.loads(location(artifact).read_bytes())
    return {}


@contextmanager
def recording(
    outputs: Sequence[str], params: Mapping[str, Any], inputs: Sequence[str]
) -> Iterator[None]:
    """Give the outputs their provenance, if the block succeeds."""
    # Hashed first, so that an edit during the job makes its outputs stale.
    code = code_hashes()
    input_hashes = {path: content_hash(path) for path in inputs}
    for path in outputs:
        location(path).unlink(missing_ok=True)
    yield
    seed, settings = _seed_and_settings(params, [read(path) for path in inputs])
    record = {
        "seed": seed,
        "settings": settings,
        "params": dict(params),
        "inputs": input_hashes,
        "code": {name: code[name] for name in _loaded_sources()},
        "software": _software(),
        "finished": datetime.now(UTC).isoformat(),
    }
    for path in outputs:
        with atomic_write(location(path)) as draft:
            draft.write_text(json.dumps({"sha256": sha256(path)} | record, default=str))


def intact(artifact: str | Path) -> Path:
    """The path, if it still holds what its job wrote."""
    path = Path(artifact)
    if not path.exists():
        raise InputError(f"{path} is missing. Ask snakemake for it by name.")
    if read(path).get("sha256") != sha256(path):
        raise InputError(f"{path} no longer matches the manifest. Delete it, and run again.")
    return path


def lineage(artifacts: Iterable[str]) -> dict[str, Record]:
    """The provenance of these artifacts, and of all the artifacts that they were made from."""
    records: dict[str, Record] = {}
    waiting = list(artifacts)
    while waiting:
        path = waiting.pop()
        if path not in records:
            records[path] = read(path)
            waiting += filter(read, records[path].get("inputs", ()))
    return records


def write_manifest(path: Path, folders: Iterable[Path]) -> None:
    """Gather the provenance of the folders' artifacts in one file."""
    artifacts = {}
    for folder in folders:
        for file in sorted(folder.rglob(f".*{_SUFFIX}")):
            artifact = file.with_name(file.name[1:].removesuffix(_SUFFIX))
            if artifact.exists():
                artifacts[str(artifact)] = read(artifact)
    with atomic_write(path) as draft:
        draft.write_text(json.dumps({"artifacts": artifacts}, indent=1) + "\n")


@cache
def content_hash(name: str) -> str | None:
    """An artifact goes by its provenance, which whoever reads it checks. None for no file."""
    path = Path(name)
    if record := read(path):
        return record["sha256"]
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        parts = [(file.relative_to(path).as_posix(), sha256(file)) for file in files]
        return hashlib.sha256(repr(parts).encode()).hexdigest()
    return sha256(path) if path.exists() else None


@cache
def code_hashes() -> dict[str, str]:
    """The hash of each file of the library and of the scripts, by a portable name."""
    return {name: sha256(path) for name, path in _sources().items()}


@cache
def _sources() -> dict[str, Path]:
    return {
        path.relative_to(root.parent).as_posix(): path
        for root in (_LIBRARY, _SCRIPTS)
        for path in sorted(root.rglob("[!.]*.*"))
        if path.parent.name != "__pycache__" and path.is_file()
    }


def _loaded_sources() -> list[str]:
    # Resolving the path of every library's module would take a tenth of a second.
    ours = {_LIBRARY.name, "__main__", *(path.stem for path in _SCRIPTS.iterdir())}
    modules = [module for name, module in sys.modules.items() if name.split(".")[0] in ours]
    files = filter(None, (vars(module).get("__file__") for module in modules))
    loaded = _used_files | {Path(file).resolve() for file in files}
    return [name for name, path in _sources().items() if path in loaded]


def _seed_and_settings(params: Mapping[str, Any], inputs: list[Record]) -> tuple[Any, Record]:
    """A job without a seed has that of its inputs, and one without settings those of its input."""
    inherited = inputs[0].get("settings", {}) if len(inputs) == 1 else {}
    settings = params.get("settings", inherited)
    seeds = (each.get("seed") for each in [settings, *inputs])
    return next((seed for seed in seeds if seed is not None), None), settings


def _software() -> dict[str, str]:
    versions = {"python": python_version()}
    # Without its own .git, git would describe whatever repository holds this folder.
    if (repository := _SCRIPTS.parents[1] / ".git").exists():
        options = ["--always", "--dirty", "--abbrev=40"]
        command = ["git", "-C", str(repository.parent), "describe", *options]
        with suppress(OSError, subprocess.CalledProcessError):
            described = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)
            versions["commit"] = described.strip()
    for module, package in _PACKAGES.items():
        if module in sys.modules:
            versions[package] = version(package)
    return versions
