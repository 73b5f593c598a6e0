"""Where each archive comes from: a local file, an earlier download, or the network."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from imblogit.core.errors import InputError

_LOCAL_FORMS = {"ifnb": "that archive, an .rda or an .h5ad"}


@dataclass
class Archives:
    config: dict[str, Any]
    _obstacles: dict[str, str | None] = field(default_factory=dict)

    def local(self, key: str) -> Path | None:
        if self.config[key] is None:
            return None
        if not (path := Path(self.config[key]).expanduser()).is_file():
            raise InputError(f"Config key {key}: there is no file {path.resolve()}.")
        return path

    def location(self, name: str) -> Path:
        return self.local(name) or Path(f"resources/{name}.tar.gz")

    def downloadable(self) -> list[str]:
        """Only these may be a rule's output, since Snakemake removes outputs before a job."""
        names = [] if self.config["offline"] else self.config["downloads"]
        return [name for name in names if not os.path.lexists(f"resources/{name}.tar.gz")]

    def require(self, name: str) -> Path:
        if obstacle := self.obstacle(name):
            raise InputError(obstacle)
        return self.location(name)

    def obstacle(self, name: str) -> str | None:
        """Why the archive cannot be had and how to supply it, or None if it can be had."""
        if name not in self._obstacles:
            self._obstacles[name] = None if self.location(name).exists() else self._probe(name)
        return self._obstacles[name]

    def _probe(self, name: str) -> str | None:
        url, reason = self.config["downloads"][name]["url"], "offline=True"
        if not self.config["offline"]:
            # The HTTP client takes a while to import, and most runs have nothing to download.
            from data.download import probe

            try:
                probe(url)
                return None
            except OSError as error:
                reason = f"the download failed ({error})"
        return (
            f"The {name} data is not here, and {reason}. Run again with a network, or fetch {url} "
            f"and add `--config {name}=PATH`, where PATH is "
            f"{_LOCAL_FORMS.get(name, 'that archive')}."
        )
