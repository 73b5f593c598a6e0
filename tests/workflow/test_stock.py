"""The workflow uses only Snakemake's documented interface, and so Snakemake's own features work."""

import re
import subprocess
import sys
from zipfile import ZipFile

import pandas as pd
import pytest
import yaml

from helpers import BIN, ROOT, Checkout, jobs

PROX = "quick/figures/prox.pdf"
DOCUMENTED_IMPORTS = {
    "from snakemake.iocontainers import snakemake",
    "from snakemake.utils import min_version",
    "from snakemake.utils import update_config",
}
UNDOCUMENTED = [
    r"\bworkflow\.(?!current_basedir\b|rst\b|\s)",
    r"[(,=] *workflow *[,)]",
    r"\brules\.\w+\.(?!output\b|params\b)",
    r"\b(?:snakemake|job)\.(?!(?:input|output|params|wildcards|log|rule|iocontainers|utils)\b)\w",
    r"globals\(\)|setattr\(|getLogger|forkserver",
]


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "checkout")


def undocumented(source):
    imports = re.findall(r"(?:from|import) snakemake\b.+", source)
    uses = [use for pattern in UNDOCUMENTED for use in re.findall(pattern, source)]
    return [*set(imports) - DOCUMENTED_IMPORTS, *uses]


def test_no_private_state_is_read_or_patched():
    for path in (
        ROOT / "Snakefile",
        *ROOT.glob("workflow/**/*.smk"),
        *ROOT.glob("workflow/**/*.py"),
    ):
        assert not undocumented(path.read_text("utf-8")), path


@pytest.mark.parametrize(
    "line",
    [
        "workflow.dag.forcefiles.update(outputs)",
        "files = workflow.overwrite_configfiles",
        "complete_rules(workflow, logs)",
        "from snakemake.script import PythonScript",
        "import snakemake.cli",
        "rules.all.rule.set_log(path)",
        "logging.getLogger('snakemake.logging')",
        "job._params_store",
        "steps.fit(globals())",
    ],
)
def test_each_kind_of_patch_is_seen(line):
    assert undocumented(line)


@pytest.mark.long
@pytest.mark.parametrize("profile", ["profiles/slurm", "site"])
def test_every_job_gets_the_profile_s_resources(checkout, profile):
    text = (checkout / "profiles/slurm/config.yaml").read_text().replace("# slurm_", "slurm_")
    settings = yaml.safe_load(text.replace("mem_mb: 1000", "mem_mb: 1234"))
    # The trials run it on a real Slurm, whose plugin is an extra.
    del settings["executor"]
    (checkout / profile).mkdir(exist_ok=True)
    (checkout / profile / "config.yaml").write_text(yaml.dump(settings))
    output = checkout.snakemake("-n", "--profile", profile)
    resources = re.findall("^ +resources: .*", output, re.MULTILINE)
    assert len(resources) == len(jobs(output)) + 1 > 80
    assert all("slurm_account=my_account" in line for line in resources)
    assert all("slurm_partition=my_partition" in line for line in resources)
    # Two rules ask for more memory themselves.
    assert sum("mem_mb=1234" in line for line in resources) == len(resources) - 2


@pytest.mark.long
def test_it_runs_as_a_module_with_a_benchmark(checkout, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/Snakefile").write_text("""
module paper:
    snakefile: "../checkout/Snakefile"
    config: {"seed": 3, "offline": True, "figures": {"margin_geometry": {"n": 40}}}
    prefix: "paper"

use rule * from paper as paper_*

use rule fit_margin_geometry from paper as paper_fit_margin_geometry with:
    benchmark: "fit.tsv"
""")
    names = "prox", "optimal_tau", "margin_geometry"
    command = [sys.executable, "-m", "snakemake", *(f"paper/figures/{n}.pdf" for n in names), "-c2"]
    assert len(jobs(checkout.run(command, tmp_path / "mine"))) == 7
    assert "n = 40" in (tmp_path / "mine/paper/figures/margin_geometry.txt").read_text("utf-8")
    assert pd.read_csv(next((tmp_path / "mine").rglob("fit.tsv")), sep="\t").s.item() > 0
    checkout.edit(
        "workflow/scripts/rebalancing/ratio.py", "import numpy", "import numpy as _, numpy"
    )
    assert len(jobs(checkout.run([*command, "-n"], tmp_path / "mine"))) == 4


@pytest.mark.long
def test_an_edit_is_a_named_cause_until_it_is_touched(checkout):
    checkout.snakemake(PROX)
    checkout.edit("workflow/scripts/common/style.py", "COLOURS = {", "# An edit.\nCOLOURS = {")
    for options in (["-n"], ["-n", "--rerun-triggers", "mtime"]):
        output = checkout.snakemake(PROX, *options)
        assert jobs(output) == ["plot_prox"]
        assert "Changed since the last run: the code scripts/common/style.py" in output
        assert "reason: Updated input files: .changes/quick/figures/prox.pdf/changes.json" in output
    assert not re.search("drawn|Claims", checkout.snakemake(PROX, "--touch"))
    output = checkout.snakemake(PROX)
    assert "Nothing to be done" in output
    assert "Changed" not in output
    checkout.edit("workflow/scripts/common/style.py", "# An edit.", "# Another.")
    assert jobs(checkout.snakemake(PROX, "-n")) == ["plot_prox"]


@pytest.mark.long
def test_the_report_of_one_figure_holds_its_files_and_caption(checkout):
    checkout.snakemake(PROX)
    output = checkout.snakemake(PROX, "--report", "report.zip")
    assert not re.search("Unknown target|ERROR", output)
    with ZipFile(checkout / "report.zip") as report:
        names = {name.rpartition("/")[2] for name in report.namelist()}
        assert b"Training moves a row" in report.read("report/report.html")
    assert {"prox.pdf", "prox.png", "prox.csv"} <= names
    assert '"snakemake[reports]' in (ROOT / "pyproject.toml").read_text()


def test_a_missing_import_is_named_by_lint_and_shown_as_a_bug(checkout):
    script = "workflow/scripts/logistic/theory.py"
    checkout.edit(script, "import crossed, curves,", "import curves,")
    lint = subprocess.run([BIN / "ruff", "check", script], cwd=checkout.folder, capture_output=True)
    assert b"Undefined name `crossed`" in lint.stdout
    output = checkout.snakemake(PROX, fails=True)
    assert re.search("Traceback.*in prox.*NameError: name 'crossed'", output, re.DOTALL)
    assert "See the settings" not in output


def test_github_s_actions_are_of_versions_that_run_on_node_24():
    first = {"checkout": 5, "setup-python": 6, "upload-artifact": 6}
    text = (ROOT / ".github/workflows/checks.yml").read_text()
    used = dict(re.findall(r"uses: actions/([\w-]+)@v(\d+)", text))
    assert used.keys() == first.keys()
    assert all(int(used[name]) >= first[name] for name in first)
