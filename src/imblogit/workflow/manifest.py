"""One list of a folder's artifacts, each with the seed, settings and inputs that made it."""

import json
from pathlib import Path

from imblogit.files import whole
from imblogit.receipts import recorded_hashes
from imblogit.workflow.recipes import noted


def write_manifest(path: Path, folders: list[Path]) -> None:
    artifacts = {
        str(artifact): {"sha256": digest} | noted(artifact)
        for folder in folders
        for artifact, digest in recorded_hashes(folder)
    }
    with whole(path) as draft:
        draft.write_text(json.dumps({"artifacts": artifacts}, indent=1) + "\n")
