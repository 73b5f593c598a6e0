"""What a topic's plot.py does when a rule runs it: a figure, its numbers and its caption."""

from collections.abc import Callable, Mapping

import pandas as pd
from matplotlib.figure import Figure

from common.style import notice
from common.tables import drawn
from common.theme import styled
from imblogit.core.files import atomic_write
from steps.artifacts import load_table
from steps.captions import as_latex, caption
from steps.logs import Job, producing


def plot(job: Job, functions: Mapping[str, Callable[[pd.DataFrame], Figure]]) -> None:
    """Data that cannot give the figure gets the reason in its place."""
    with producing(job), styled():
        table = load_table(job.input.table)
        if text := table.attrs.get("obstacle"):
            table = pd.DataFrame(columns=["series", "quantity", "value"])
            figure = notice(text)
        else:
            table = drawn(table)
            text = caption(job.params.topic, job.params.figure, table)
            figure = functions[job.params.figure](table)

        with atomic_write(job.output.png) as draft:
            figure.savefig(draft, metadata={"Description": text})
        # The layout is settled now; working it out again would take as long as drawing.
        figure.set_layout_engine("none")
        with atomic_write(job.output.pdf) as draft:
            figure.savefig(draft, metadata={"Subject": text, "CreationDate": None})
        with atomic_write(job.output.csv) as draft:
            table.to_csv(draft, index=False, float_format="%.10g")
        with atomic_write(job.output.caption) as draft:
            draft.write_text(text + "\n", encoding="utf-8")
        with atomic_write(job.output.latex) as draft:
            draft.write_text(as_latex(text, job.params.label), encoding="utf-8")
