"""What a topic's plot.py does when a rule runs it: a figure, its numbers and its caption."""

from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined

from common.artifacts import load_table
from common.jobs import blaming_settings, producing
from common.receipts import recorded
from common.recipes import used
from common.tables import drawn
from common.theme import styled


def plot(script: dict[str, Any]) -> None:
    name = (job := script["snakemake"]).rule.removeprefix("plot_")
    with producing(job), styled():
        table = drawn(load_table(job.input[0]))
        captions = used(Path(script["__file__"]).with_name("captions.yaml"))
        text = _filled(yaml.safe_load(captions.read_bytes())[name]["caption"], table.attrs)
        with blaming_settings(name):
            figure = script[name](table)
        with recorded(job.output.png) as draft:
            figure.savefig(draft, metadata={"Description": text})
        # The layout is settled now; working it out again would take as long as drawing.
        figure.set_layout_engine("none")
        with recorded(job.output.pdf) as draft:
            figure.savefig(draft, metadata={"Subject": text, "CreationDate": None})
        with recorded(job.output.csv) as draft:
            table.to_csv(draft, index=False, float_format="%.10g")
        with recorded(job.output.caption) as draft:
            draft.write_text(text + "\n", encoding="utf-8")


def _filled(template: str, facts: dict[str, Any]) -> str:
    environment = Environment(undefined=StrictUndefined, finalize=_readable)
    environment.filters["percent"] = "{:.1%}".format
    return " ".join(environment.from_string(template).render(facts).split())


def _readable(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_readable, value))
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
