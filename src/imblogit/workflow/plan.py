"""Which files, functions and settings make each figure."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from imblogit.workflow import source_code


@dataclass(frozen=True)
class Step:
    """One stage of one figure: a function, the settings that it names, and the code behind it."""

    function: str
    takes: list[str]
    settings: dict[str, Any]
    code: list[str]


@dataclass
class Plan:
    config: dict[str, Any]
    checkout: Path

    def __post_init__(self) -> None:
        folder = Path(self.config["folder"])
        self.figures, self.results, self.logs = (folder / f for f in ("figures", "results", "logs"))

    @cached_property
    def catalogue(self) -> dict[str, dict[str, Any]]:
        return yaml.safe_load((self.checkout / "workflow/figures.yaml").read_text(encoding="utf-8"))

    def names(self, target: str) -> list[str]:
        """The figures of the target `all` or `embeddings`."""
        return [n for n, entry in self.catalogue.items() if entry.get("target", "all") == target]

    def step(self, stage: str, name: str) -> Step:
        """The function in `imblogit.STAGE` that the catalogue gives for this figure."""
        entry = self.catalogue[name]
        topic, function = entry.get(stage, entry["steps"]).split(".")
        module = f"{stage}.{topic}"
        takes = source_code.parameters(module, function) or []
        settings = {k: v for k, v in self.config["figures"][name].items() if k in takes}
        return Step(f"{module}.{function}", takes, settings, source_code.modules(module))

    def data(self, name: str) -> list[Path]:
        return [self.results / f"data/{data}.npz" for data in self.catalogue[name].get("data", [])]

    def fits(self, name: str) -> list[Path]:
        """One file for each shard of the figure's runs; none if it is theory alone."""
        if not self.step("experiments", name).takes:
            return []
        return [
            self.results / f"fits/{name}/{shard}.parquet" for shard in range(self._shards(name))
        ]

    def runs(self, name: str, shard: int) -> list[int]:
        return list(range(shard, self.config["figures"][name].get("runs", 1), self._shards(name)))

    def table(self, name: str) -> Path:
        return self.results / f"tables/{name}.parquet"

    def drawn(self, names: list[str]) -> list[Path]:
        suffixes = "pdf", "png", "csv", "txt"
        return [self.figures / f"{name}.{suffix}" for name in names for suffix in suffixes]

    def artifacts(self, names: list[str]) -> list[Path]:
        cached = [[*self.data(name), *self.fits(name), self.table(name)] for name in names]
        return list(dict.fromkeys(path for paths in cached for path in paths)) + self.drawn(names)

    def _shards(self, name: str) -> int:
        """Only a long experiment is worth the start-up of several jobs."""
        runs = self.config["figures"][name].get("runs", 1)
        return min(self.config["shards"], runs) if self.catalogue[name].get("sharded") else 1
