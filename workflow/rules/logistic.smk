# For logistic regression, truncation becomes a proximal map.


rule fit_ridgeless_limit:
    output:
        RESULTS / "fits/ridgeless_limit.parquet",
    params:
        settings=seeded("ridgeless_limit"),
    script:
        "../scripts/logistic/fit.py"


rule fit_logistic_logits:
    output:
        RESULTS / "fits/logistic_logits.parquet",
    params:
        settings=seeded("logistic_logits"),
    script:
        "../scripts/logistic/fit.py"
