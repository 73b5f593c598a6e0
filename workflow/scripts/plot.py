"""Draw one figure, and write its numbers and its caption beside it."""

from typing import Any

from imblogit.plots.output import caption, save
from imblogit.plots.style import styled
from imblogit.receipts import recorded
from imblogit.workflow.artifacts import load_table
from imblogit.workflow.jobs import function, producing

snakemake: Any

with producing(snakemake), styled():
    params, output = snakemake.params, snakemake.output
    table = load_table(snakemake.input.table)
    text = caption(params.caption, params.settings | table.attrs)
    figure = function(params.function)(table)
    for path in (output.png, output.pdf):
        with recorded(path) as draft:
            save(figure, draft, text)
    with recorded(output.csv) as draft:
        table.to_csv(draft, index=False, float_format="%.10g")
    with recorded(output.caption) as draft:
        draft.write_text(text + "\n", encoding="utf-8")
