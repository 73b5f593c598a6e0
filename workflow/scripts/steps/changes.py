"""Tell Snakemake which artifacts are stale, by a small input file for each job.

Snakemake alone misses an edited module, a replaced input with an older date and, without its
.snakemake/ folder, a changed setting. So before it compares dates, each artifact's provenance is
compared with the present, and what differs is listed in a file under .changes/:

- an empty list is dated 1970, and so starts no job;
- a new list is dated now, which makes it an updated input;
- a list that is there already keeps its date, so `--touch` has its usual effect.
"""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from imblogit.core.files import atomic_write
from steps import provenance

# For each kind of change, what has changed and its present value or hash.
Changes = dict[str, dict[str, Any]]

FOLDER = Path(".changes")
_LONG_AGO = 1


def list_changes(outputs: Sequence[str], params: Mapping[str, Any]) -> Path:
    """Bring up to date the list for the job with these outputs and params, and give its path."""
    path, listed = _location(outputs[0]), _read(outputs[0])
    present = [Path(output) for output in outputs if Path(output).exists()]
    if unknown := [str(output) for output in present if not provenance.read(output)]:
        # No later step would accept such a file, so `--touch` cannot make it current.
        changes, listed = {"provenance": dict.fromkeys(unknown)}, {}
    else:
        changes = _changes(outputs, params)

    if not changes:
        if not path.exists() or path.stat().st_mtime != _LONG_AGO:
            _write(path, {"changes": {}})
            os.utime(path, (_LONG_AGO, _LONG_AGO))
        return path

    entry = {"changes": changes, "since": provenance.read(outputs[0]).get("finished")}
    if not entry.items() <= listed.items():
        # Snakemake overlooks a newer input whose content it has seen before.
        _write(path, entry | {"noticed": datetime.now(UTC).isoformat()})
        _date_before(present, path)
    if all(output.stat().st_mtime < path.stat().st_mtime for output in present):
        for cause in causes(changes):
            _announce(cause)
    return path


def overlooked(artifact: str) -> Changes:
    """The changes that were listed for the artifact, if its job has not run since."""
    listed = _read(artifact)
    finished = provenance.read(artifact).get("finished")
    return listed["changes"] if finished and listed.get("since") == finished else {}


def causes(changes: Changes) -> list[str]:
    return [f"the {kind} {name}" for kind, names in changes.items() for name in names]


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested values by their dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _changes(outputs: Sequence[str], params: Mapping[str, Any]) -> Changes:
    code = provenance.code_hashes()
    settings = _settings(json.loads(json.dumps(params, default=str)))
    changes: Changes = {"setting": {}, "input": {}, "code": {}}
    for record in filter(None, map(provenance.read, outputs)):
        earlier = _settings(record["params"])
        for key in sorted(settings.keys() | earlier.keys()):
            if settings.get(key) != earlier.get(key):
                changes["setting"][key] = settings.get(key)
        for name, digest in record["inputs"].items():
            if provenance.content_hash(name) != digest:
                changes["input"][name] = provenance.content_hash(name)
        for name, digest in record["code"].items():
            if code.get(name) != digest:
                changes["code"][name] = code.get(name)
    return {kind: names for kind, names in changes.items() if names}


def _settings(params: Mapping[str, Any]) -> dict[str, Any]:
    return {key.removeprefix("settings."): value for key, value in flattened(params).items()}


def _date_before(outputs: list[Path], path: Path) -> None:
    """A stale output that is dated in the future would look newer than its list."""
    listed = path.stat().st_mtime
    for output in outputs:
        if output.stat().st_mtime >= listed:
            os.utime(output, (listed - 1, listed - 1))


@cache
def _announce(cause: str) -> None:
    print(f"Changed since the last run: {cause}", file=sys.stderr)


def _location(artifact: str) -> Path:
    """In a folder of its own: Snakemake lists a folder once, and misses files that come later."""
    path = Path(artifact)
    parts = ["_" if part in (path.anchor, "..") else part for part in path.parts]
    return FOLDER.joinpath(*parts, "changes.json")


def _read(artifact: str) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return json.loads(_location(artifact).read_bytes())
    return {}


def _write(path: Path, content: Mapping[str, Any]) -> None:
    with atomic_write(path) as draft:
        draft.write_text(json.dumps(content, indent=1) + "\n")
