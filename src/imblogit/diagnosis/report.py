"""The self-contained HTML report."""

from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from imblogit.diagnosis import plots
from imblogit.diagnosis.findings import Findings, doubtful
from imblogit.diagnosis.outlook import about_groups
from imblogit.diagnosis.words import percent, some, visible
from imblogit.estimators.forecasting.blends import ONLY_BALANCED

TEMPLATES = [Path(__file__).with_name(name) for name in ("report.html", "panel.svg")]
_MOST_LISTED = 15


def render(findings: Findings, summary: dict[str, Any], rows: pd.DataFrame) -> str:
    panels = {
        draw.__name__: [draw(contest) for contest in findings.contests]
        for draw in (plots.logits, plots.trade_off, plots.shape)
    }
    panels["reliability"] = [plots.reliability(findings.reliability)]
    curves = summary["more_rows"] or {}
    panels["more_rows"] = [plots.more_rows(name, curves[name], summary["row"]) for name in curves]
    loader = FileSystemLoader(TEMPLATES[0].parent)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.finalize = lambda value: visible(value) if type(value) is str else value
    environment.filters |= {"percent": percent, "count": "{:,.0f}".format, "some": some}
    environment.filters["score"] = lambda value: "–" if value is None else f"{value:.2f}"
    mistakes = (
        findings.confusion.stack().rename("n").reset_index().query("`class` != predicted and n > 0")
    )
    return environment.get_template(TEMPLATES[0].name).render(
        summary,
        panels=panels,
        focus=[contest.name for contest in findings.contests],
        mistakes=mistakes.nlargest(_MOST_LISTED, "n").to_dict("records"),
        doubtful=doubtful(rows),
        only_balanced=ONLY_BALANCED,
        about_groups=about_groups,
        most_listed=_MOST_LISTED,
        zip=zip,
    )
