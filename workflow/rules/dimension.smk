# What the numbers of rows and features do.


rule fit_dimension_effects:
    output:
        RESULTS / "fits/dimension_effects.parquet",
    params:
        settings=seeded("dimension_effects"),
    script:
        "../scripts/dimension/fit.py"


rule fit_separability:
    output:
        RESULTS / "fits/separability/{shard}.parquet",
    params:
        settings=seeded("separability"),
        shards=config["shards"],
    script:
        "../scripts/dimension/fit.py"


rule fit_convergence:
    output:
        RESULTS / "fits/convergence.parquet",
    params:
        settings=seeded("convergence"),
    script:
        "../scripts/dimension/fit.py"
