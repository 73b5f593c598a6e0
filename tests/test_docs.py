import os
import re
import subprocess
import sys

import pytest

from helpers import BIN, ROOT

PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/*.md"),
    ROOT / "config/README.md",
    ROOT / "figures/README.md",
]
RUNNERS = {"python": [sys.executable, "-c"], "sh": ["sh", "-ec"]}
LONG = "cells.md", "tables.md", "related-rows.md", "planning.md"
EXAMPLES = [
    pytest.param(
        language, code, id=page.name, marks=[pytest.mark.long] if page.name in LONG else []
    )
    for page in sorted(PAGES)
    for language, code in re.findall(
        r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.DOTALL
    )
]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(tmp_path, language, code):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    run = subprocess.run(
        [*RUNNERS[language], code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in PAGES:
        links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        for name, anchor in links:
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"
