"""The paper's figures on a user's data are true, or give way to a plain reason."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr

from common.dataset import Dataset
from common.seeds import stream
from common.tables import drawn, where
from common.theme import styled
from helpers import Checkout, jobs, mixture
from imblogit import theory
from steps.captions import caption
from steps.config import completed
from summaries.claims import judged
from user_data.fit import fitted
from user_data.plot import PLOTS
from user_data.read import two_classes
from user_data.theory import TABLES

SMALL = {"splits": 4}
SETTINGS = completed(
    {
        "dataset_figures": {
            "logits": SMALL,
            "rebalancing": SMALL,
            "reliability": SMALL,
            "learning_curves": {"splits": 2, "largest": [80, 40], "fractions": [0.5, 1]},
        }
    }
)["dataset_figures"]


def read(X, y, rows=1500, **options):
    table = pd.DataFrame(X).add_prefix("x").assign(y=y, **options.pop("columns", {}))
    table.to_parquet("mine.parquet")
    return two_classes(stream(0), {"data": "mine.parquet", "label": "y"} | options, rows)


def table_of(figure, data, **changed):
    experiment = "rebalancing" if figure.startswith("error") else figure
    settings = SETTINGS[experiment] | changed
    fits = fitted(experiment, data, seed=0, **{k: v for k, v in settings.items() if k != "tau"})
    table = fits if "obstacle" in fits.attrs else TABLES[figure](fits, **settings)
    table.attrs = settings | fits.attrs | table.attrs
    return table


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ugly(kind):
    rng = np.random.default_rng(0)
    X, y = mixture(rng, 320, 4 if kind == "inseparable" else 200, mu=1)
    if kind == "counts":
        X = rng.poisson(0.1 * np.exp(X / 2) * rng.lognormal(size=(320, 1)))
    elif kind == "outliers":
        X[::40] *= 1000
    elif kind == "no signal":
        y = rng.permutation(y)
    elif kind == "given away":
        X[:, :50] += 30 * y[:, None]
    elif kind.endswith("rare rows"):
        kept = slice(80 - int(kind.split()[0]), None)
        X, y = X[kept], y[kept]
    return read(X, y)


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "undrawn"),
    [
        *((kind, []) for kind in ("inseparable", "counts", "outliers", "no signal", "given away")),
        ("10 rare rows", ["learning_curves"]),
        ("3 rare rows", list(TABLES)),
    ],
)
def test_each_figure_is_drawn_or_has_a_reason(kind, undrawn):
    data = ugly(kind)
    for figure, plot in PLOTS.items():
        table = table_of(figure, data)
        assert ("obstacle" in table.attrs) == (figure in undrawn), table.attrs
        assert len(judged(f"mine/{figure}", "user_data", table))
        if figure in undrawn:
            assert "'class 1' has " in table.attrs["obstacle"]
            continue
        text = caption("user_data", figure, drawn(table))
        assert "nan" not in text
        if figure.startswith("error"):
            assert ("soft margin" in text) == np.isfinite(data.C)
        with styled():
            plot(drawn(table)).draw_without_rendering()
    assert kind != "inseparable" or np.isfinite(data.C)


@pytest.mark.long
def test_on_a_mixture_the_fits_and_the_forecasts_follow_the_limit():
    X, y = mixture(np.random.default_rng(0), 3000, 300, pi=0.4, mu=2)
    data = Dataset(X, (y > 0).astype(int), np.ones(3000, bool), ["a", "b"], "mixture")
    table = table_of("error_vs_tau", data, largest=240, splits=12)
    limit = theory.max_margin(0.2, 2, 1)
    assert table.attrs["size_for_tau"] == [0.2, 240, 60]
    assert table.attrs["tau_opt"] == pytest.approx(limit.tau_opt, rel=0.25)
    for series in ("fit", "forecast"):
        rows = where(table, series=series, quantity="minority")
        expected = theory.max_margin(0.2, 2, 1, rows.tau).err_minority
        np.testing.assert_allclose(rows.value, expected, atol=0.04)


def test_reliability_on_a_mixture_is_bayes_rule_at_each_share():
    """With many rows of one feature, the balanced fit's logit is the log likelihood ratio."""
    X, y = mixture(np.random.default_rng(0), 30_000, 1, pi=0.5, mu=1)
    data = Dataset(X, (y > 0).astype(int), np.ones(30_000, bool), ["a", "b"], "mixture")
    table = table_of("reliability", data, largest=5000, pi=[0.1], l2=1e-6)
    x = np.linspace(-7, 7, 1401)
    mass = 0.1 * np.diff(ndtr(x - 1)) + 0.9 * np.diff(ndtr(x + 1))
    error = mass @ (expit(2 * x[1:]) - expit(2 * x[1:] - np.log(9))) ** 2
    assert where(table, quantity="calibration_error").value.item() == pytest.approx(error, rel=0.1)
    for series in ("bins", "forecast"):
        rows = where(table, series=series).query("confidence < 0.9")
        expected = rows.confidence / (rows.confidence + 9 * (1 - rows.confidence))
        np.testing.assert_allclose(rows.value, expected, atol=0.04)


