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
EXAMPLES = [
    pytest.param(language, code, id=page.name)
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


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
