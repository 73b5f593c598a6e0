# The checked config, the catalogue of figures, and helpers for the rules.

import atexit
import os
import sys
import time
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import yaml
from snakemake.utils import min_version

min_version("9.27")

CHECKOUT = Path(str(workflow.current_basedir)).parents[1]
SCRIPTS = CHECKOUT / "workflow/scripts"
if sys.path[0] != str(SCRIPTS):
    sys.path.insert(0, str(SCRIPTS))
# The scripts import each other, and the conda environment's post-deploy script installs the checkout.
search_path = [str(SCRIPTS), *os.getenv("PYTHONPATH", "").split(os.pathsep)]
os.environ.update(
    PYTHONPATH=os.pathsep.join(dict.fromkeys(filter(None, search_path))),
    IMBLOGIT_CHECKOUT=str(CHECKOUT),
)

from data.availability import Archives
from imblogit.core.errors import InputError, unknown
from steps import lock, provenance
from steps.changes import list_changes
from steps.config import completed, variants, varied_settings


@contextmanager
def plainly():
    """A mistake of the user's ends the run with its message and no traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


with plainly():
    config.update(completed(config))
    VARIANTS = variants(config)

STARTED = time.time()
ARCHIVES = Archives(config)
FOLDER = Path(config["folder"])
FIGURES = FOLDER / "figures"
RESULTS = FOLDER / "results"
LOGS = FOLDER / "logs"
# The rules that take a list of `changes`, by name.
WATCHED = {}

TOPICS = [
    "truncation",
    "dimension",
    "logistic",
    "rebalancing",
    "high_imbalance",
    "calibration",
    "covariance",
    "multiclass",
    "remedies",
    "prevalence",
    "forecasts",
    "real_data",
    "probes",
    "lecture",
]
THEORY_ALONE = ["prox", "optimal_tau"]
NEED_IFNB = ["ifnb_logits", "real_rebalancing"]
# The figures of the target `embeddings`, and the corpus that each embeds.
CORPORA = {
    "cifar_logits": "cifar10",
    "multiclass_cifar": "cifar10",
    "imdb_logits": "imdb",
    "imdb_reliability": "imdb",
    "probe_layers": "imdb",
}
# The figures of a user's data set, and the experiment that each is drawn from.
EXPERIMENTS = {
    "logits": "logits",
    "error_vs_tau": "rebalancing",
    "error_vs_pi": "rebalancing",
    "reliability": "reliability",
    "learning_curves": "learning_curves",
}


def read_captions(topic):
    return yaml.load((SCRIPTS / topic / "captions.yaml").read_bytes(), yaml.CSafeLoader)


CATALOGUE = {
    name: entry | {"topic": topic}
    for topic in TOPICS
    for name, entry in read_captions(topic).items()
}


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


def changes(rule_name):
    """The input that lists what has changed since the rule's job last ran; see steps/changes.py."""
    WATCHED[rule_name] = None

    @plainly()
    def listed(wildcards):
        named = WATCHED[rule_name]
        outputs = expand(named.output, **dict(wildcards.items()))
        params = {
            key: value(wildcards) if callable(value) else value
            for key, value in named.params.items()
        }
        return local(str(list_changes([str(path) for path in outputs], params)))

    return listed


def look_up_watched_rules():
    """Now, since each later `use rule` of a module puts other rules under the same names."""
    WATCHED.update({name: getattr(rules, name) for name in WATCHED})


def fits(figure):
    """The outputs of fit_NAME, which may take a `{shard}` of the runs."""
    if figure in THEORY_ALONE:
        return []
    shards = range(min(config["shards"], settings(figure).get("runs", 1)))
    return sorted(set(expand(getattr(rules, f"fit_{figure}").output, shard=shards)))


def figures_of(target):
    """Those of `all` or of `embeddings`."""
    names = [name for name in CATALOGUE if (name in CORPORA) == (target == "embeddings")]
    return [name for name in names if name != "probe_layers" or has_layers()]


def has_layers():
    """Features that stand in for the network have only one layer."""
    return config["imdb_features"] is None or config["imdb_layers"] is not None


def buildable(target):
    """The target's figures, but for those whose data cannot be had."""
    return [name for name in figures_of(target) if name not in NEED_IFNB or has_ifnb()]


@cache
@plainly()
def has_ifnb():
    """Without it, the run goes on and says so at the end."""
    if obstacle := ARCHIVES.obstacle("ifnb"):
        left_out = f"Left out {', '.join(NEED_IFNB)} and half of real_learning_curves."
        atexit.register(print, left_out, obstacle, file=sys.stderr)
    return not obstacle


