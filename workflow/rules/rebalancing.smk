# A wider margin for the minority evens out the errors.


rule fit_margin_geometry:
    output:
        RESULTS / "fits/margin_geometry.parquet",
    params:
        settings=seeded("margin_geometry"),
    script:
        "../scripts/rebalancing/fit.py"


rule fit_error_vs_tau:
    output:
        RESULTS / "fits/error_vs_tau.parquet",
    params:
        settings=seeded("error_vs_tau", "sizes", "mu", "pi", "runs"),
    script:
        "../scripts/rebalancing/fit.py"


rule fit_error_vs_pi:
    output:
        RESULTS / "fits/error_vs_pi/{shard}.parquet",
    priority: 1
    params:
        settings=seeded("error_vs_pi"),
        shards=config["shards"],
    script:
        "../scripts/rebalancing/fit.py"
