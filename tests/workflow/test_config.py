import pytest
import yaml

from common.seeds import stream
from data.pbmc import pbmc
from figures import fitted
from helpers import ROOT
from steps.config import checked, completed, variants
from steps.logs import blaming_settings


def with_value(key, value):
    config = place = yaml.safe_load((ROOT / "config/config.yaml").read_text("utf-8"))
    *parents, last = key.split(".")
    for parent in parents:
        place = place[parent]
    place[last] = value
    return checked(config)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("ofline", True, "no config key 'ofline'. Did you mean 'offline'"),
        ("figures.gmm_logits.mus", 1, "Did you mean 'figures.gmm_logits.mu'"),
        ("figures.gmm_logits.pi", 1.5, "figures.gmm_logits.pi: 1.5 is greater"),
        ("figures.gmm_logits.n", "many", "figures.gmm_logits.n: 'many' is not"),
        ("figures.error_vs_tau.pi", [0.1, 0], "figures.error_vs_tau.pi.1"),
        ("figures.regularization_path.penalty.count", 2, "regularization_path.penalty.count: 2"),
        ("figures.gmm_logits.mu", float("nan"), "figures.gmm_logits.mu: 'nan' is not"),
        ("figures.gmm_logits.n", 2.5, "figures.gmm_logits.n: 2.5 is not"),
        ("figures.error_vs_tau.sizes", [{"n": 9}], "error_vs_tau.sizes.0: 'd' is a required"),
        ("figures.prox", 3, "figures.prox: 3"),
        ("datasets.mine", {"data": "x", "lable": "y"}, "Did you mean 'datasets.mine.label"),
    ],
)
def test_a_mistake_names_its_key(key, value, message):
    with pytest.raises(ValueError, match=message):
        with_value(key, value)


def test_numbers_that_arrive_as_text_become_numbers():
    figures = with_value("figures.gmm_logits.n", "500")["figures"]
    assert (figures["gmm_logits"]["n"], figures["ifnb_logits"]["l2"]) == (500, 1e-8)


@pytest.mark.parametrize("written", ['"01"', "01", '"1.1"', "1.10", "yes", "1e3", "2024-01-01"])
def test_a_class_is_named_as_it_was_written(tmp_path, written):
    path = tmp_path / "mine.yaml"
    path.write_text(f"datasets: {{01: {{data: x, positive: {written}, drop: [a, {written}]}}}}")
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text("utf-8"))
    entry = checked(config | yaml.safe_load(path.read_text()), [path])["datasets"]["01"]
    assert entry["positive"] == entry["drop"][1] == written.strip('"')


@pytest.mark.long
def test_few_rows_work_or_name_their_setting():
    def remedies(n):
        config = with_value("figures.remedies.n", n)
        config["figures"]["remedies"]["runs"] = 1
        cells = pbmc(stream(0), minority="CD8+ Cytotoxic T")
        with blaming_settings("remedies"):
            return fitted(config, "remedies", [cells])

    assert remedies(50).balanced.between(0, 1).all()
    with pytest.raises(ValueError, match=r"3 minority rows.*figures\.remedies"):
        remedies(20)


def test_the_first_released_config_opens():
    config = checked(yaml.safe_load((ROOT / "tests/data/config1.yaml").read_text("utf-8")))
    assert config.keys() == with_value("seed", 0).keys()
    assert config["figures"]["pbmc_logits"]["splits"] == 20


def test_the_schema_s_defaults_are_the_config_s():
    config = with_value("seed", 0)
    older = {key: value for key, value in config.items() if key not in ("dataset_figures", "sweep")}
    older["figures"] = {k: v for k, v in config["figures"].items() if k != "real_rebalancing"}
    assert checked(older) == config


def test_names_are_read_as_written_from_the_command_line_s_file(tmp_path, monkeypatch):
    (tmp_path / "mine.yaml").write_text("datasets: {a: {data: x, positive: yes, label: 01}}")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["snakemake", "-n", "--configfile", "mine.yaml", "-c2"])
    entry = completed(yaml.safe_load((tmp_path / "mine.yaml").read_text()))["datasets"]["a"]
    assert (entry["positive"], entry["label"]) == ("yes", "01")


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ({"a": {"sed": 1}}, "In sweep.variants.a: .*Did you mean 'seed'"),
        ({"a": {"figures": {"prox": {"gamma": [-1]}}}}, "variants.a: .*figures.prox.gamma.0"),
        ({"a": {"folder": "."}}, "cannot set 'folder'"),
        ({"default": {"seed": 1}}, "unchanged settings"),
        ({"..": {"seed": 1}}, "sweep.variants"),
        ({}, "needs both"),
    ],
)
def test_a_mistake_in_a_sweep_names_its_variant(named, message):
    with pytest.raises(ValueError, match=message):
        variants(completed({"sweep": {"figures": ["prox"], "variants": named}}))
