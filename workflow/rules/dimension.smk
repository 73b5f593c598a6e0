# What the numbers of rows and features do.


rule fit_dimension_effects:
    input:
        changes=changes("fit_dimension_effects"),
    output:
        RESULTS / "fits/dimension_effects.parquet",
    log:
        LOGS / "fit_dimension_effects.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="dimension_effects",
        settings=seeded("dimension_effects"),
    script:
        "../scripts/dimension/fit.py"


rule fit_separability:
    input:
        changes=changes("fit_separability"),
    output:
        RESULTS / "fits/separability/{shard}.parquet",
    log:
        LOGS / "fit_separability.{shard}.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="separability",
        settings=seeded("separability"),
        shards=config["shards"],
    script:
        "../scripts/dimension/fit.py"


rule fit_convergence:
    input:
        changes=changes("fit_convergence"),
    output:
        RESULTS / "fits/convergence.parquet",
    log:
        LOGS / "fit_convergence.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="convergence",
        settings=seeded("convergence"),
    script:
        "../scripts/dimension/fit.py"
