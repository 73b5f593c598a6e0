# The classes' shares of a new sample.


rule fit_class_shares:
    input:
        RESULTS / "data/pbmc.npz",
        changes=changes("fit_class_shares"),
    output:
        RESULTS / "fits/class_shares/{shard}.parquet",
    log:
        LOGS / "fit_class_shares.{shard}.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="class_shares",
        settings=seeded("class_shares"),
        shards=config["shards"],
    script:
        "../scripts/prevalence/fit.py"