def test_the_intervals_cover_the_error_of_new_data_sets():
    rows = []
    for seed in range(60):
        X, y = mixture(np.random.default_rng(seed), 150, 100, pi=0.3, mu=1.5)
        data = Dataset(X, (y > 0).astype(int), np.ones(150, bool), ["a", "b"], "mixture")
        # Pilots of four rows give no forecast, which saves the time.
        table = table_of("error_vs_pi", data, largest=4, pi=[0.5], pi_for_tau=0.5, splits=6)
        rows.append(where(table, quantity="balanced"))
    rows = pd.concat(rows)
    assert np.mean((rows.value - rows.value.mean()).abs() < rows.half_width) > 0.88


@pytest.mark.parametrize("tie", ["groups", "copies"])
def test_related_rows_stay_on_one_side_of_a_split(tie):
    """The classes do not differ, so only a row's relatives could give it away."""
    rng = np.random.default_rng(0)
    donor = np.arange(360) // 4
    X = rng.normal(size=(90, 150))[donor] + (tie == "groups") * rng.normal(size=(360, 150))
    options = {"groups": "donor", "columns": {"donor": donor}} if tie == "groups" else {}
    data = read(X, donor % 3 == 0, **options)
    assert where(table_of("error_vs_pi", data), series="fit", quantity="balanced").value.min() > 0.4
    assert table_of("logits", data).attrs["errors"]["minority"] > 0.5
    assert where(table_of("learning_curves", data), series="fit").value.mean() > 0.4


def test_a_class_in_one_group_gets_a_reason():
    X, y = mixture(np.random.default_rng(0), 200, 50)
    donor = np.where(y > 0, 0, np.arange(200) % 5)
    data = read(X, y, groups="donor", columns={"donor": donor})
    assert "too few groups" in table_of("error_vs_tau", data).attrs["obstacle"]


def test_the_two_classes_are_the_positive_one_or_a_stated_choice():
    y = np.repeat(["a", "b", "c"], [300, 120, 30])
    X = np.random.default_rng(0).normal(size=(450, 5))
    assert read(X, y, positive="c").classes == ["rest", "c"]
    assert read(X, y, positive="a").classes == ["a", "rest"]
    assert read(X, y, ignore=["b"]).classes == ["a", "c"]
    assert read(X, y).source.endswith("b is the rarest class of at least 100 rows")


def test_a_million_rows_are_sampled_and_the_source_says_so():
    X, y = mixture(np.random.default_rng(0), 1_000_000, 4, pi=0.001)
    data = read(X, y)
    assert data.counts() == [1500, 300]
    assert "1,500 + 300 of its 999,000 + 1,000 rows" in data.source


@pytest.mark.long
def test_snakemake_draws_all_five_and_verify_does_not_read_them(tmp_path):
    checkout = Checkout(tmp_path / "checkout")
    X, y = mixture(np.random.default_rng(0), 110, 60, pi=0.09, mu=0)
    labels = np.where(y > 0, r"<b>$\rare_$", "common")
    pd.DataFrame(X).add_prefix("x").assign(y=labels).to_csv(checkout / "t.csv", index=False)
    config = ["datasets={mine: {data: t.csv, label: y}}"]
    checkout.snakemake("quick/results/datasets/mine/claims.html", config=config)
    files = {path.name for path in (checkout / "quick/figures/mine").glob("[!.]*")}
    assert files == {f"{f}.{kind}" for f in PLOTS for kind in ("pdf", "png", "csv", "txt", "tex")}
    page = (checkout / "quick/results/datasets/mine/claims.html").read_text("utf-8")
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "too few rows for a curve" in page
    assert not any(
        "dataset" in job for job in jobs(checkout.snakemake("verify", "-n", config=config))
    )
    assert "diagnose" in jobs(checkout.snakemake("-n", config=config))
