# The phases of a minority that vanishes as the dimension grows.


rule fit_high_imbalance_tau:
    output:
        RESULTS / "fits/high_imbalance_tau/{shard}.parquet",
    params:
        settings=seeded("high_imbalance_tau", "b", "c", "d", "C", "scarcity", "runs"),
        shards=config["shards"],
    script:
        "../scripts/high_imbalance/fit.py"


rule fit_high_imbalance_phases:
    output:
        RESULTS / "fits/high_imbalance_phases.parquet",
    priority: 1
    resources:
        runtime=20,
    params:
        settings=seeded("high_imbalance_phases"),
    script:
        "../scripts/high_imbalance/fit.py"
