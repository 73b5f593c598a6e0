"""What the verdict and the report say."""

import re
from xml.etree import ElementTree

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import imblogit
from helpers import cell_table, mixture
from imblogit.core.words import percent


@pytest.fixture(scope="module")
def result():
    X, y = mixture(np.random.default_rng(0), 600, 20, pi=0.05)
    X[100] = 4 * X[:30].mean(axis=0)
    obs = pd.DataFrame({"type": np.where(y > 0, "NK", "T\x01"), "donor": np.arange(600) % 4})
    cells = anndata.AnnData(X, obs.rename("c{}".format))
    return imblogit.diagnose(cells, label="type", groups="donor", positive="NK")


def test_the_scores_are_scikit_learn_s_of_the_left_out_rows(result):
    rows, nk = result.rows, result.classes.loc["NK"]
    own, called = rows.label == "NK", rows.predicted == "NK"
    assert nk.precision == pytest.approx(metrics.precision_score(own, called))
    assert nk.f1 == pytest.approx(metrics.f1_score(own, called))
    assert nk.auc == pytest.approx(metrics.roc_auc_score(own, rows.loo_logit_NK))
    assert nk.average_precision == pytest.approx(
        metrics.average_precision_score(own, rows.loo_logit_NK)
    )
    np.testing.assert_array_equal(
        result.confusion, metrics.confusion_matrix(rows.label, rows.predicted)
    )
    wrong = (own != called).groupby(rows.group).mean()
    assert {name: g["error"] for name, g in result.summary["by_group"].items()} == pytest.approx(
        dict(wrong)
    )


def test_the_verdict_gives_the_cost_of_rebalancing(result):
    assert re.search(r"Only .* of the cells called NK really are", str(result))
    assert re.search(r"In return .* the precision of NK falls", " ".join(result.summary["details"]))
    assert len(result.summary["verdict"]) <= 4


def test_the_report_s_order_and_its_pictures(result):
    page = result.report
    assert re.findall("<(?:h2|summary)>(\\w+ \\w+|\\w+)", page) == [
        *("Errors and", "What is", "Errors by", "The cells", "Markers", "Would more", "Logits")
    ]
    assert re.search(r'anywhere">(\w+)', page)[1] == "c100"
    assert "\x01" not in page + str(result)
    pictures = [ElementTree.fromstring(svg) for svg in re.findall("<svg.*?</svg>", page, re.DOTALL)]
    assert len(pictures) == 6
    assert not any("nan" in path.get("d") for svg in pictures for path in svg.iter("path"))
    assert result._repr_html_().startswith("<iframe")


@pytest.mark.long
def test_sentences_stay_true_and_short_at_the_extremes():
    assert "told apart" not in str(imblogit.diagnose(cell_table(), label="type", recall=0.999))
    noise = cell_table().assign(type=np.arange(60) % 2)
    assert "told apart" in str(imblogit.diagnose(noise, label="type"))
    X = np.random.default_rng(0).normal(size=(1002, 3))
    verdict = imblogit.diagnose(X, labels=np.arange(1002) % 334).summary["verdict"]
    assert "guessing gives 99.70%" in verdict[0]
    assert max(map(len, verdict)) < 300
    assert [percent(share) for share in (0.0011, 0.0014, 0.25, 0)] == [
        "0.11%",
        "0.14%",
        "25.0%",
        "0.0%",
    ]
