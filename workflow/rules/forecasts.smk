# Errors at other sizes, from a pilot sample.


rule fit_real_learning_curves:
    input:
        lambda w: expand(RESULTS / "data/{name}.npz", name=learning_curve_data(w)),
        changes=changes("fit_real_learning_curves"),
    output:
        RESULTS / "fits/real_learning_curves/{shard}.parquet",
    log:
        LOGS / "fit_real_learning_curves.{shard}.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="real_learning_curves",
        settings=seeded("real_learning_curves", "largest", "fractions", "runs"),
        shards=config["shards"],
        data=learning_curve_data,
    script:
        "../scripts/forecasts/fit.py"
