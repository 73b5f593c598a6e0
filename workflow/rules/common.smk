# The checked config, and helpers for the rules.

import atexit
import os
import sys
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec

from snakemake.utils import min_version

from imblogit.workflow import lock
from imblogit.workflow.availability import Archives
from imblogit.workflow.config import checked
from imblogit.workflow.manifest import write_manifest
from imblogit.workflow.plan import Plan
from imblogit.workflow.reruns import follow_recipes
from imblogit.workflow.source_code import modules

min_version("9.10")


@contextmanager
def plainly():
    """A mistake of the user's ends the run with its message and no traceback."""
    try:
        yield
    except ValueError as error:
        sys.exit(f"Error: {error}")


CHECKOUT = Path(workflow.basedir)
ENVIRONMENT = str(CHECKOUT / "workflow/envs/imblogit.yaml")
# Snakemake builds that environment away from the checkout, which its post-deploy script installs.
os.environ.update(IMBLOGIT_CHECKOUT=str(CHECKOUT))
with plainly():
    schema = CHECKOUT / "workflow/schemas/config.schema.yaml"
    files = [*reversed(workflow.overwrite_configfiles), CHECKOUT / "config/config.yaml"]
    config.update(checked(config, schema, files))
SETTINGS = config["figures"]
PLAN = Plan(config, CHECKOUT)
FIGURES, RESULTS, LOGS = PLAN.figures, PLAN.results, PLAN.logs
ARCHIVES = Archives(config)


report: "../report/workflow.rst"


wildcard_constraints:
    figure="|".join(PLAN.catalogue),
    shard=r"\d+",
    dataset=r"[\w.-]+",


@plainly()
def archive(name):
    return ARCHIVES.require(name)


@cache
@plainly()
def buildable(target):
    """The target's figures. Without ifnb, the default target goes on and says so at the end."""
    names = PLAN.names(target)
    if target == "all" and (obstacle := ARCHIVES.obstacle("ifnb")):
        names.remove("ifnb_logits")
        atexit.register(print, f"Left out ifnb_logits. {obstacle}", file=sys.stderr)
    return names


def corpus(wildcards):
    return PLAN.catalogue[wildcards.figure]["corpus"]


@plainly()
def precomputed(wildcards):
    """The features that stand in for the network, if any; otherwise it must be installed."""
    key = f"{corpus(wildcards)}_features"
    features = ARCHIVES.local(key)
    if not features and not (find_spec("torch") and find_spec("transformers")):
        raise ValueError(
            "Embedding needs torch and transformers. Install them with `make install-embed` or "
            f"`pip install -e '.[embed]'`, or give features with `--config {key}=PATH.npy`."
        )
    return features or []


def only(settings, *keys):
    return {key: settings[key] for key in keys if key in settings}


def need(resource, default):
    """What the catalogue says that a figure's fit needs."""
    return lambda wildcards: PLAN.catalogue[wildcards.figure].get(resource, default)


def claims_target(wildcards):
    return "embeddings" if wildcards.prefix else "all"


def user_files(wildcards):
    entry = only(config["datasets"][wildcards.dataset], "data", "labels", "test", "test_labels")
    return {key: Path(path).expanduser() for key, path in entry.items()}


@plainly()
def lock_folder():
    lock.hold(RESULTS)


def record_run():
    write_manifest(RESULTS / "manifest.json", [RESULTS, FIGURES])
