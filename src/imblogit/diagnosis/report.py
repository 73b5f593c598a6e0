"""The self-contained HTML report."""

import base64
import io
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from imblogit.diagnosis import plots
from imblogit.diagnosis.findings import Findings, doubtful
from imblogit.diagnosis.outlook import about_groups
from imblogit.diagnosis.style import styled
from imblogit.diagnosis.words import percent, some, visible
from imblogit.estimators.forecasting.blends import ONLY_BALANCED

TEMPLATE = Path(__file__).with_name("report.html")
_MOST_LISTED = 15


def render(findings: Findings, summary: dict[str, Any], rows: pd.DataFrame) -> str:
    # The browser sets the text, in its own fonts, so a glyph that Matplotlib lacks is no loss.
    with styled(), rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        pictures = {
            "logits": _embedded(plots.logits(findings.contests)),
            "trade_off": _embedded(plots.trade_off(findings.contests)),
            "shape": _embedded(plots.shape(findings.contests)),
            "reliability": _embedded(plots.reliability(findings.reliability)),
        }
        if summary["more_rows"]:
            curves = plots.more_rows(summary["more_rows"], summary["row"])
            pictures["more_rows"] = _embedded(curves)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.finalize = lambda value: visible(value) if type(value) is str else value
    environment.filters |= {"percent": percent, "count": "{:,.0f}".format, "some": some}
    environment.filters["score"] = lambda value: "–" if value is None else f"{value:.2f}"
    mistakes = (
        findings.confusion.stack().rename("n").reset_index().query("`class` != predicted and n > 0")
    )
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(
        summary,
        pictures=pictures,
        focus=[contest.name for contest in findings.contests],
        most_panels=plots.MOST_PANELS,
        mistakes=mistakes.nlargest(_MOST_LISTED, "n").to_dict("records"),
        doubtful=doubtful(rows).to_dict("records"),
        only_balanced=ONLY_BALANCED,
        about_groups=about_groups,
        most_listed=_MOST_LISTED,
    )


def _embedded(figure: Figure) -> dict[str, Any]:
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()
    return {"source": source, "width": round(120 * figure.get_figwidth())}
