# The checked config, and helpers for the rules.

import atexit
import os
import sys
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec

from snakemake.utils import min_version

min_version("9.27")

CHECKOUT = Path(workflow.basedir)
SCRIPTS = CHECKOUT / "workflow/scripts"
sys.path.insert(0, str(SCRIPTS))
# The scripts import each other, and the conda environment's post-deploy script installs the checkout.
search = os.pathsep.join(filter(None, [str(SCRIPTS), os.getenv("PYTHONPATH")]))
os.environ.update(PYTHONPATH=search, IMBLOGIT_CHECKOUT=str(CHECKOUT))

from common import lock
from common.config import checked
from common.forking import fork_scripts
from common.progress import show_progress
from common.recipes import write_manifest
from common.rules import complete_rules
from data.availability import Archives
from imblogit import InputError


@contextmanager
def plainly():
    """A mistake of the user's ends the run with its message and no traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


with plainly():
    files = [*reversed(workflow.overwrite_configfiles), CHECKOUT / "config/config.yaml"]
    config.update(checked(config, CHECKOUT / "workflow/schemas/config.schema.yaml", files))
FOLDER, ARCHIVES = Path(config["folder"]), Archives(config)
FIGURES, RESULTS = FOLDER / "figures", FOLDER / "results"
atexit.register(sys.stderr.writelines, LAST_WORDS := [])
# The figures of the target `embeddings`, and the corpus that each embeds.
CORPORA = dict.fromkeys(["cifar_logits", "multiclass_cifar"], "cifar10")
CORPORA |= dict.fromkeys(["imdb_logits", "imdb_reliability"], "imdb")


report: "../report/workflow.rst"


wildcard_constraints:
    shard=r"\d+",
    dataset=r"[\w.-]+",


def settings(figure, *keys):
    """The figure's settings, or only those named. A step reruns when the ones it takes change."""
    if figure not in config["figures"]:
        sys.exit(f"Error: Config key figures.{figure} is missing.")
    return {
        key: value for key, value in config["figures"][figure].items() if key in keys or not keys
    }


def seeded(figure, *keys):
    return settings(figure, *keys) | {"seed": config["seed"]}


def fits(figure):
    """The outputs of fit_NAME, which may take a `{shard}` of the runs; none for theory alone."""
    if not workflow.is_rule(f"fit_{figure}"):
        return []
    shards = range(min(config["shards"], settings(figure).get("runs", 1)))
    return sorted(set(expand(getattr(rules, f"fit_{figure}").output, shard=shards)))


def figures_of(target):
    """Those of `all` or of `embeddings`."""
    return [name for name in CATALOGUE if (name in CORPORA) == (target == "embeddings")]


@cache
@plainly()
def buildable(target):
    """Without ifnb, the default target goes on and says so at the end."""
    names = figures_of(target)
    if target == "all" and (obstacle := ARCHIVES.obstacle("ifnb")):
        names.remove("ifnb_logits")
        LAST_WORDS.append(f"Left out ifnb_logits, and half of real_learning_curves. {obstacle}\n")
    return names


def figure_files(target):
    return expand(
        FIGURES / "{name}.{kind}", name=buildable(target), kind=["pdf", "png", "csv", "txt"]
    )


def target_of(wildcards):
    return "embeddings" if wildcards.prefix else "all"


def topic_tables(wildcards):
    names = [n for n in buildable(wildcards.target) if CATALOGUE[n]["topic"] == wildcards.topic]
    return [RESULTS / f"tables/{name}.parquet" for name in names]


def topic_claims(wildcards):
    topics = sorted({CATALOGUE[name]["topic"] for name in buildable(target_of(wildcards))})
    return [RESULTS / f"claims/{target_of(wildcards)}/{topic}.parquet" for topic in topics]


@plainly()
def archive(name):
    return ARCHIVES.require(name)


@plainly()
def corpus_files(wildcards):
    """The archive and any features that stand in for the network; otherwise it must be installed."""
    key = f"{CORPORA[wildcards.figure]}_features"
    features = ARCHIVES.local(key)
    if not features and not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            "Embedding needs torch and transformers. Install them with `make install-embed` or "
            f"`pip install -e '.[embed]'`, or give features with `--config {key}=PATH.npy`."
        )
    return [archive(CORPORA[wildcards.figure]), *filter(None, [features])]


def embedding_settings(wildcards):
    corpus = CORPORA[wildcards.figure]
    sizes = seeded(wildcards.figure, "classes", "pi", "counts")
    return sizes | {"corpus": corpus, "network": config["embed"][corpus]}


def user_files(wildcards):
    entry, keys = config["datasets"][wildcards.dataset], ["data", "labels", "test", "test_labels"]
    return {key: Path(entry[key]).expanduser() for key in keys if key in entry}


@plainly()
def lock_folder():
    lock.hold(RESULTS)


def record_run():
    write_manifest(RESULTS / "manifest.json", [RESULTS, FIGURES])


def memory_for_diagnosis(_, input):
    """In MB. Stored cells are read a block at a time, and anything else whole."""
    in_blocks = Path(input.data).suffix.lower() in (".h5ad", ".zarr")
    return 2000 + (0.5 if in_blocks else 20) * input.size_mb
