import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

from imblogit.cli import main
from imblogit.diagnosis.reading import Selection, read_training, training_views
from imblogit.readers.sheet import Layout

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


def mixture(rng, n, d, pi=0.25, mu=1.5):
    y = np.where(np.arange(n) < np.ceil(n * pi), 1.0, -1.0)
    return rng.normal(size=(n, d)) + y[:, None] * mu / np.sqrt(d), y


def cell_table(n=60, seed=0):
    rng = np.random.default_rng(seed)
    X, y = mixture(rng, n, 4)
    table = pd.DataFrame(X.round(3), columns=["CD3E", "CD8A", "ID2", "gene 4"])
    table.insert(0, "id", [f"cell{i:03}" for i in range(n)])
    return table.assign(type=np.where(y > 0, "rare cell", "common cell"), donor=np.arange(n) % 3)


def imblogit(*arguments, fails=False):
    """What the command printed. It must end as expected, and never with a traceback."""
    result = CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output if fails else result.stdout


def python(code, **environment):
    run = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr[-2000:]
    return run.stdout


def read_labelled(data, **options):
    """As `diagnose` reads its data."""
    layout = Layout(**{key: options.pop(key) for key in vars(Layout()).keys() & options.keys()})
    selection = Selection(layout, **options)
    return read_training(*training_views(data, selection).values(), selection).rows


def write_archive(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def jobs(output):
    """The rules of the jobs with a script that a run lists."""
    listed = re.findall(r"^(?:local)?rule (\S+):$", output, re.MULTILINE)
    return sorted(name for name in listed if name != "all")


class Checkout:
    """A copy of the project that a test may run in and edit."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("src", "workflow", "config", "profiles"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("Snakefile", "pyproject.toml", "constraints.txt", "README.md"):
            shutil.copy(ROOT / name, folder / name)
        self.environment = os.environ | {"PYTHONPATH": str(folder / "src")}

    def __truediv__(self, name):
        return self.folder / name

    def edit(self, name, old, new):
        source = (self / name).read_text("utf-8")
        assert old in source
        (self / name).write_text(source.replace(old, new), "utf-8")

    def command(self, *arguments, config=(), cores=2):
        quick = ["--configfile", "config/quick.yaml", "--config", "offline=True", *config]
        return [sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores), *quick]

    def snakemake(self, *arguments, fails=False, **options):
        return self.run(self.command(*arguments, **options), fails=fails)

    def run(self, command, cwd=None, fails=False):
        result = subprocess.run(
            command,
            cwd=cwd or self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert bool(result.returncode) == fails, result.stdout[-3000:]
        return result.stdout

    def outputs(self):
        """Every figure and table, by name."""
        quick = self.folder / "quick"
        paths = [*quick.glob("figures/[!.]*"), *quick.glob("results/tables/[!.]*")]
        return {path.name: path.read_bytes() for path in [*paths, *quick.glob("results/claims.*")]}
