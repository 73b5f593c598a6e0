import pandas as pd
import pytest

from helpers import Checkout, jobs

SWEEP = """sweep={figures: [prox, margin_geometry], variants: {
    few-1.0: {figures: {margin_geometry: {n: 30}, prox: {gamma: [2, 3]}}}, again: {seed: 1}}}"""


@pytest.mark.long
def test_a_sweep_gathers_each_variant_s_numbers_beside_the_default_ones(tmp_path):
    checkout = Checkout(tmp_path)
    checkout.snakemake("sweep", config=[SWEEP])
    gathered = pd.read_csv(checkout / "quick/results/sweep.csv")
    folders = {"default": "quick", "few-1.0": "quick/sweeps/few-1.0", "again": "quick/sweeps/again"}
    for variant, folder in folders.items():
        for figure in ("prox", "margin_geometry"):
            own = pd.read_csv(checkout / f"{folder}/figures/{figure}.csv")
            rows = gathered[(gathered.variant == variant) & (gathered.figure == figure)]
            pd.testing.assert_frame_equal(rows[own.columns].reset_index(drop=True), own, False)

    points = gathered[gathered.series.isin(["minority", "majority"]) & (gathered.tau == 1)]
    by_variant = points.groupby("variant")
    assert by_variant.size().to_dict() == {"default": 60, "few-1.0": 30, "again": 60}
    assert by_variant["figures.margin_geometry.n"].first().equals(by_variant.size().rename(None))
    assert by_variant.x1.first()["again"] != by_variant.x1.first()["default"]
    claims = pd.read_csv(checkout / "quick/results/sweep_claims.csv")
    assert claims.groupby(["variant", "figure"]).ngroups == 6

    changed = jobs(checkout.snakemake("sweep", "-n", config=[SWEEP.replace("seed: 1", "seed: 2")]))
    steps = [f"sweep_again_{step}_margin_geometry" for step in ("fit", "plot", "theory")]
    assert changed == ["sweep", *steps]
    typo = checkout.snakemake("sweep", config=[SWEEP.replace("[prox", "[proxy")], fails=True)
    assert "Did you mean 'prox'" in typo
