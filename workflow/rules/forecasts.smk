# Errors at other sizes, from a pilot sample.


rule fit_real_learning_curves:
    input:
        lambda _: [RESULTS / "data/ifnb.npz"] * ("ifnb_logits" in buildable("all")),
        RESULTS / "data/pbmc_pilot.npz",
    output:
        RESULTS / "fits/real_learning_curves/{shard}.parquet",
    params:
        settings=seeded("real_learning_curves", "largest", "fractions", "runs"),
        shards=config["shards"],
    script:
        "../scripts/forecasts/fit.py"
