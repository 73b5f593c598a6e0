"""Captions, and files that come out the same byte for byte."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure


def caption(template: str, facts: dict[str, Any]) -> str:
    environment = Environment(undefined=StrictUndefined, finalize=_readable)
    environment.filters["percent"] = "{:.1%}".format
    return " ".join(environment.from_string(template).render(facts).split())


def _readable(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_readable, value))
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def save(figure: Figure, path: Path, description: str) -> None:
    metadata = {"Subject": description, "CreationDate": None}
    figure.savefig(
        path, metadata=metadata if path.suffix == ".pdf" else {"Description": description}
    )
    # The layout is settled now; working it out again would take as long as drawing.
    figure.set_layout_engine("none")
