"""The record of a run: what went in and what came out."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from platform import python_version
from typing import Any

from imblogit.files import whole
from imblogit.receipts import recorded_hashes, sha256


def write_manifest(
    path: Path, config: dict[str, Any], checkout: Path, sources: Iterable[Path], folders: list[Path]
) -> None:
    """Say how the artifacts in `folders` were made. Each hash dates from its file's writing."""
    code = sorted([*checkout.glob("src/**/*.py"), *checkout.glob("workflow/**/*.*")])
    code = [checkout / "Snakefile", *(file for file in code if file.suffix != ".pyc")]
    manifest = {
        "seed": config["seed"],
        "commit": _commit(checkout),
        "config": config,
        "python": python_version(),
        "packages": dict(sorted(_versions())),
        "code": {str(file.relative_to(checkout)): sha256(file) for file in code},
        "sources": {str(file): sha256(file) for file in sources if file.is_file()},
        "outputs": {str(f): digest for folder in folders for f, digest in recorded_hashes(folder)},
    }
    with whole(path) as draft:
        draft.write_text(json.dumps(manifest, indent=1) + "\n")


def _versions() -> Iterator[tuple[str, str]]:
    for package in distributions():
        metadata = package.metadata
        yield metadata["Name"], metadata["Version"]


def _commit(checkout: Path) -> str | None:
    command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=40"]
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return None
