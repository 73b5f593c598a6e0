"""One page to send to a co-author: each statement, its figure, and the verdicts on its claims."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import yaml
from jinja2 import Environment, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from PIL import Image

from common.judging import FAILS, HOLDS, NOT_TESTED
from common.verdict import read_claims
from imblogit.core.errors import InputError
from imblogit.core.files import atomic_write
from steps import provenance
from steps.logs import inputs, producing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_HERE = Path(__file__).parent
# A figure of the page's width then fills the article's column.
_PIXELS_PER_INCH = 110


@dataclass(frozen=True)
class Picture:
    """A PNG in base 64, and the width in CSS pixels at which its type matches the others'."""

    encoded: str
    width: int

    @classmethod
    def read(cls, path: Path) -> Self:
        with Image.open(provenance.intact(path)) as image:
            width = round(image.width * _PIXELS_PER_INCH / image.info["dpi"][0])
        return cls(base64.b64encode(path.read_bytes()).decode(), width)


@dataclass(frozen=True)
class Entry:
    """A figure. One whose data was absent has no `picture` and no `caption`."""

    name: str
    title: str
    paper: str
    picture: Picture | None
    caption: str | None
    claims: list[dict[str, Any]]

    @property
    def verdict(self) -> str:
        """The worst of its claims' statuses."""
        statuses = {claim["status"] for claim in self.claims}
        return next(status for status in (FAILS, NOT_TESTED, HOLDS) if status in statuses)


def entries(
    topics: Mapping[str, str], claims: pd.DataFrame, pictures: Iterable[str]
) -> Iterator[tuple[str, Entry]]:
    """Each figure of `topics`, under the key that it has in the outline."""
    drawn = {Path(path).stem: Path(path) for path in pictures}
    for name, topic in topics.items():
        dataset, _, figure = name.rpartition("/")
        described = _yaml(_HERE.parent / topic / "captions.yaml")[figure]
        picture = caption = None
        if path := drawn.get(figure):
            picture = Picture.read(path)
            caption = provenance.intact(path.with_suffix(".txt")).read_text("utf-8")
        own = claims[claims.figure == name].fillna({"excuse": ""}).to_dict("records")
        entry = Entry(name, described["title"], described.get("paper", ""), picture, caption, own)
        yield f"{topic}/{figure}" if dataset else figure, entry


def sections(figures: Mapping[str, Entry]) -> list[dict[str, Any]]:
    """Those of the outline that have any of these figures, each with (statement, entry) pairs."""
    outline = _yaml(_HERE / "outline.yaml")
    for name in figures.keys() - {key for section in outline for key in section["statements"]}:
        raise InputError(f"The figure {name} needs a statement in summaries/outline.yaml.")
    filled = []
    for section in outline:
        statements = section["statements"].items()
        if pairs := [(text, figures[key]) for key, text in statements if key in figures]:
            filled.append(section | {"statements": pairs})
    return filled


def origins(artifacts: Iterable[str]) -> dict[str, Any]:
    """The seeds, software, data sets and input files behind the artifacts."""
    records = provenance.lineage(artifacts)
    versions, files, sources = defaultdict(set), set(), set()
    for path, record in records.items():
        for package, version in record["software"].items():
            versions[package].add(version)
        inputs = record["inputs"].items()
        files |= {(Path(name).name, digest) for name, digest in inputs if name not in records}
        if path.endswith(".npz") and Path(path).exists():
            with np.load(path) as dataset:
                sources.add(str(dataset["source"]))
    return {
        "seeds": sorted({record["seed"] for record in records.values()} - {None}),
        "commits": sorted(versions.pop("commit", ())),
        "versions": {package: sorted(versions[package]) for package in sorted(versions)},
        "sources": sorted(sources),
        "files": sorted(files),
    }


def render(figures: Mapping[str, Entry], claims: pd.DataFrame, made_from: dict[str, Any]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"number": _number, "formulas": _with_subscripts}
    markdown = MarkdownIt("js-default")
    return environment.from_string(_text(_HERE / "article.html")).render(
        made_from,
        sections=sections(figures),
        dataset=claims.figure.iloc[0].rpartition("/")[0],
        tally={status: sum(claims.status == status) for status in (HOLDS, FAILS, NOT_TESTED)},
        credits=Markup(markdown.render(_text(_HERE / "sources.md"))),
        differences=Markup(markdown.render(_text(_HERE / "differences.md"))),
    )


def _text(path: Path) -> str:
    return provenance.used(path).read_text("utf-8")


def _yaml(path: Path) -> Any:
    return yaml.load(_text(path), yaml.CSafeLoader)


def _number(value: float) -> str:
    return f"{value:.3g}".replace("-", "−") if np.isfinite(value) else ""


def _with_subscripts(text: str) -> Markup:
    return Markup(re.sub(r"(?<=[τδ])_(opt|c)\b", r"<sub>\1</sub>", str(escape(text))))


if __name__ == "__main__":
    with producing(snakemake):
        claims = read_claims(provenance.intact(snakemake.input.claims))
        figures = dict(entries(snakemake.params.topics, claims, snakemake.input.pictures))
        with atomic_write(snakemake.output[0]) as draft:
            draft.write_text(render(figures, claims, origins(inputs(snakemake))), encoding="utf-8")
