"""The self-contained HTML report."""

import html
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from imblogit.core.options import option
from imblogit.core.words import percent, share, some, visible
from imblogit.diagnosis.summary import Summary
from imblogit.forecasting.rebalanced import ONLY_BALANCED
from imblogit.report import plots
from imblogit.report.advice import about_groups

_FILES = "report.html", "views.html", "panel.svg", "style.css"
TEMPLATES = [Path(__file__).with_name(name) for name in _FILES]
# A table of this many lines fits on a screen.
_MOST_LISTED = 15


def render(summary: Summary, document: dict[str, Any]) -> str:
    """The template sees the entries of the `document`, and those given here."""
    data = summary.data
    template = environment_for_pages().get_template(TEMPLATES[0].name)
    return template.render(
        document,
        panels=_panels(summary),
        focus=[pair.name for pair in summary.findings.pairs],
        mistakes=_commonest_mistakes(summary.findings.confusion),
        suspects=summary.suspects,
        about_groups=data.groups and about_groups(summary.group_gain, data.groups, data.row_noun),
        only_balanced=ONLY_BALANCED,
        most_listed=_MOST_LISTED,
    )


def framed(page: str) -> str:
    """For a notebook, out of which the frame keeps the page's styles."""
    size = "width: 100%; height: 48rem; border: 0"
    return f'<iframe sandbox style="{size}" srcdoc="{html.escape(page)}"></iframe>'


def environment_for_pages() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES[0].parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.globals["zip"] = zip
    environment.filters |= {
        "percent": percent,
        "share": share,
        "some": some,
        "count": "{:,.0f}".format,
        "score": lambda value: "–" if pd.isna(value) else f"{value:.2f}",
        "option": lambda name: option(name).strip("`"),
    }
    return environment


def _panels(summary: Summary) -> dict[str, list[plots.Panel]]:
    pairs = summary.findings.pairs
    curves = summary.learning_curves or []
    return {
        "logits": [plots.logits(pair) for pair in pairs],
        "trade_off": [plots.trade_off(pair) for pair in pairs],
        "shape": [plots.shape(pair) for pair in pairs],
        "reliability": [plots.reliability(summary.findings.calibration.reliability)],
        "views": plots.views(summary.views.table) if summary.views else [],
        "more_rows": [plots.more_rows(curve, summary.data.row_noun) for curve in curves],
    }


def _commonest_mistakes(confusion: pd.DataFrame) -> list[dict[str, Any]]:
    cells = confusion.stack().rename("n").reset_index()
    mistakes = cells.query("`class` != predicted and n > 0")
    return mistakes.nlargest(_MOST_LISTED, "n").to_dict("records")
