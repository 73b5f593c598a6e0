import shutil
import subprocess

import pytest

from helpers import ROOT
from steps.captions import as_latex

pytestmark = pytest.mark.slow


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_caption_compiles_with_no_package(tmp_path):
    captions = [path.read_text("utf-8").strip() for path in ROOT.glob("docs/gallery/*.txt")]
    captions.append(r"Users' names: a_b & 5% #1 ~ ^ $ {x} \end <b> | é γδ T")
    assert len(captions) > 30
    figures = "".join(
        f"\\begin{{figure}}{as_latex(text, str(number))}\\end{{figure}}\\clearpage\n"
        for number, text in enumerate(captions)
    )
    source = f"\\documentclass{{article}}\\begin{{document}}\n{figures}\\end{{document}}\n"
    (tmp_path / "paper.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]
