# The phases of a minority that vanishes as the dimension grows.


rule fit_high_imbalance_tau:
    input:
        changes=changes("fit_high_imbalance_tau"),
    output:
        RESULTS / "fits/high_imbalance_tau/{shard}.parquet",
    log:
        LOGS / "fit_high_imbalance_tau.{shard}.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="high_imbalance_tau",
        settings=seeded("high_imbalance_tau", "b", "c", "d", "C", "scarcity", "runs"),
        shards=config["shards"],
    script:
        "../scripts/high_imbalance/fit.py"


rule fit_high_imbalance_phases:
    input:
        changes=changes("fit_high_imbalance_phases"),
    output:
        RESULTS / "fits/high_imbalance_phases.parquet",
    log:
        LOGS / "fit_high_imbalance_phases.log",
    priority: 1
    conda:
        "../envs/imblogit.yaml"
    resources:
        runtime=20,
    params:
        figure="high_imbalance_phases",
        settings=seeded("high_imbalance_phases"),
    script:
        "../scripts/high_imbalance/fit.py"
