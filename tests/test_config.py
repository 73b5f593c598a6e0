import pytest
import yaml

from helpers import ROOT
from imblogit.workflow.config import checked


def with_value(key, value):
    config = place = yaml.safe_load((ROOT / "config/config.yaml").read_text("utf-8"))
    *parents, last = key.split(".")
    for parent in parents:
        place = place[parent]
    place[last] = value
    return checked(config, ROOT / "workflow/schemas/config.schema.yaml")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("ofline", True, "no config key 'ofline'. Did you mean 'offline'"),
        ("figures.gmm_logits.mus", 1, "Did you mean 'figures.gmm_logits.mu'"),
        ("figures.gmm_logits.pi", 1.5, "figures.gmm_logits.pi: 1.5 is greater"),
        ("figures.gmm_logits.n", "many", "figures.gmm_logits.n: 'many' is not"),
        ("figures.error_vs_tau.pi", [0.1, 0], "figures.error_vs_tau.pi.1"),
        ("figures.prox", {}, "figures.prox.gamma is missing"),
        ("figures.prox", 3, "figures.prox: 3 is not a mapping"),
        ("datasets.mine", {"data": "x", "lable": "y"}, "Did you mean 'datasets.mine.label"),
    ],
)
def test_a_mistake_names_its_key(key, value, message):
    with pytest.raises(ValueError, match=message):
        with_value(key, value)


def test_numbers_that_arrive_as_text_become_numbers():
    figures = with_value("figures.gmm_logits.n", "500")["figures"]
    assert (figures["gmm_logits"]["n"], figures["ifnb_logits"]["l2"]) == (500, 1e-8)
