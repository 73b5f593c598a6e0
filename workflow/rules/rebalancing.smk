# A wider margin for the minority evens out the errors.


rule fit_margin_geometry:
    input:
        changes=changes("fit_margin_geometry"),
    output:
        RESULTS / "fits/margin_geometry.parquet",
    log:
        LOGS / "fit_margin_geometry.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="margin_geometry",
        settings=seeded("margin_geometry"),
    script:
        "../scripts/rebalancing/fit.py"


rule fit_error_vs_tau:
    input:
        changes=changes("fit_error_vs_tau"),
    output:
        RESULTS / "fits/error_vs_tau.parquet",
    log:
        LOGS / "fit_error_vs_tau.log",
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="error_vs_tau",
        settings=seeded("error_vs_tau", "sizes", "mu", "pi", "runs"),
    script:
        "../scripts/rebalancing/fit.py"


rule fit_error_vs_pi:
    input:
        changes=changes("fit_error_vs_pi"),
    output:
        RESULTS / "fits/error_vs_pi/{shard}.parquet",
    log:
        LOGS / "fit_error_vs_pi.{shard}.log",
    priority: 1
    conda:
        "../envs/imblogit.yaml"
    params:
        figure="error_vs_pi",
        settings=seeded("error_vs_pi"),
        shards=config["shards"],
    script:
        "../scripts/rebalancing/fit.py"