def learning_curve_data(_):
    return ["ifnb", "pbmc_pilot"] if has_ifnb() else ["pbmc_pilot"]


def figure_files(names, kinds=("pdf", "png", "csv", "txt", "tex")):
    return expand(FIGURES / "{name}.{kind}", name=names, kind=kinds)


def labels(figure, kind):
    """For Snakemake's report. The folder tells a sweep's figures from the default ones."""
    return {"figure": figure, "file": kind, "folder": str(FIGURES)}


def table_file(figure, results=RESULTS):
    """A user's figure is named DATASET/FIGURE."""
    dataset, _, name = figure.rpartition("/")
    return (results / "datasets" / dataset if dataset else results) / f"tables/{name}.parquet"


def topic_of(figure):
    return CATALOGUE[figure]["topic"] if figure in CATALOGUE else "user_data"


def target_of(wildcards):
    return "embeddings" if wildcards.prefix else "all"


def dataset_figures(wildcards):
    return [f"{wildcards.dataset}/{figure}" for figure in EXPERIMENTS]


def swept(_):
    """The variant, the figure, its topic and its table, for each table of the sweep."""
    if not VARIANTS:
        sys.exit("Error: There is nothing to sweep. Set sweep.figures and sweep.variants.")
    known = [*CATALOGUE, *expand("{d}/{f}", d=config["datasets"], f=EXPERIMENTS)]
    for figure in set(config["sweep"]["figures"]) - set(known):
        sys.exit(f"Error: Config key sweep.figures: {unknown('figure', figure, known)}")
    return [
        {
            "variant": variant,
            "figure": figure,
            "topic": topic_of(figure),
            "table": str(table_file(figure, Path(its_config["folder"]) / "results")),
            "picture": str(Path(its_config["folder"]) / f"figures/{figure}.pdf"),
        }
        for variant, its_config in ({"default": config} | VARIANTS).items()
        for figure in config["sweep"]["figures"]
    ]


@plainly()
def archive(name):
    return local(str(ARCHIVES.require(name)))


@plainly()
def corpus_files(wildcards):
    """The archive and any features that stand in for the network; otherwise it must be installed."""
    corpus = CORPORA[wildcards.figure]
    key = "imdb_layers" if wildcards.figure == "probe_layers" else f"{corpus}_features"
    if features := ARCHIVES.local(key):
        return [archive(corpus), local(str(features))]
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            "Embedding needs torch and transformers. Install them with `make install-embed` or "
            f"`pip install -e '.[embed]'`, or give features with `--config {key}=PATH.npy`."
        )
    return [archive(corpus)]


def embedding_settings(wildcards):
    corpus = CORPORA[wildcards.figure]
    sizes = seeded(wildcards.figure, "classes", "pi", "counts")
    if wildcards.figure == "probe_layers":
        return sizes | {"corpus": corpus, "network": config["embed"]["layers"], "layers": True}
    return sizes | {"corpus": corpus, "network": config["embed"][corpus]}


def dataset_entry(wildcards):
    if wildcards.dataset not in config["datasets"]:
        sys.exit(f"Error: {unknown('data set', wildcards.dataset, config['datasets'])}")
    return config["datasets"][wildcards.dataset]


def experiment_settings(wildcards):
    """One fit serves every τ, so that setting is left to the next step."""
    given = config["dataset_figures"][wildcards.experiment]
    return {key: given[key] for key in given if key != "tau"} | {"seed": config["seed"]}


def user_files(*keys):
    def named(wildcards):
        entry = dataset_entry(wildcards)
        return {key: local(os.path.expanduser(entry[key])) for key in keys if key in entry}

    return named


def memory_for_reading(_, input):
    """In MB. Stored cells are read a block at a time, and anything else whole."""
    in_blocks = Path(input.data).suffix.lower() in (".h5ad", ".zarr")
    return 2000 + (0.5 if in_blocks else 20) * input.size_mb


@plainly()
def lock_folder():
    lock.hold(RESULTS)


@plainly()
def finish_run():
    """Write the manifest, and say how the claims stand in each article that this run wrote."""
    provenance.write_manifest(RESULTS / "manifest.json", [RESULTS, FIGURES, FOLDER / "sweeps"])
    for article in sorted(RESULTS.rglob("*claims.html")):
        written = provenance.location(article)
        if written.exists() and written.stat().st_mtime > STARTED:
            # It needs pandas, which a run that wrote no article should not wait for.
            from common.verdict import read_claims, standing

            lines = standing(read_claims(article.with_suffix(".csv")))
            # A user's data need not bear the claims out, so its page alone lists the rest.
            shown = lines if article.parent == RESULTS else lines[:1]
            print(*shown, f"Details: {article}", sep="\n", flush=True)
