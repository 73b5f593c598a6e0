"""The self-contained HTML report."""

import base64
import io
import warnings
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from imblogit.diagnosis import plots
from imblogit.diagnosis.findings import Findings
from imblogit.diagnosis.style import styled

TEMPLATE = Path(__file__).with_name("report.html")


def render(findings: Findings, summary: dict[str, Any]) -> str:
    # The browser sets the text, in its own fonts, so a glyph that Matplotlib lacks is no loss.
    with styled(), rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        pictures = {
            "errors": _embedded(plots.errors(findings.classes)),
            "logits": _embedded(plots.logits(findings.contests)),
            "trade_off": _embedded(plots.trade_off(findings.contests)),
            "shape": _embedded(plots.shape(findings.contests)),
            "reliability": _embedded(plots.reliability(findings.reliability)),
        }
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["percent"] = lambda share: "–" if share is None else f"{share:.1%}"
    environment.filters["count"] = "{:,.0f}".format
    template = environment.from_string(TEMPLATE.read_text("utf-8"))
    focus = [contest.name for contest in findings.contests]
    return template.render(summary, pictures=pictures, focus=focus, most_panels=plots.MOST_PANELS)


def _embedded(figure: Figure) -> dict[str, Any]:
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()
    return {"source": source, "width": round(120 * figure.get_figwidth())}
